package nodehealth

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// An Absence is a node whose pods are out of service.
type Absence struct {
	Node   string
	Master bool
	Since  time.Time
}

// MissedBy returns the parts of the operators' symptoms that follow from a node's absence: those that name it, and those that
// began with it and are about a pod that it would run.
func MissedBy(c *triage.Cluster, away Absence) []triage.Symptom {
	missed := lists.Filter(symptom.Parts.Of(c), func(p symptom.Part) bool {
		s := p.Symptom
		switch {
		case s.Subject == triage.VersionRef && len(wording.Workloads(s.Message)) == 0:
			return false
		case wording.Mentions(s.Message, away.Node):
			return true
		case p.StatesCause(), symptom.IsFault(s) && s.Since.Before(away.Since.Add(-symptom.NoticeLag)):
			return false
		case away.Master && wording.ShortOnAMaster.In(s.Message) && len(wording.UnhealthyMember.All(s.Message)) == 0:
			return true
		}
		return (wording.ShortOfPods.In(s.Message) || s.Trouble == triage.IsBehind) && runsFor(c, away.Node, s)
	})
	return lists.Map(missed, func(p symptom.Part) triage.Symptom { return p.Symptom })
}

func runsFor(c *triage.Cluster, node string, s triage.Symptom) bool {
	pods, _ := podhealth.On(c, node)
	if len(pods) == 0 {
		// Without its pods, all that is known of a node is that it runs every DaemonSet.
		return wording.ShortOnANode.In(s.Message)
	}
	workloads, namespaces := wording.Workloads(s.Message), symptom.Namespaces(c, s)
	return slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
		owner := podhealth.WorkloadOf(pod)
		if len(workloads) > 0 {
			return slices.Contains(workloads, owner)
		}
		return slices.Contains(namespaces, pod.Namespace) && !podhealth.Finished(pod) && (owner.Kind != "DaemonSet" || wording.ShortOnANode.In(s.Message) || s.Subject.Name == "dns")
	})
}

// ExplainMissed has a finding explain the parts that MissedBy found. A note leaves out those that it is too young for.
func ExplainMissed(f *triage.Finding, c *triage.Cluster, missed []triage.Symptom) {
	for _, s := range missed {
		if f.Severity == triage.Note && !excusable(c, s, f.Since) {
			continue
		}
		symptom.Explain(f, c, s)
		if f.Severity != triage.Note {
			f.Explains = append(f.Explains, lists.Filter(wording.Workloads(s.Message), func(r triage.Ref) bool { return r.Kind == triage.DaemonSets.Kind })...)
		}
		if symptom.IsFault(s) && len(f.Evidence) < 2*finding.MostEvidence {
			f.Evidence = append(f.Evidence, s.Evidence())
		}
	}
}

// excusable reports a symptom that a short absence may account for. One that is older than both the absence and
// the rollout has a cause of its own, and a reboot must not hide it.
func excusable(c *triage.Cluster, s triage.Symptom, absent time.Time) bool {
	for _, pool := range c.Pools() {
		if updating := triage.PoolCondition(pool, "Updating"); updating.Status == corev1.ConditionTrue {
			absent = finding.Earliest(absent, updating.LastTransitionTime.Time)
		}
	}
	return !symptom.IsFault(s) || !s.Since.Before(absent.Add(-symptom.NoticeLag))
}
