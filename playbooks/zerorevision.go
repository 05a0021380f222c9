package playbooks

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var zeroRevision = &triage.Playbook{
	ID:    "etcd-status-rejection",
	Title: "The API server rejects a static-pod operator's typed status updates",
	Doc: `Fires when the status of Etcd, KubeAPIServer, KubeControllerManager or KubeScheduler holds an explicit currentRevision of 0. From 4.18 to 4.22 the CRD forbids unsetting that field, and a typed client drops a zero, so the API server rejects the operator's typed status updates. Its applied writes go on: revisions are still made and installed. Where no master has a revision, as in an install, the finding leads and names the pod that does not come up. Where other masters have one, it is folded beneath what stops the node with the zero.

An absent currentRevision, a release without the rule, and a new master or an install in its first minutes are no finding.

Mend the pod first: the deadlock clears by itself once every node has a revision. Never remove an entry of nodeStatuses: the operator may then reinstall a healthy member.`,
	Reads: staticReads,
	Fixes: []*triage.FixKind{fixes.LiftStatusRule},
	Ahead: each(staticOperands, func(o staticOperand) triage.EarlyRead { return o.kind.Early("", "cluster") }),
	Run: func(c *triage.Cluster) []triage.Finding {
		return slices.Concat(together(staticOperands, func(operand staticOperand) []triage.Finding {
			if triage.ReleaseBefore(c.Version().Status.Desired.Version, 4, 18) || c.Operator(operand.operator) == nil && !c.Deep() ||
				len(operand.troubles(c)) == 0 && !c.Deep() {
				return nil
			}
			operator, _ := operand.kind.Get(c, "", "cluster")
			if operator == nil {
				return nil
			}
			return deadlock(c, operand, operator)
		})...)
	},
}

func deadlock(c *triage.Cluster, operand staticOperand, operator *triage.StaticPodOperator) []triage.Finding {
	entries := operator.Status.NodeStatuses
	zeros := keep(entries, holdsZero)
	if len(zeros) == 0 || stillStarting(c, operand, zeros, len(entries)) {
		return nil
	}
	rejection, seen := searchLogs(c, podsIn(c, operand.namespace+"-operator"), wording.ZeroRejected.In)
	if !seen && !triage.ReleaseBefore(c.Version().Status.Desired.Version, 4, 23) {
		return nil
	}
	ref, nodes := operand.kind.Ref("", "cluster"), each(zeros, func(e triage.StaticPodNode) string { return e.NodeName })
	f := about(triage.Blocker, ref)
	f.Key, f.Explains = operand.operator, []triage.Ref{operatorRef(operand.operator)}
	f.Summary = fmt.Sprintf("The API server rejects the %s operator's typed status updates: %s holds an explicit currentRevision: 0 for %s, which cannot be unset once set.",
		operand.operator, ref, list(nodes))
	if slices.ContainsFunc(entries, hasRevision) {
		f.CausedBy = neededForRevision(c, operand, zeros)
	}
	lookBeneath(&f, c, operand, nodes)
	f.Details = append(f.Details,
		"The operator's applied writes go on, so it still makes and installs revisions.",
		"A typed client drops the zero, which breaks the CRD's rule has(self.currentRevision) || !has(oldSelf.currentRevision).")
	for _, node := range nodes {
		evidence := triage.Evidence{Object: ref, Field: "status.nodeStatuses[" + node + "].currentRevision", Value: "0"}
		if owners := triage.Owners(operator, "status", "nodeStatuses", fmt.Sprintf(`k:{"nodeName":%q}`, node), "currentRevision"); len(owners) > 0 {
			evidence.Manager, evidence.Since = owners[0].Manager, owners[0].Time
			f.Details = append(f.Details, "The zero was written by the field manager "+owners[0].Manager+".")
		}
		f.Evidence = append(f.Evidence, evidence)
	}
	if seen {
		f.Evidence = append(f.Evidence, rejection)
	}
	for _, s := range symptomsOf(c, operand.operator) {
		f.Since = earliest(f.Since, s.Since)
	}
	f.Fixes = fixes.OfferLiftStatusRule(c, operand.kind)
	return []triage.Finding{f}
}

func holdsZero(e triage.StaticPodNode) bool {
	return e.CurrentRevision != nil && *e.CurrentRevision == 0
}

func hasRevision(e triage.StaticPodNode) bool {
	return e.CurrentRevision != nil && *e.CurrentRevision > 0
}

// neededForRevision returns the objects whose failure keeps the nodes from getting their first revision.
func neededForRevision(c *triage.Cluster, operand staticOperand, zeros []triage.StaticPodNode) (needed []triage.Ref) {
	for _, e := range zeros {
		needed = append(needed, operand.pod(e.NodeName), operand.installer(e.LastFailedRevision, e.NodeName))
		for _, pod := range podsIn(c, operand.namespace) {
			if pod.Spec.NodeName == e.NodeName && isInstaller(pod) {
				needed = append(needed, podRef(pod))
			}
		}
		if n := c.Node(e.NodeName); n != nil && n.NotReady {
			needed = append(needed, triage.Nodes.Ref("", n.Name))
		}
	}
	return needed
}

// stillStarting reports zeros that are only those of new masters, or of a young install.
func stillStarting(c *triage.Cluster, operand staticOperand, zeros []triage.StaticPodNode, entries int) bool {
	young := func(since time.Time) bool { return !since.IsZero() && !c.Overdue(since, c.Patience().Reboot) }
	if up := c.Upgrade(); len(zeros) == entries {
		return up != nil && up.Phase == triage.PhaseInstalling && young(up.StartedAt) && len(operand.troubles(c)) == 0
	}
	return !slices.ContainsFunc(zeros, func(e triage.StaticPodNode) bool {
		n := c.Node(e.NodeName)
		return n == nil || !young(n.CreationTimestamp.Time)
	})
}

// lookBeneath says why no pod has come up, which the rejections drown out.
func lookBeneath(f *triage.Finding, c *triage.Cluster, operand staticOperand, nodes []string) {
	broken := keep(brokenStaticPods(c, operand), func(fault podFault) bool { return slices.Contains(nodes, fault.pod.Spec.NodeName) })
	if len(broken) == 0 {
		f.NextSteps = []triage.NextStep{{
			Text:    "First find out why no " + operand.operator + " pod has come up on those nodes. The deadlock may hide that.",
			Command: triage.Command("oc", "get", "pods", "-n", operand.namespace, "-o", "wide"),
		}}
		return
	}
	beneath := "Pod " + broken[0].pod.Name + " does not come up"
	if broken[0].ailment == crashes {
		log, evidence := broken[0].lastWords(c)
		f.Evidence = append(f.Evidence, first(evidence, 1)...)
		if peers := wording.EtcdPeers.All(log); len(peers) > 0 {
			beneath += ": it cannot reach " + list(slices.Sorted(slices.Values(peers)))
		}
	}
	f.Summary += " " + beneath + "."
	f.Details = []string{"The zero stays for as long as that pod is down. Mend that first."}
	f.NextSteps = []triage.NextStep{{Text: "First mend what stops that pod. The deadlock clears once every node has a revision.", Command: podRef(broken[0].pod).OC("describe")}}
}
