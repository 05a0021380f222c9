package hypershift

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/status"
	"github.com/upgradebot/upgradebot/triage"
)

// Finding says what holds the pool's update, or that one is under way.
func (p *NodePool) Finding(c *triage.Cluster) (triage.Finding, bool) {
	if p.DeletionTimestamp != nil {
		return triage.Finding{}, false
	}
	conditions, who := p.Status.Conditions, "NodePool "+p.ref().Path()
	if f, ok := paused(p.ref(), conditions); ok {
		return f, true
	}
	// A new pool has no payload until its control plane is up.
	settled := c.Overdue(p.CreationTimestamp.Time, c.Patience().Rollout)
	for _, name := range []string{"ValidReleaseImage", "ValidMachineConfig", "ValidGeneratedPayload"} {
		if k := conditions.Get(name); k.False() && settled && lasted(c, k, c.Patience().Operator) {
			f := saying(triage.Warning, p.ref(), k, k.After(who+" cannot make its nodes' config"))
			advise(&f, "Correct its spec.release.image, or the ConfigMaps in its spec.config.")
			return f, true
		}
	}
	updates := []status.Condition{conditions.Get("UpdatingVersion"), conditions.Get("UpdatingConfig")}
	if i := slices.IndexFunc(updates, func(k status.Condition) bool {
		return k.Reason == "InplaceUpgradeFailed" && lasted(c, k, c.Patience().Retry)
	}); i >= 0 {
		f := saying(triage.Warning, p.ref(), updates[i], updates[i].After("The update in place of "+who+" failed"))
		advise(&f, "Mend that node. Run upgradebot triage with the hosted cluster's kubeconfig to see how.")
		return f, true
	}
	if i := slices.IndexFunc(updates, status.Condition.True); i >= 0 {
		f := saying(triage.Note, p.ref(), updates[i], updates[i].After(who+" has been updating"+sentence.Lasting(c, updates[i].Since())))
		if c.Overdue(f.Since, c.Patience().Drain) {
			p.followToMachines(c, &f)
		}
		return f, true
	}
	k := conditions.Get("SupportedVersionSkew")
	f := saying(triage.Warning, p.ref(), k, k.After(who+" is too far from its control plane's release"))
	advise(&f, "Set its spec.release.image to a release that the control plane supports.")
	return f, k.False() && k.Reason == "UnsupportedSkew"
}

func (p *NodePool) ref() triage.Ref { return nodePools.Ref(p.Namespace, p.Name) }

// followToMachines moves the note of a rollout on to the Machines that hold it, if any do.
func (p *NodePool) followToMachines(c *triage.Cluster, f *triage.Finding) {
	all, _ := machines.List(c, triage.Filter{Namespace: controlPlaneNamespace(p.Namespace, p.Spec.ClusterName)})
	for _, m := range lists.Filter(all, func(m *machine) bool { return m.Annotations[nodePoolKey] == p.ref().Path() }) {
		why, k, advice := p.holdOf(c, m)
		// OpenShift's own Machines have the same name.
		ref := triage.Ref{Kind: machines.Kind, Group: machines.Group, Namespace: m.Namespace, Name: m.Name}
		switch {
		case why == "":
		case f.Severity == triage.Warning:
			f.AlsoAffects = append(f.AlsoAffects, ref)
		default:
			f.Severity, f.Subject, f.Explains = triage.Warning, ref, []triage.Ref{p.ref()}
			f.Summary = k.After(fmt.Sprintf("Machine %s holds the update of NodePool %s. It %s", m.Name, p.ref().Path(), why))
			f.Chain = []triage.Link{{Object: ref, Link: triage.Holds}, {Object: p.ref()}}
			if own := m.Status.Conditions.Get(k.Type); own.Type != "" {
				f.Evidence = slices.Insert(f.Evidence, 0, own.Evidence(ref))
			}
			f.NextSteps = slices.Insert(f.NextSteps, 0, triage.NextStep{Text: advice, Command: ref.OC("describe")})
		}
	}
}

// holdOf says why a Machine neither goes nor comes, with the condition that says more.
func (p *NodePool) holdOf(c *triage.Cluster, m *machine) (why string, k status.Condition, advice string) {
	conditions := m.Status.Conditions
	if deleted := m.DeletionTimestamp; deleted != nil {
		// The budget cannot be seen from here, so this allows for the slowest.
		if !c.Overdue(deleted.Time, c.Patience().Storage) {
			return "", k, ""
		}
		if k = conditions.Get("DrainingSucceeded"); k.False() {
			return "has been draining node " + m.Status.NodeRef.Name + sentence.Lasting(c, deleted.Time), k,
				"What holds the drain is inside the hosted cluster. Run upgradebot triage with that cluster's kubeconfig."
		}
		return "has been deleting" + sentence.Lasting(c, deleted.Time), firstFalse(conditions, "PreDrainDeleteHookSucceeded", "VolumeDetachSucceeded", "InfrastructureReady"),
			"Find what its deletion waits for."
	}
	if m.Status.NodeRef.Name != "" || !c.Overdue(m.CreationTimestamp.Time, c.Patience().Reboot) {
		return "", k, ""
	}
	why = "has had no node" + sentence.Lasting(c, m.CreationTimestamp.Time)
	k = firstFalse(conditions, "InfrastructureReady")
	if k.Message = cmp.Or(m.Status.FailureMessage, k.Message); k.False() || k.Message != "" {
		if e := errtext.Read(k.Message); e.Kind != nil {
			return why, k, e.Advice()
		}
		return why, k, "Put right what the provider reports. The instance's settings are in the NodePool's spec.platform."
	}
	if p.Status.Conditions.Get("ReachedIgnitionEndpoint").False() {
		return why + ", and no instance has fetched its config", k, "Check that the instance can reach the hosted cluster's ignition endpoint."
	}
	return why, k, "Read the instance's console log."
}

func firstFalse(conditions status.Conditions, names ...string) status.Condition {
	for _, name := range names {
		if k := conditions.Get(name); k.False() {
			return k
		}
	}
	return status.Condition{}
}
