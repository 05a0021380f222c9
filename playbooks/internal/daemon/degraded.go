// Package daemon reads what the nodes' machine-config daemons report.
package daemon

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var Reads = []triage.Readable{triage.Pods, triage.Logs}

// A ReasonKind sorts what a machine-config daemon reports, so that each reason has exactly one playbook.
type ReasonKind int

const (
	OtherReason ReasonKind = iota
	DrainFailed
	ConfigMissing
	CannotReconcile
	OSUpdateFailed
	FileDrift
)

// A DegradedNode is one node whose machine-config daemon has given up.
type DegradedNode struct {
	Node, Pool string
	Reason     string
	Since      time.Time
	Evidence   triage.Evidence
}

func (f DegradedNode) Ref() triage.Ref { return triage.Nodes.Ref("", f.Node) }

func (f DegradedNode) Kind() ReasonKind {
	switch {
	case wording.DrainFailed.In(f.Reason):
		return DrainFailed
	case wording.MissingConfig.In(f.Reason):
		return ConfigMissing
	case wording.Unreconciled.In(f.Reason):
		return CannotReconcile
	case wording.DriftedFile.In(f.Reason):
		return FileDrift
	case wording.OldOS.In(f.Reason) || wording.OSUpdate.In(f.Reason):
		return OSUpdateFailed
	case wording.Drift.In(f.Reason):
		return FileDrift
	}
	return OtherReason
}

// Degraded returns the nodes that are degraded for one kind of reason.
func Degraded(c *triage.Cluster, kind ReasonKind) []DegradedNode {
	return lists.Filter(degradedNodes.Of(c), func(n DegradedNode) bool { return n.Kind() == kind })
}

// degradedNodes finds them all, masters first. A node that is down has a worse fault, and is left out.
var degradedNodes = &triage.Analysis[[]DegradedNode]{Reads: Reads, Run: findDegraded}

func findDegraded(c *triage.Cluster) []DegradedNode {
	var failures []DegradedNode
	for _, n := range c.Nodes() {
		if n.Failed() && !n.NotReady {
			failures = append(failures, Read(c, n))
		}
	}
	for _, pool := range c.Pools() {
		degraded := triage.PoolCondition(pool, "NodeDegraded")
		if degraded.Status != corev1.ConditionTrue {
			continue
		}
		reasons := wording.NodeReasons(degraded.Message)
		for _, name := range slices.Sorted(maps.Keys(reasons)) {
			// Only the pool tells of a node that was not read.
			if n := c.Node(name); n == nil || n.State() == "" {
				since := degraded.LastTransitionTime.Time
				failures = append(failures, DegradedNode{Node: name, Pool: pool.Name, Reason: reasons[name], Since: since, Evidence: triage.Evidence{
					Object: refs.Pool(pool), Field: "status.conditions[NodeDegraded]", Value: name + ": " + reasons[name], Since: since,
				}})
			}
		}
	}
	return slices.Concat(lists.Filter(failures, func(f DegradedNode) bool { return f.Pool == "master" }), lists.Filter(failures, func(f DegradedNode) bool { return f.Pool != "master" }))
}

func Read(c *triage.Cluster, n *triage.Node) DegradedNode {
	f := DegradedNode{Node: n.Name, Pool: n.Pool, Reason: n.Reason()}
	if pool := c.Pool(n.Pool); pool != nil {
		if degraded := triage.PoolCondition(pool, "NodeDegraded"); degraded.Status == corev1.ConditionTrue {
			f.Since = degraded.LastTransitionTime.Time
			if f.Reason == "" {
				f.Reason = wording.NodeReasons(degraded.Message)[n.Name]
			}
		}
	}
	f.Evidence = triage.Evidence{Object: n.Ref(), Field: nodehealth.AnnotationField("reason"), Value: cmp.Or(f.Reason, n.State()), Since: f.Since}
	if f.Reason == "" {
		if line, ok := podhealth.SearchLogs(c, PodsOn(c, n.Name), wording.MarkedDegraded.In); ok {
			f.Reason, f.Evidence = wording.MarkedDegraded.First(line.Value), line
		}
	}
	if n.State() == "Unreconcilable" && !wording.Unreconciled.In(f.Reason) {
		f.Reason += ": unreconcilable"
	}
	return f
}

// Finding starts the finding for nodes that fail alike, and returns the sentence's subject too.
func Finding(c *triage.Cluster, group []DegradedNode) (f triage.Finding, who string) {
	nodes := lists.Map(group, DegradedNode.Ref)
	f = finding.About(triage.Blocker, nodes...)
	for _, member := range group {
		f.Since = finding.Earliest(f.Since, member.Since)
		f.Explains = append(f.Explains, symptom.HeldBy(c, c.Pool(member.Pool))...)
	}
	f.Evidence = lists.Map(lists.First(group, finding.MostEvidence), func(member DegradedNode) triage.Evidence { return member.Evidence })
	return f, sentence.Naming("Node", nodes)
}

// WaitOut makes a note of a failure that the daemon's own retries may still mend.
func WaitOut(c *triage.Cluster, f triage.Finding) triage.Finding {
	if !f.Since.IsZero() && !c.Overdue(f.Since, c.Patience().NodeDown) {
		f.Severity = triage.Note
		f.Details = append(f.Details, "The daemon is still retrying, so this may pass.")
	}
	return f
}
