package playbooks

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/staticpod"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var zeroRevision = &triage.Playbook{
	ID:    "etcd-status-rejection",
	Title: "The API server rejects a static-pod operator's typed status updates",
	Doc: `Fires when the status of Etcd, KubeAPIServer, KubeControllerManager or KubeScheduler holds an explicit currentRevision of 0. From 4.18 to 4.22 the CRD forbids unsetting that field, and a typed client drops a zero, so the API server rejects the operator's typed status updates. Its applied writes go on: revisions are still made and installed. Where no master has a revision, as in an install, the finding leads and names the pod that does not come up. Where other masters have one, it is folded beneath what stops the node with the zero.

An absent currentRevision, a release without the rule, and a new master or an install in its first minutes are no finding.

Mend the pod first: the deadlock clears by itself once every node has a revision. Never remove an entry of nodeStatuses: the operator may then reinstall a healthy member.`,
	Reads: staticpod.Reads,
	Fixes: []*triage.FixKind{fixes.LiftStatusRule},
	Ahead: lists.Map(staticpod.Operands, func(o staticpod.Operand) triage.EarlyRead { return o.Kind.Early("", "cluster") }),
	Run: func(c *triage.Cluster) []triage.Finding {
		return slices.Concat(lists.MapParallel(staticpod.Operands, func(operand staticpod.Operand) []triage.Finding {
			if triage.ReleaseBefore(c.Version().Status.Desired.Version, 4, 18) || c.Operator(operand.Operator) == nil && !c.Deep() ||
				len(operand.Symptoms(c)) == 0 && !c.Deep() {
				return nil
			}
			operator, _ := operand.Kind.Get(c, "", "cluster")
			if operator == nil {
				return nil
			}
			return deadlock(c, operand, operator)
		})...)
	},
}

func deadlock(c *triage.Cluster, operand staticpod.Operand, operator *triage.StaticPodOperator) []triage.Finding {
	entries := operator.Status.NodeStatuses
	zeros := lists.Filter(entries, staticpod.HoldsZero)
	if len(zeros) == 0 || stillStarting(c, operand, zeros, len(entries)) {
		return nil
	}
	rejection, seen := podhealth.SearchLogs(c, podhealth.In(c, operand.Namespace+"-operator"), wording.ZeroRejected.In)
	if !seen && !triage.ReleaseBefore(c.Version().Status.Desired.Version, 4, 23) {
		return nil
	}
	ref, nodes := operand.Kind.Ref("", "cluster"), lists.Map(zeros, func(e triage.StaticPodNode) string { return e.NodeName })
	f := finding.About(triage.Blocker, ref)
	f.Key = operand.Operator
	symptom.ExplainPods(&f, c, operand.Operator, nodes...)
	f.Summary = fmt.Sprintf("The API server rejects the %s operator's typed status updates: %s holds an explicit currentRevision: 0 for %s, which cannot be unset once set.",
		operand.Operator, ref, sentence.List(nodes))
	if slices.ContainsFunc(entries, staticpod.HasRevision) {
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
	for _, s := range symptom.Of(c, operand.Operator) {
		f.Since = finding.Earliest(f.Since, s.Since)
	}
	f.Fixes = fixes.OfferLiftStatusRule(c, operand.Kind)
	return []triage.Finding{f}
}

// neededForRevision returns the objects whose failure keeps the nodes from getting their first revision.
func neededForRevision(c *triage.Cluster, operand staticpod.Operand, zeros []triage.StaticPodNode) (needed []triage.Ref) {
	for _, e := range zeros {
		needed = append(needed, operand.Pod(e.NodeName), operand.Installer(e.LastFailedRevision, e.NodeName))
		for _, pod := range podhealth.In(c, operand.Namespace) {
			if pod.Spec.NodeName == e.NodeName && isInstaller(pod) {
				needed = append(needed, refs.Pod(pod))
			}
		}
		if n := c.Node(e.NodeName); n != nil && n.NotReady {
			needed = append(needed, triage.Nodes.Ref("", n.Name))
		}
	}
	return needed
}

// stillStarting reports zeros that are only those of new masters, or of a young install.
func stillStarting(c *triage.Cluster, operand staticpod.Operand, zeros []triage.StaticPodNode, entries int) bool {
	young := func(since time.Time) bool { return !since.IsZero() && !c.Overdue(since, c.Patience().Reboot) }
	if len(zeros) == entries {
		return c.Installing() && young(c.Upgrade().StartedAt) && len(operand.Symptoms(c)) == 0
	}
	return !slices.ContainsFunc(zeros, func(e triage.StaticPodNode) bool {
		n := c.Node(e.NodeName)
		return n == nil || !young(n.CreationTimestamp.Time)
	})
}

// lookBeneath says why no pod has come up, which the rejections drown out.
func lookBeneath(f *triage.Finding, c *triage.Cluster, operand staticpod.Operand, nodes []string) {
	broken := lists.Filter(staticpod.Broken(c, operand), func(fault podhealth.Fault) bool { return slices.Contains(nodes, fault.Pod.Spec.NodeName) })
	if len(broken) == 0 {
		f.NextSteps = []triage.NextStep{{
			Text:    "First find out why no " + operand.Operator + " pod has come up on those nodes. The deadlock may hide that.",
			Command: triage.Command("oc", "get", "pods", "-n", operand.Namespace, "-o", "wide"),
		}}
		return
	}
	beneath := "Pod " + broken[0].Pod.Name + " does not come up"
	if broken[0].Kind == podhealth.Crashes {
		log, evidence := broken[0].LastLines(c)
		f.Evidence = append(f.Evidence, lists.First(evidence, 1)...)
		if peers := wording.EtcdPeers.All(log); len(peers) > 0 {
			beneath += ": it cannot reach " + sentence.List(slices.Sorted(slices.Values(peers)))
		}
	}
	f.Summary += " " + beneath + "."
	f.Details = []string{"The zero stays for as long as that pod is down. Mend that first."}
	f.NextSteps = []triage.NextStep{{Text: "First mend what stops that pod. The deadlock clears once every node has a revision.", Command: refs.Pod(broken[0].Pod).OC("describe")}}
}
