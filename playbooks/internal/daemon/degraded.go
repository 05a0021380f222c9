// Package daemon reads what the nodes' machine-config daemons report.
package daemon

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/configsource"
	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/memo"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// Reads lists what finding the degraded nodes may read. Naming a config's source takes configsource.Reads too.
var Reads = []triage.Readable{triage.Pods, triage.Logs}

// A ReasonKind is the step at which a daemon stopped, so that each reason has exactly one playbook.
type ReasonKind int

// The kinds of reason.
const (
	OtherReason ReasonKind = iota
	DrainFailed
	ConfigMissing
	CannotReconcile
	OSUpdateFailed
	Drifted
)

func kindOf(reason string) ReasonKind {
	// What follows the first line of a mismatch is a diff of the file, which may say anything.
	if line, _, _ := strings.Cut(reason, "\n"); wording.DriftedFile.In(line) {
		return Drifted
	}
	switch {
	case wording.DrainFailed.In(reason):
		return DrainFailed
	case wording.MissingConfig.In(reason):
		return ConfigMissing
	case wording.Unreconciled.In(reason):
		return CannotReconcile
	case wording.OldOS.In(reason) || wording.OSUpdate.In(reason):
		return OSUpdateFailed
	case wording.Drift.In(reason):
		return Drifted
	}
	return OtherReason
}

// A DegradedNode is one node whose machine-config daemon has given up.
type DegradedNode struct {
	Node, Pool string
	Reason     string
	Kind       ReasonKind
	Since      time.Time
	Evidence   triage.Evidence
	// Error is the reason's or, where that states no cause, that of the line Logged.
	Error  errtext.Error
	Logged triage.Evidence
}

// Ref names the node.
func (n DegradedNode) Ref() triage.Ref { return triage.Nodes.Ref("", n.Node) }

// Text returns all that the daemon said of the error. It may hold a log's line, so it is for matching, not for showing.
func (n DegradedNode) Text() string { return n.Reason + "\n" + n.Logged.Value }

// Key is the same for nodes that fail alike.
func (n DegradedNode) Key() string {
	key := finding.Fingerprint(strings.ReplaceAll(n.Reason, n.Node, ""))
	if n.Error.Kind != nil {
		return n.Error.Kind.ID + "/" + key
	}
	return key
}

// After ends a sentence with the error's decisive words.
func (n DegradedNode) After(words string) string {
	// The clause of a call that failed lacks the server's name, and a hidden log has no clause.
	if e := n.Error; e.Kind != nil && (e.Clause == "" || e.Host != "") {
		words += ", as the daemon " + e.Problem()
	}
	return n.Error.After(words) + "."
}

// Advice returns what to do about the error, ending with how to read the daemon's log.
func (n DegradedNode) Advice() []triage.NextStep {
	if n.Error.Kind == nil {
		return []triage.NextStep{LogStep(n.Node)}
	}
	return []triage.NextStep{{Text: n.Error.Advice()}, LogStep(n.Node)}
}

// Sources returns the sources of the node's config that its error could follow from.
func (n DegradedNode) Sources(c *triage.Cluster) []configsource.Source {
	sources := configsource.Rendered(c, c.Pool(n.Pool))
	// That a source is new says nothing of a server's error, a bad disk, or an OS that was rolled back.
	if e := n.Error; e.Is(errtext.DiskFull, errtext.Corrupt) || wording.OldOS.In(n.Reason) || e.Kind != nil && e.Class() != errtext.Local {
		return configsource.NamedIn(sources, n.Text())
	}
	return sources
}

// Degraded returns the nodes that are degraded for one kind of reason.
func Degraded(c *triage.Cluster, kind ReasonKind) []DegradedNode {
	return lists.Filter(degradedNodes.Of(c), func(n DegradedNode) bool { return n.Kind == kind })
}

// degradedNodes finds them all, masters first. A node that is down has a worse fault, and is left out.
var degradedNodes = &triage.Analysis[[]DegradedNode]{Reads: Reads, Run: findDegraded}

func findDegraded(c *triage.Cluster) []DegradedNode {
	failed := lists.Filter(c.Nodes(), func(n *triage.Node) bool { return n.Failed() && !n.NotReady })
	nodes := lists.MapParallel(failed, func(n *triage.Node) DegradedNode { return read(c, n) })
	for _, pool := range c.Pools() {
		degraded := triage.PoolCondition(pool, "NodeDegraded")
		if degraded.Status != corev1.ConditionTrue {
			continue
		}
		reasons := reasonsIn(c, pool)
		for _, name := range slices.Sorted(maps.Keys(reasons)) {
			// Only the pool tells of a node that was not read.
			if n := c.Node(name); n == nil || n.State() == "" {
				reason, since := reasons[name], degraded.LastTransitionTime.Time
				nodes = append(nodes, DegradedNode{
					Node: name, Pool: pool.Name, Reason: reason, Kind: kindOf(reason), Error: errtext.ReadNode(reason), Since: since,
					Evidence: triage.Evidence{Object: refs.Pool(pool), Field: "status.conditions[NodeDegraded]", Value: name + ": " + reason, Since: since},
				})
			}
		}
	}
	nodes = slices.Concat(lists.Filter(nodes, func(n DegradedNode) bool { return n.Pool == "master" }), lists.Filter(nodes, func(n DegradedNode) bool { return n.Pool != "master" }))
	followToLogs(c, nodes)
	return nodes
}

// reasonsIn returns what a pool says that each of its nodes reports.
var reasonsIn = memo.Func(func(_ *triage.Cluster, pool *mcfgv1.MachineConfigPool) map[string]string {
	return wording.NodeReasons(triage.PoolCondition(pool, "NodeDegraded").Message)
})

func read(c *triage.Cluster, node *triage.Node) DegradedNode {
	n := DegradedNode{Node: node.Name, Pool: node.Pool, Reason: node.Reason()}
	if pool := c.Pool(node.Pool); pool != nil {
		if degraded := triage.PoolCondition(pool, "NodeDegraded"); degraded.Status == corev1.ConditionTrue {
			n.Since = degraded.LastTransitionTime.Time
			if n.Reason == "" {
				n.Reason = reasonsIn(c, pool)[node.Name]
			}
		}
	}
	n.Evidence = triage.Evidence{Object: node.Ref(), Field: nodehealth.AnnotationField("reason"), Value: cmp.Or(n.Reason, node.State()), Since: n.Since}
	n.Error = errtext.ReadNode(n.Reason)
	if n.Reason == "" {
		if line, ok := podhealth.SearchLogs(c, PodsOn(c, node.Name), wording.MarkedDegraded.In); ok {
			n.Reason, n.Evidence = wording.MarkedDegraded.First(line.Value), line
			n.Error = readLog(c, n.Reason)
		}
	}
	if n.Kind = kindOf(n.Reason); node.State() == "Unreconcilable" && n.Kind != DrainFailed && n.Kind != ConfigMissing {
		n.Kind = CannotReconcile
	}
	return n
}
