package playbooks

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/internal/versions"
	"github.com/upgradebot/upgradebot/playbooks/internal/eviction"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/hypershift"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

var hostedNodes = &triage.Playbook{
	ID:    "hosted-nodes",
	Title: "A hosted cluster's nodes are behind its control plane",
	Doc: `Fires inside a hosted cluster. A node that its NodePool is replacing is a note, and a warning once it has stayed cordoned for too long with nothing seen to hold it. A deep pass notes the nodes whose kubelet is a minor release behind the control plane, and warns beyond three.

It stays quiet for a node that a person cordoned, and about kubelets while the control plane updates. A held drain is drain-blocked's finding.

NodePools are updated on the management cluster, apart from the control plane. Nothing in the hosted cluster starts that.`,
	Reads: []triage.Readable{triage.Pods, triage.Budgets, triage.VirtualMachineInstances, triage.Events},
	Run: func(c *triage.Cluster) (findings []triage.Finding) {
		if !hypershift.Guest(c) {
			return nil
		}
		replacements := hypershift.Replacements.Of(c)
		// A drain past its patience is drain-blocked's to report.
		unheld := lists.Filter(replacements, func(r hypershift.Replacement) bool {
			return !c.Overdue(r.Since, c.Patience().Drain) || !eviction.StillDraining(c, r)
		})
		for _, pool := range lists.GroupBy(unheld, func(r hypershift.Replacement) string { return hypershift.NodePoolOf(r.Node) }) {
			findings = append(findings, reportReplacements(c, pool))
		}
		if c.Deep() && !c.Updating() {
			findings = append(findings, oldKubelets(c, replacements)...)
		}
		return findings
	},
}

func reportReplacements(c *triage.Cluster, replacements []hypershift.Replacement) triage.Finding {
	pool := hypershift.NodePoolOf(replacements[0].Node)
	severity := triage.Note
	if late := lists.Filter(replacements, func(r hypershift.Replacement) bool {
		return c.Overdue(r.Since, c.Patience().Rollout)
	}); len(late) > 0 {
		severity, replacements = triage.Warning, late
	}
	f := finding.About(severity, lists.Map(replacements, func(r hypershift.Replacement) triage.Ref { return r.Node.Ref() })...)
	f.Key, f.Rollout, f.NextSteps = "replacing/"+pool, true, []triage.NextStep{hypershift.AskManagement}
	for _, r := range lists.First(replacements, finding.MostEvidence) {
		f.Since, f.Evidence = finding.Earliest(f.Since, r.Since), append(f.Evidence, r.Evidence)
	}
	nodes := sentence.Naming("node", f.Objects())
	if severity == triage.Note {
		f.Summary, f.CausedBy = fmt.Sprintf("NodePool %s is replacing %s.", pool, nodes), f.Objects()
		return f
	}
	f.Summary = fmt.Sprintf("NodePool %s has not replaced %s, cordoned%s.", pool, nodes, sentence.Lasting(c, f.Since))
	f.Details = []string{"Nothing in this cluster is seen to hold the drain."}
	return f
}

// supportedSkew is how many minor releases a NodePool may be behind its control plane.
const supportedSkew = 3

func oldKubelets(c *triage.Cluster, replacements []hypershift.Replacement) (findings []triage.Finding) {
	wanted, known := versions.KubernetesMinor(c.Completed())
	poolOf := func(name string) string {
		if n := c.Node(name); n != nil {
			return hypershift.NodePoolOf(n)
		}
		return ""
	}
	rolling := lists.Set(replacements, func(r hypershift.Replacement) string { return hypershift.NodePoolOf(r.Node) })
	behind := lists.Filter(hypershift.Nodes(c), func(node *corev1.Node) bool {
		kubelet := hypershift.Kubelet(node)
		return known && kubelet != nil && int(kubelet.Minor()) < wanted && !rolling[poolOf(node.Name)]
	})
	slices.SortStableFunc(behind, func(a, b *corev1.Node) int {
		return int(hypershift.Kubelet(a).Minor()) - int(hypershift.Kubelet(b).Minor())
	})
	for _, nodes := range lists.GroupBy(behind, func(node *corev1.Node) string { return poolOf(node.Name) }) {
		oldest, pool := nodes[0], poolOf(nodes[0].Name)
		skew := wanted - int(hypershift.Kubelet(oldest).Minor())
		f := finding.About(triage.Note, lists.Map(nodes, func(node *corev1.Node) triage.Ref { return triage.Nodes.Ref("", node.Name) })...)
		f.Key = "behind/" + pool
		f.Summary = fmt.Sprintf("NodePool %s has %s behind the control plane's %s, by up to %s.", pool, triage.Count(len(nodes), "node"), c.Completed(), triage.Count(skew, "minor release"))
		if skew > supportedSkew {
			f.Severity = triage.Warning
			f.Summary += fmt.Sprintf(" More than %d is unsupported.", supportedSkew)
		}
		f.Evidence = []triage.Evidence{{Object: f.Subject, Field: "status.nodeInfo.kubeletVersion", Value: oldest.Status.NodeInfo.KubeletVersion}}
		f.NextSteps = []triage.NextStep{{Text: "A NodePool does not follow its control plane. On the management cluster, set its spec.release.image.", Command: hypershift.AskManagement.Command}}
		findings = append(findings, f)
	}
	return findings
}
