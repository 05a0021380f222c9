package daemon

import (
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// followToLogs looks in the daemons' logs for the causes that their reasons leave out. Of many nodes with one reason,
// only the first few logs are read.
func followToLogs(c *triage.Cluster, nodes []DegradedNode) {
	var vague []*DegradedNode
	for i, n := range nodes {
		if (n.Kind == OtherReason || n.Kind == OSUpdateFailed) && n.Error.Kind == nil && wording.NoCause.In(n.Reason) {
			vague = append(vague, &nodes[i])
		}
	}
	for _, alike := range lists.GroupBy(vague, func(n *DegradedNode) string { return n.Key() }) {
		sample := lists.First(alike, finding.MostEvidence)
		lines := lists.MapParallel(sample, func(n *DegradedNode) triage.Evidence { return loggedCause(c, n.Node) })
		for i, n := range alike {
			if i >= len(sample) {
				i = 0
			}
			if lines[i].Value != "" {
				n.Logged, n.Error = lines[i], readLog(c, lines[i].Value)
			}
		}
	}
}

// loggedCause returns the most specific error of the daemon's present tries, or the zero Evidence.
func loggedCause(c *triage.Cluster, node string) triage.Evidence {
	pods := PodsOn(c, node)
	var best, present string
	var bestError errtext.Error
	podhealth.SearchLogs(c, pods, func(line string) (tooOld bool) {
		if reason := wording.MarkedDegraded.First(line); reason != "" {
			if present == "" {
				present = finding.Fingerprint(reason)
			}
			return finding.Fingerprint(reason) != present
		}
		if errtext.Failure(line) && !wording.DaemonChatter.In(line) {
			if e := errtext.ReadNode(line); e.StatesCause() && (best == "" || moreSpecific(e, bestError)) {
				best, bestError = line, e
			}
		}
		return wording.ConfigApplied.In(line)
	})
	evidence, _ := podhealth.SearchLogs(c, pods, func(line string) bool { return best != "" && line == best })
	return evidence
}

// moreSpecific puts the node's own kinds first, as ReadNode does.
func moreSpecific(e, other errtext.Error) bool {
	return !slices.Contains(errtext.NodeKinds, other.Kind) && (slices.Contains(errtext.NodeKinds, e.Kind) || e.MoreSpecific(other))
}

// readLog keeps only the kind of error where logs are hidden.
func readLog(c *triage.Cluster, line string) errtext.Error {
	e := errtext.ReadNode(line)
	if c.HidesLogs() {
		return errtext.Error{Kind: e.Kind}
	}
	return e
}
