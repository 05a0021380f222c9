package playbooks

import (
	"slices"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// This file holds the evidence that links one object's fault to another's symptoms.

func operatorRef(name string) triage.Ref                { return triage.Operators.Ref("", name) }
func poolRef(pool *mcfgv1.MachineConfigPool) triage.Ref { return triage.Pools.Ref("", pool.Name) }
func podRef(pod *corev1.Pod) triage.Ref                 { return triage.Pods.Ref(pod.Namespace, pod.Name) }

func text(s triage.Symptom) string { return s.Reason + ": " + s.Message }

func subjectOf(s triage.Symptom) triage.Ref { return s.Subject }

// isFault tells an operator that reports trouble from one that is only busy or behind.
func isFault(s triage.Symptom) bool {
	return s.Trouble != triage.IsBehind && s.Trouble != triage.IsRollingOut
}

// faults returns what the operators and the ClusterVersion have reported for longer than is normal.
func faults(c *triage.Cluster) []triage.Symptom {
	return keep(c.OperatorSymptoms(), func(s triage.Symptom) bool { return isFault(s) && s.Overdue })
}

func symptomsOf(c *triage.Cluster, operator string) []triage.Symptom {
	return keep(c.OperatorSymptoms(), func(s triage.Symptom) bool { return s.Subject == operatorRef(operator) })
}

// struggling reports a symptom that is reason enough to look at an operator's pods. One that is behind or rolling
// out counts too: an operator that cannot start has no way to say so.
func struggling(c *triage.Cluster, s triage.Symptom) bool {
	if s.Trouble == triage.IsRollingOut {
		return c.Overdue(s.Since, c.Patience().Operator) && (c.Updating() || c.Deep())
	}
	return s.Overdue || s.Trouble == triage.IsBehind && c.Overdue(s.Since, c.Patience().Operator)
}

// heldBy returns the pool, and the machine-config operator too if that pool is what it waits for.
func heldBy(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) []triage.Ref {
	if pool == nil {
		return nil
	}
	held := []triage.Ref{poolRef(pool)}
	degraded := pool.Status.DegradedMachineCount > 0 || triage.PoolCondition(pool, "Degraded").Status == corev1.ConditionTrue
	if !triage.RequiredForUpgrade(pool) && !degraded {
		return held
	}
	own := keep(symptomsOf(c, "machine-config"), isFault)
	if len(own) == 0 || slices.ContainsFunc(own, func(s triage.Symptom) bool { return wording.WaitsOnPool.In(text(s)) }) {
		held = append(held, operatorRef("machine-config"))
	}
	return held
}

// sharedNamespaces are related to many operators and hold none of their pods.
var sharedNamespaces = []string{"openshift-config", "openshift-config-managed", "openshift-operators", "openshift", "openshift-infra", "kube-system", "default"}

// namespacesOf returns where an operator and its operands run. One that has never started lists none, so the
// conventional names are tried.
func namespacesOf(c *triage.Cluster, operator *configv1.ClusterOperator) []string {
	var namespaces []string
	for _, related := range operator.Status.RelatedObjects {
		// Authentication lists openshift-ingress, whose pods are the ingress operator's business.
		namesake := c.Operator(strings.TrimSuffix(strings.TrimPrefix(related.Name, "openshift-"), "-operator"))
		another := namesake != nil && namesake != operator && namesake.Name != "machine-api" && namesake.Name != "operator-lifecycle-manager"
		if related.Resource == "namespaces" && related.Name != "" && !another && !slices.Contains(sharedNamespaces, related.Name) {
			namespaces = append(namespaces, related.Name)
		}
	}
	if len(namespaces) == 0 {
		base := "openshift-" + strings.TrimSuffix(strings.TrimPrefix(operator.Name, "openshift-"), "-operator")
		namespaces = keep([]string{base + "-operator", base}, func(name string) bool { return !slices.Contains(sharedNamespaces, name) })
	}
	return distinct(namespaces)
}

// namespacesBehind returns where to look for the pods behind a symptom: those of the workloads that it names, first.
func namespacesBehind(c *triage.Cluster, s triage.Symptom) []string {
	namespaces := each(wording.Workloads(s.Message), func(r triage.Ref) string { return r.Namespace })
	if s.Subject.Kind == triage.Operators.Kind {
		namespaces = append(namespaces, namespacesOf(c, c.Operator(s.Subject.Name))...)
	}
	return distinct(namespaces)
}

// noticeLag is how much earlier than a node's NotReady its effects may show: it is drained first, and its
// Ready condition is dated anew each time it moves between Unknown and False.
const noticeLag = 15 * time.Minute

// An absence is a node whose pods are out of service.
type absence struct {
	node   string
	master bool
	since  time.Time
}

// missedBy returns the operators' symptoms that follow from a node's absence: those that name it, and those that
// began with it and are about a pod that it would run.
func missedBy(c *triage.Cluster, away absence) []triage.Symptom {
	return keep(c.OperatorSymptoms(), func(s triage.Symptom) bool {
		switch {
		case s.Subject == triage.VersionRef && len(wording.Workloads(s.Message)) == 0:
			return false
		case wording.Mentions(s.Message, away.node):
			return true
		case isFault(s) && s.Since.Before(away.since.Add(-noticeLag)):
			return false
		case away.master && wording.ShortOnAMaster.In(s.Message) && len(wording.UnhealthyMember.All(s.Message)) == 0:
			return true
		}
		return (wording.ShortOfPods.In(s.Message) || s.Trouble == triage.IsBehind) && runsFor(c, away.node, s)
	})
}

func runsFor(c *triage.Cluster, node string, s triage.Symptom) bool {
	pods, _ := podsOn(c, node)
	if len(pods) == 0 {
		// Without its pods, all that is known of a node is that it runs every DaemonSet.
		return wording.ShortOnANode.In(s.Message)
	}
	workloads, namespaces := wording.Workloads(s.Message), namespacesBehind(c, s)
	return slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
		owner := workloadOf(pod)
		if len(workloads) > 0 {
			return slices.Contains(workloads, owner)
		}
		return slices.Contains(namespaces, pod.Namespace) && !finished(pod) && (owner.Kind != "DaemonSet" || wording.ShortOnANode.In(s.Message) || s.Subject.Name == "dns")
	})
}

// smallCluster is how many nodes a deep pass reads whole with no symptom to prompt it.
const smallCluster = 50

// hosted reports a cluster whose control plane runs elsewhere.
func hosted(c *triage.Cluster) bool {
	if slices.ContainsFunc(c.Nodes(), (*triage.Node).ControlPlane) {
		return false
	}
	infrastructure, _ := triage.Infrastructures.Get(c, "", "cluster")
	return infrastructure == nil || infrastructure.Status.ControlPlaneTopology == configv1.ExternalTopologyMode
}
