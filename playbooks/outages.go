package playbooks

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// An outageKind is why a node is NotReady, as far as the cluster shows.
type outageKind int

const (
	wentDown outageKind = iota
	neverReturned
	inMaintenance
	// The rest are waits.
	rebooting
	justDown
	inTransit
)

// An outage is one node that is NotReady.
type outage struct {
	absence
	kind     outageKind
	pool     string
	evidence triage.Evidence
}

func (o outage) ref() triage.Ref { return triage.Nodes.Ref("", o.node) }

func (o outage) overdue() bool { return o.kind < rebooting }

// cause returns what the kubelet says is wrong, as the end of a sentence.
func (o outage) cause() string {
	switch why := o.evidence.Value; {
	case wording.NoNetworkPlugin.In(why):
		return ": the network plugin is not ready"
	case wording.RuntimeDown.In(why):
		return ": the container runtime is not answering"
	case wording.KubeletSilent.In(why):
		return ": the kubelet stopped reporting"
	}
	return ""
}

func byImportance(a, b outage) int {
	if a.master != b.master {
		return map[bool]int{true: -1, false: 1}[a.master]
	}
	return cmp.Compare(a.node, b.node)
}

// outagesOf returns the nodes that are NotReady, and the masters that operators report so and that were not read.
func outagesOf(c *triage.Cluster) []outage {
	down := keep(c.Nodes(), func(n *triage.Node) bool { return n.NotReady })
	outages := together(down, func(n *triage.Node) outage { return outageOf(c, n) })
	for _, s := range keep(c.OperatorSymptoms(), isFault) {
		for _, reported := range wording.DownNodes(s.Message) {
			if c.Node(reported.Name) != nil || slices.ContainsFunc(outages, func(o outage) bool { return o.node == reported.Name }) {
				continue
			}
			o := outage{absence: absence{node: reported.Name, master: true, since: cmp.Or(reported.Since, s.Since)}, evidence: s.Evidence()}
			o.evidence.Value = "node " + reported.Name + " not ready: " + reported.Why
			// Whether the update is rebooting it cannot be seen, so it gets that patience whenever it might be.
			mayReboot := slices.ContainsFunc(symptomsOf(c, "machine-config"), func(s triage.Symptom) bool { return s.Trouble == triage.IsRollingOut })
			if !c.Overdue(o.since, c.Patience().NodeDown) || mayReboot && !c.Overdue(o.since, c.Patience().Reboot) {
				o.kind = justDown
			}
			outages = append(outages, o)
		}
	}
	return outages
}

func outageOf(c *triage.Cluster, n *triage.Node) outage {
	ready := c.NodeCondition(n.Name, corev1.NodeReady)
	since := ready.LastTransitionTime.Time
	o := outage{
		absence: absence{node: n.Name, master: n.ControlPlane(), since: since}, pool: n.Pool,
		evidence: triage.Evidence{
			Object: n.Ref(), Field: "status.conditions[Ready]", Since: since,
			Value: strings.Trim(cmp.Or(string(ready.Status), "not True")+": "+ready.Reason+": "+ready.Message, ": "),
		},
	}
	patience := c.Patience()
	switch {
	case leaving(c, n) && !c.Overdue(since, patience.Reboot),
		!n.CreationTimestamp.IsZero() && n.CurrentConfig() == n.DesiredConfig() && !c.Overdue(n.CreationTimestamp.Time, patience.Reboot) && !since.Before(n.CreationTimestamp.Time):
		o.kind = inTransit
	case rebootedByUpdate(c, n, o) && c.Overdue(c.Step(n).Since, patience.Reboot):
		o.kind, o.since = neverReturned, c.Step(n).Since
	case rebootedByUpdate(c, n, o):
		o.kind = rebooting
	case !since.IsZero() && !c.Overdue(since, patience.NodeDown):
		o.kind = justDown
	case n.Cordoned && !n.Updating() && !n.ControlPlane() && c.Upgrade() == nil && (c.Pool(n.Pool) == nil || c.Pending(c.Pool(n.Pool)) == 0):
		o.kind = inMaintenance
	}
	return o
}

// rebootedByUpdate tells a node that went down for its new config from one that was down already, or died mid-drain.
func rebootedByUpdate(c *triage.Cluster, n *triage.Node, o outage) bool {
	if !n.Updating() || n.Draining() || n.State() == "Done" && !n.Cordoned {
		return false
	}
	pool := c.Pool(n.Pool)
	if pool == nil {
		return true
	}
	updating := triage.PoolCondition(pool, "Updating")
	return updating.Status != corev1.ConditionTrue || !o.since.Before(updating.LastTransitionTime.Time)
}

func leaving(c *triage.Cluster, n *triage.Node) bool {
	node, _ := triage.Nodes.Get(c, "", n.Name)
	return node != nil && (node.DeletionTimestamp != nil ||
		slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == "ToBeDeletedByClusterAutoscaler" }))
}
