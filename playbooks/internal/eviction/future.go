package eviction

import (
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

// A futureHold is what will hold up the next drain, and the nodes whose drain has just met it.
type futureHold struct {
	Hold
	begun []triage.Ref
}

// FutureHolds warns of what will hold up the next drain and is not among the present holds, with one finding for each cause.
func FutureHolds(c *triage.Cluster, present []Hold) []triage.Finding {
	// An install's budgets come before their pods and nodes.
	if c.Installing() {
		return nil
	}
	holding, presentKeys := map[triage.Ref]bool{}, map[string]bool{}
	for _, h := range present {
		presentKeys[h.Key()] = true
		for _, object := range append([]triage.Ref{h.Subject}, h.Also...) {
			holding[object] = true
		}
	}
	drainsUnder := sync.OnceValue(func() map[triage.Ref][]triage.Ref { return drainsByBudget(c) })
	var future []futureHold
	for _, budget := range budgetsIn(c, "") {
		if !tooStrict(budget) || budget.Status.CurrentHealthy == 0 || budget.Status.DisruptionsAllowed > 0 || byStorage(budget) || Guards(budget) {
			continue
		}
		h, ok := exhausted(c, budget), true
		if byKubeVirt(budget) {
			h, ok = machineUnder(c, budget)
		}
		if ok && !holding[h.Subject] {
			future = append(future, futureHold{h, drainsUnder()[refs.Budget(budget)]})
		}
	}
	return lists.Map(lists.GroupBy(future, futureHold.Key), func(group []futureHold) triage.Finding {
		f := reportFuture(group)
		// A warning shares the key of the blocker that it will become, unless that exists already.
		if presentKeys[f.Key] {
			f.Key += "/next"
		}
		return f
	})
}

func reportFuture(group []futureHold) triage.Finding {
	slices.SortStableFunc(group, func(a, b futureHold) int { return min(len(b.begun), 1) - min(len(a.begun), 1) })
	lead, holds := group[0], lists.Map(group, func(h futureHold) Hold { return h.Hold })
	f := finding.About(triage.Warning, Subjects(holds)...)
	f.Key, f.Blocks, f.NextSteps, f.ByObject = lead.Key(), triage.AllUpdates, lead.Advice, ByObject(holds)
	for _, h := range lists.First(holds, finding.MostEvidence) {
		f.Evidence = append(f.Evidence, h.Evidence...)
	}
	f.Summary = sentence.Naming(f.Subject.Kind, f.Objects()) + " will hold up the next drain. " + Why(holds)
	if len(lead.begun) > 0 {
		begun := fmt.Sprintf("%s %s holds the drain of %s, which has just begun.", f.Subject.Kind, f.Subject.Path(), sentence.Naming("node", lead.begun))
		if f.Summary += " " + begun; len(f.AlsoAffects) == 0 {
			f.Summary = begun + " " + Why(holds)
		}
	}
	lead.Attribute(&f)
	return f
}

// drainsByBudget returns the draining nodes that have a pod of each budget.
func drainsByBudget(c *triage.Cluster) map[triage.Ref][]triage.Ref {
	drains := map[triage.Ref][]triage.Ref{}
	for _, n := range drainingNodes.Of(c) {
		pods, _ := podhealth.On(c, n.Name)
		budgets := lists.Map(lists.Filter(pods, drainable), func(pod *corev1.Pod) []*policyv1.PodDisruptionBudget { return budgetsOf(c, pod) })
		for _, budget := range lists.Distinct(lists.Map(slices.Concat(budgets...), refs.Budget)) {
			drains[budget] = append(drains[budget], n.Ref())
		}
	}
	return drains
}

func machineUnder(c *triage.Cluster, budget *policyv1.PodDisruptionBudget) (Hold, bool) {
	for _, pod := range podsUnder(c, budget) {
		if owner := podhealth.WorkloadOf(pod); owner.Kind == triage.VirtualMachineInstances.Kind {
			h, ok := unmovedMachine(c, owner)
			return h, ok && h.Sort == "cannot-migrate"
		}
	}
	return Hold{}, false
}
