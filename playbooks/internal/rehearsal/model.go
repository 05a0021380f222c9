package rehearsal

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/upgradebot/upgradebot/triage"
)

// A model is the cluster, as far as drains go.
type model struct {
	pools      []*pool
	nodes      []*node
	nodeNamed  map[string]*node
	pods       []*pod
	podsIn     map[string][]*pod
	budgets    []*budget
	terms      map[string]*term
	resources  resources
	autoscaled bool
}

type budget struct {
	*policyv1.PodDisruptionBudget
	pods []*pod
	// desired is how many pods must stay healthy.
	desired int
	// unseen counts the pods that its controller expects and that were not read, and unseenHealthy those that it found healthy.
	unseen, unseenHealthy int
	// waived is set once it is known to hold a drain, so that the rehearsal can go on to find what else does.
	waived bool

	// healthy changes as a simulation goes.
	healthy int
}

func (m *model) load(c *triage.Cluster, budgets []*policyv1.PodDisruptionBudget) {
	m.resources = resources{memory: corev1.ResourceMemory, cpu: corev1.ResourceCPU}
	m.podsIn = map[string][]*pod{}
	pods, complete := m.readPods(c)
	for _, p := range pods {
		m.addPod(p)
	}
	for _, n := range m.nodes {
		n.allocatable = m.resources.offeredBy(nil)
	}
	triage.Nodes.Scan(c, triage.Filter{}, m.describe)
	for _, b := range budgets {
		m.addBudget(b, complete)
	}
	var volumeReach map[string]*corev1.NodeSelector
	if slices.ContainsFunc(m.pods, func(p *pod) bool { return len(p.budgets) > 0 && len(p.claims) > 0 }) {
		volumeReach = readVolumes(c)
	}
	m.addReaches(volumeReach)
	m.addTerms()
}

func (m *model) addPod(p *pod) {
	// Only a StatefulSet waits for a pod to go before it makes the next.
	if p.terminating && p.workload.Kind != "StatefulSet" || p.fate == stays && p.home == nil {
		return
	}
	for i := range p.requests {
		p.requests[i].resource = m.resources.number(p.requests[i].name)
	}
	if p.home != nil {
		p.home.residents = append(p.home.residents, p)
	}
	m.pods, m.podsIn[p.namespace] = append(m.pods, p), append(m.podsIn[p.namespace], p)
	m.autoscaled = m.autoscaled || p.labels["k8s-app"] == "cluster-autoscaler" || p.labels["app.kubernetes.io/name"] == "karpenter"
}

func (m *model) addBudget(object *policyv1.PodDisruptionBudget, allPodsRead bool) {
	selector, err := metav1.LabelSelectorAsSelector(object.Spec.Selector)
	if err != nil {
		return
	}
	b := &budget{PodDisruptionBudget: object, desired: int(object.Status.DesiredHealthy)}
	if b.countsPods() {
		b.desired = object.Spec.MinAvailable.IntValue()
	}
	healthy := 0
	for _, p := range m.podsIn[b.Namespace] {
		// KubeVirt answers a virtual machine's eviction before any budget does.
		if p.workload.Kind != triage.VirtualMachineInstances.Kind && selector.Matches(p.labels) {
			b.pods, p.budgets = append(b.pods, p), append(p.budgets, b)
			if p.health == ready {
				healthy++
			}
		}
	}
	b.unseenHealthy = max(0, int(b.Status.CurrentHealthy)-healthy)
	// A budget that counts pods expects the finished ones too.
	if b.unseen = b.unseenHealthy; !b.countsPods() || !allPodsRead {
		b.unseen = max(b.unseen, int(b.Status.ExpectedPods)-len(b.pods))
	}
	m.budgets = append(m.budgets, b)
}

// countsPods reports the one form of budget that needs no replica count from its pods' controllers.
func (b *budget) countsPods() bool {
	return b.Spec.MinAvailable != nil && b.Spec.MinAvailable.Type == intstr.Int
}

// uncounted reports a budget that its controller keeps shut for want of a replica count.
func (b *budget) uncounted() bool {
	condition := meta.FindStatusCondition(b.Status.Conditions, policyv1.DisruptionAllowedCondition)
	return !b.countsPods() && (b.Status.ExpectedPods == 0 || condition != nil && condition.Reason == policyv1.SyncFailedReason)
}

func (b *budget) alwaysAllowsUnwell() bool {
	return b.Spec.UnhealthyPodEvictionPolicy != nil && *b.Spec.UnhealthyPodEvictionPolicy == policyv1.AlwaysAllow
}

// allows is the API server's rule for evicting a running pod while some number of the budget's pods are healthy.
func (b *budget) allows(unwell bool, healthy int) bool {
	return healthy > b.desired || unwell && (b.alwaysAllowsUnwell() || b.desired > 0 && healthy == b.desired)
}
