package playbooks

import (
	"fmt"
	"slices"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/harm"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

// caOverlap is how long the old kubelet CA outlives its rotation, at 292 of 365 days.
const caOverlap = 73 * 24 * time.Hour

// lapsedCertificates raises a pause's finding where the pause holds back a new kubelet CA, as it does up to 4.12.
func lapsedCertificates(f triage.Finding, c *triage.Cluster, pool *mcfgv1.MachineConfigPool) triage.Finding {
	pendingSince := triage.PoolCondition(pool, "Updated").LastTransitionTime.Time
	if !triage.ReleaseBefore(c.Completed(), 4, 13) || c.Pending(pool) == 0 {
		return f
	}
	members := c.Members(pool)
	down := lists.Filter(members, func(n *triage.Node) bool { return n.NotReady })
	if !c.Overdue(pendingSince, caOverlap) || 2*len(down) <= len(members) {
		f.Details = append(f.Details, "Up to 4.12 a pause also holds back the kubelet CA. Once that rotates, logs and exec fail, and the nodes fail when the old one expires.")
		return f
	}
	f.Severity = triage.Blocker
	f.Summary = fmt.Sprintf("The %s pool has been paused%s, longer than the kubelet CA that it holds back stays valid. %d of %d nodes are NotReady: their certificates have probably expired.",
		pool.Name, sentence.Lasting(c, pendingSince), len(down), len(members))
	f.Explains = append(symptom.HeldBy(c, pool), lists.Map(down, (*triage.Node).Ref)...)
	f.Evidence = append(f.Evidence, triage.Evidence{Object: f.Subject, Field: "status.conditions[Updated]", Value: "False", Since: pendingSince})
	f.NextSteps = append(f.NextSteps, triage.NextStep{Text: "Resume the pool, then check and approve the nodes' pending certificate requests.", Command: "oc get csr"})
	f.Fixes = fixes.OfferResume(c, pool)
	return f
}

var pausedPool = &triage.Playbook{
	ID:    "paused-pool",
	Title: "A MachineConfigPool is paused",
	Doc: `Fires for every paused pool, and says which client paused it and which GitOps application owns it. A paused master pool that an update or the machine-config operator waits on is a blocker. So is a pause that has let the kubelets' certificates expire, which can happen up to 4.12. A pool left paused after an update, or before the next, is a warning.

A worker or custom pool paused while the control plane updates, or across an EUS update, is a plan and only a note. So is a pause by the SR-IOV or Compliance operator, within the rollout patience. A pause that upgradebot made is a warning, or a part of update-harm's finding while that lasts.

Resume the pool once the reason for the pause is gone.`,
	Reads: harm.Reads,
	Fixes: []*triage.FixKind{fixes.ResumePool},
	Run: func(c *triage.Cluster) []triage.Finding {
		paused := lists.Filter(c.Pools(), func(pool *mcfgv1.MachineConfigPool) bool {
			return pool.Spec.Paused && (c.PoolProgress(pool).Total > 0 || triage.RequiredForUpgrade(pool)) && !stopsHarm(c, pool)
		})
		return lists.Map(paused, func(pool *mcfgv1.MachineConfigPool) triage.Finding { return judgePause(c, pool) })
	},
}

// stopsHarm reports a pause that is part of update-harm's finding. To offer its end would spread the harm.
func stopsHarm(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) bool {
	return fixes.OwnPause(pool) && !fixes.RunsEtcd(c, pool) && len(fixes.Untold(c, pool)) > 0 &&
		slices.ContainsFunc(harm.Found.Of(c).Workloads, func(w harm.Workload) bool { return len(w.Spared) > 0 })
}

func judgePause(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) triage.Finding {
	f := finding.About(triage.Note, refs.Pool(pool))
	describePause(&f, c, pool)
	if application := change.Application(pool); application != "" {
		f.Details = append(f.Details, "The pool belongs to "+application+".")
	}
	pending, required := c.Pending(pool), triage.RequiredForUpgrade(pool)
	waiting := fmt.Sprintf("%d of %d %s", pending, c.PoolProgress(pool).Total, nodesOf(pool))
	faults := lists.Filter(symptom.Of(c, "machine-config"), symptom.IsFault)
	waitedOn := required && pending > 0 && (c.Updating() || len(faults) > 0 || c.Overdue(f.Since, c.Patience().Operator))
	pauser, atWork := fixes.PausedForWork(c, pool)
	eusTarget, _ := fixes.EUSUpdate(c, pool)

	switch {
	case atWork && !c.Overdue(f.Since, c.Patience().Rollout):
		f.Summary = fmt.Sprintf("The %s pool is paused by %s, which resumes it when its own work is done.", pool.Name, pauser)
		f.Explains = symptom.HeldBy(c, pool)
		return f
	case waitedOn:
		f.Severity, f.Explains = triage.Blocker, symptom.HeldBy(c, pool)
		f.Summary = fmt.Sprintf("The %s pool is paused, so %s cannot update.", pool.Name, waiting)
		if len(faults) > 0 && slices.Contains(f.Explains, refs.Operator("machine-config")) {
			f.Details = append(f.Details, `The machine-config operator's "retrying" will never succeed while the pool is paused.`)
			f.Evidence = append(f.Evidence, faults[0].Evidence())
		}
	case required && c.Updating():
		f.Severity, f.Blocks = triage.Warning, triage.AllUpdates
		f.Summary = fmt.Sprintf("The %s pool is paused, and will hold this update when it reaches the nodes.", pool.Name)
	case fixes.OwnPause(pool) && pending > 0:
		f.Severity = triage.Warning
		f.Summary = fmt.Sprintf("The %s pool is still paused by upgradebot, on an approval, so %s are held back.", pool.Name, waiting)
		if workload, broken := harm.Found.Of(c).Spreading(); broken {
			f.Details = slices.Insert(f.Details, 0, fmt.Sprintf("No resume is offered: %s %s is not seen to be mended.", workload.Kind, workload.Path()))
			return f
		}
	case eusTarget != "":
		f.Summary = fmt.Sprintf("The %s pool is paused for the EUS update to %s. Its nodes then reboot once, after the last hop.", pool.Name, eusTarget)
		return lapsedCertificates(f, c, pool)
	case c.Updating():
		f.Summary = fmt.Sprintf("The %s pool is paused while the control plane updates. Its nodes will not follow until it is resumed.", pool.Name)
		return lapsedCertificates(f, c, pool)
	case c.LeftBehind(pool):
		f.Severity = triage.Warning
		f.Summary = fmt.Sprintf("The control plane is at %s, but the %s pool is still paused, so %s are left behind.", c.Completed(), pool.Name, waiting)
	case pending > 0:
		f.Severity, f.Blocks = triage.Warning, triage.AllUpdates
		f.Summary = fmt.Sprintf("The %s pool is paused, so %s wait for a new config.", pool.Name, waiting)
	default:
		f.Severity, f.Blocks = triage.Warning, triage.AllUpdates
		f.Summary = fmt.Sprintf("The %s pool is paused. Nothing waits on it now, but it will hold the next update.", pool.Name)
	}
	if atWork {
		f.Details = append(f.Details, fmt.Sprintf("The pause belongs to %s, which has not finished its work%s. Look there first.", pauser, sentence.Lasting(c, f.Since)))
	}
	f.Fixes = fixes.OfferResume(c, pool)
	return lapsedCertificates(f, c, pool)
}

func nodesOf(pool *mcfgv1.MachineConfigPool) string {
	if pool.Name == "master" {
		return "control-plane nodes"
	}
	return "nodes"
}

// describePause says what managedFields know of a pause: a client, and a time that is no earlier than the pause.
func describePause(f *triage.Finding, c *triage.Cluster, pool *mcfgv1.MachineConfigPool) {
	const never = "The machine-config operator never pauses a pool."
	if c.Pending(pool) > 0 {
		f.Since = triage.PoolCondition(pool, "Updated").LastTransitionTime.Time
	}
	// The operator owns the field from the pool's creation, as false.
	owners := lists.Filter(triage.Owners(pool, "spec", "paused"), func(o triage.Owner) bool { return o.Manager != "machine-config-operator" })
	evidence := triage.Evidence{Object: f.Subject, Field: "spec.paused", Value: "true", Command: f.Subject.OC("get", "-o", "yaml", "--show-managed-fields")}
	if len(owners) == 0 {
		f.Details = []string{"Who paused it is unknown: no managedFields entry here names a client. " + never}
		f.Evidence = []triage.Evidence{evidence}
		f.NextSteps = []triage.NextStep{{Text: "See which client owns spec.paused.", Command: evidence.Command}}
		return
	}
	oldest := owners[len(owners)-1].Time
	f.Since = triage.Latest(f.Since, oldest)
	who := "Paused from " + sentence.List(lists.Map(owners, triage.Owner.Client))
	if !oldest.IsZero() {
		who += ", at or before " + oldest.Format("2 Jan 2006 15:04 MST")
	}
	f.Details = []string{who + ". " + never}
	for _, owner := range owners {
		evidence.Manager, evidence.Since = owner.Manager, owner.Time
		f.Evidence = append(f.Evidence, evidence)
	}
}
