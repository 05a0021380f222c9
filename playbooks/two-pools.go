package playbooks

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

var twoPools = &triage.Playbook{
	ID:    "two-pools",
	Title: "A node is in two custom pools",
	Doc: `Fires when two custom pools select one node. The controller then leaves it out of every pool, so all can read Updated while it never updates. It is a blocker once the node is on none of those pools' configs, and a warning before.

A node in one custom pool and in worker is normal.

Take one of the role labels off the node.`,
	Run: func(c *triage.Cluster) []triage.Finding {
		torn := lists.Filter(c.Nodes(), func(n *triage.Node) bool { return len(n.CustomPools) > 1 })
		groups := lists.GroupBy(torn, func(n *triage.Node) string { return strings.Join(n.CustomPools, " ") })
		return lists.Map(groups, func(nodes []*triage.Node) triage.Finding {
			f := finding.About(triage.Warning, lists.Map(nodes, (*triage.Node).Ref)...)
			f.Key, f.Blocks = strings.Join(nodes[0].CustomPools, "+"), triage.AllUpdates
			if slices.ContainsFunc(nodes, c.Stranded) {
				f.Severity = triage.Blocker
			}
			f.Summary = fmt.Sprintf("%s %s in the custom pools %s, so no pool updates %s.", sentence.Naming("Node", f.Objects()),
				sentence.Plural(len(nodes), "is", "are"), sentence.List(nodes[0].CustomPools), sentence.Plural(len(nodes), "it", "them"))
			f.Details = []string{"Such a node drops out of every pool's counts, so the pools can all read Updated."}
			for _, name := range nodes[0].CustomPools {
				f.Evidence = append(f.Evidence, triage.Evidence{Object: triage.Pools.Ref("", name), Field: "spec.nodeSelector", Value: metav1.FormatLabelSelector(c.Pool(name).Spec.NodeSelector)})
			}
			f.NextSteps = []triage.NextStep{{Text: "Remove the label of the pool that the node should not be in.", Command: f.Subject.OC("get", "--show-labels")}}
			return f
		})
	},
}
