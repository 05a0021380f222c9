package playbooks

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var failureReads = []triage.Readable{triage.Pods, triage.Logs}

// A failureKind sorts what a machine-config daemon reports, so that each reason has exactly one playbook.
type failureKind int

const (
	otherFailure failureKind = iota
	drainFailure
	configMissing
	cannotReconcile
	osFailure
	fileDrift
)

// A failure is one node whose machine-config daemon has given up.
type failure struct {
	node, pool string
	reason     string
	since      time.Time
	evidence   triage.Evidence
}

func (f failure) ref() triage.Ref { return triage.Nodes.Ref("", f.node) }

func (f failure) kind() failureKind {
	switch {
	case wording.DrainFailed.In(f.reason):
		return drainFailure
	case wording.MissingConfig.In(f.reason):
		return configMissing
	case wording.Unreconciled.In(f.reason):
		return cannotReconcile
	case wording.DriftedFile.In(f.reason):
		return fileDrift
	case wording.OldOS.In(f.reason) || wording.OSUpdate.In(f.reason):
		return osFailure
	case wording.Drift.In(f.reason):
		return fileDrift
	}
	return otherFailure
}

// failuresOf returns the failed nodes of one kind, masters first. A node that is down has a worse fault, and is left out.
func failuresOf(c *triage.Cluster, kind failureKind) []failure {
	var failures []failure
	for _, n := range c.Nodes() {
		if n.Failed() && !n.NotReady {
			failures = append(failures, failureOf(c, n))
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
				failures = append(failures, failure{node: name, pool: pool.Name, reason: reasons[name], since: since, evidence: triage.Evidence{
					Object: poolRef(pool), Field: "status.conditions[NodeDegraded]", Value: name + ": " + reasons[name], Since: since,
				}})
			}
		}
	}
	failures = keep(failures, func(f failure) bool { return f.kind() == kind })
	return slices.Concat(keep(failures, func(f failure) bool { return f.pool == "master" }), keep(failures, func(f failure) bool { return f.pool != "master" }))
}

func failureOf(c *triage.Cluster, n *triage.Node) failure {
	f := failure{node: n.Name, pool: n.Pool, reason: n.Reason()}
	if pool := c.Pool(n.Pool); pool != nil {
		if degraded := triage.PoolCondition(pool, "NodeDegraded"); degraded.Status == corev1.ConditionTrue {
			f.since = degraded.LastTransitionTime.Time
			if f.reason == "" {
				f.reason = wording.NodeReasons(degraded.Message)[n.Name]
			}
		}
	}
	f.evidence = triage.Evidence{Object: n.Ref(), Field: annotationField("reason"), Value: cmp.Or(f.reason, n.State()), Since: f.since}
	if f.reason == "" {
		if line, ok := searchLogs(c, daemonsOn(c, n.Name), wording.MarkedDegraded.In); ok {
			f.reason, f.evidence = wording.MarkedDegraded.First(line.Value), line
		}
	}
	if n.State() == "Unreconcilable" && !wording.Unreconciled.In(f.reason) {
		f.reason += ": unreconcilable"
	}
	return f
}

// failedNodes starts the finding for nodes that fail alike, and returns the sentence's subject too.
func failedNodes(c *triage.Cluster, group []failure) (f triage.Finding, who string) {
	nodes := each(group, failure.ref)
	f = about(triage.Blocker, nodes...)
	for _, member := range group {
		f.Since = earliest(f.Since, member.since)
		f.Explains = append(f.Explains, heldBy(c, c.Pool(member.pool))...)
	}
	f.Evidence = each(first(group, mostEvidence), func(member failure) triage.Evidence { return member.evidence })
	return f, naming("Node", nodes)
}

// waitOut makes a note of a failure that the daemon's own retries may still mend.
func waitOut(c *triage.Cluster, f triage.Finding) triage.Finding {
	if !f.Since.IsZero() && !c.Overdue(f.Since, c.Patience().NodeDown) {
		f.Severity = triage.Note
		f.Details = append(f.Details, "The daemon is still retrying, so this may pass.")
	}
	return f
}
