package rehearsal

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/staticpod"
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

// A pod stands for one replica: the pod that runs now, and each that replaces it.
type pod struct {
	*podObject
	workload triage.Ref
	// controller is empty for a bare pod.
	controller string
	fate       fate
	health     health
	// home is nil for a pod that is not scheduled.
	home     *node
	requests []request
	reach    *reach
	budgets  []*budget
	podTerms

	// These change as a simulation goes.
	on       *node
	unwell   bool
	siblings map[*node]int
	triedAt  int
}

// A fate is what a drain does to a pod.
type fate int

const (
	replaced fate = iota // its controller makes another
	stays                // a DaemonSet's pod or a static one
	returns              // a guard pod, which its operator puts back on the same node
	lost                 // a bare pod
)

type health int

const (
	ready       health = iota
	starting           // not ready for a short while
	unscheduled        // without a node for long
	restarting         // not ready for a short while, again and again
	broken             // not ready for long
)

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
	m.resources = resources{memory: corev1.ResourceMemory, cpu: corev1.ResourceCPU, podSlots: corev1.ResourcePods}
	m.podsIn = map[string][]*pod{}
	objects, complete := readPods(c)
	slices.SortFunc(objects, func(a, b *podObject) int {
		return cmp.Or(cmp.Compare(a.Metadata.Namespace, b.Metadata.Namespace), cmp.Compare(a.Metadata.Name, b.Metadata.Name))
	})
	for _, o := range objects {
		m.addPod(c, o)
	}
	for _, n := range m.nodes {
		n.allocatable = m.resources.offeredBy(nil)
	}
	whole, _ := nodes.List(c, triage.Filter{})
	for _, o := range whole {
		if n := m.nodeNamed[o.Metadata.Name]; n != nil {
			m.describe(n, o)
		}
	}
	for _, b := range budgets {
		m.addBudget(b, complete)
	}
	var volumeReach map[string]*corev1.NodeSelector
	if slices.ContainsFunc(m.pods, func(p *pod) bool { return len(p.budgets) > 0 && len(p.claims()) > 0 }) {
		volumeReach = readVolumes(c)
	}
	m.addReaches(volumeReach)
	m.addTerms()
}

func (m *model) addPod(c *triage.Cluster, o *podObject) {
	whole := o.asPod()
	p := &pod{podObject: o, workload: podhealth.WorkloadOf(whole), home: m.nodeNamed[o.Spec.NodeName], health: healthOf(c, o, whole)}
	if o.Metadata.Deleted != nil {
		// Only a StatefulSet waits for a pod to go before it makes the next.
		if p.workload.Kind != "StatefulSet" {
			return
		}
		p.health = starting
	}
	_, guard := staticpod.OperandIn(whole.Namespace)
	switch owner := metav1.GetControllerOfNoCopy(whole); {
	case podhealth.Static(whole) || p.workload.Kind == "DaemonSet":
		p.fate = stays
	case owner != nil:
		p.controller = owner.Kind + "/" + owner.Name
	case guard:
		p.fate = returns
	default:
		p.fate = lost
	}
	p.requests = m.resources.requestedBy(whole, o.Spec.Containers)
	if p.home != nil {
		p.home.residents = append(p.home.residents, p)
	} else if p.fate == stays {
		return
	}
	m.pods, m.podsIn[whole.Namespace] = append(m.pods, p), append(m.podsIn[whole.Namespace], p)
	m.autoscaled = m.autoscaled || whole.Labels["k8s-app"] == "cluster-autoscaler" || whole.Labels["app.kubernetes.io/name"] == "karpenter"
}

func healthOf(c *triage.Cluster, o *podObject, whole *corev1.Pod) health {
	const crashLoop = 3 // restarts
	if podhealth.Ready(whole) {
		return ready
	}
	if c.Overdue(podhealth.UnreadySince(whole), c.Patience().Reboot) {
		if o.Spec.NodeName == "" {
			return unscheduled
		}
		return broken
	}
	for _, container := range o.Status.Containers {
		if container.Restarts >= crashLoop {
			return restarting
		}
	}
	return starting
}

// running reports a pod whose eviction a budget has a say in.
func (p *pod) running() bool {
	return p.home != nil && p.Status.Phase != corev1.PodPending && p.Metadata.Deleted == nil
}

// drained reports a pod that the update has to evict.
func (p *pod) drained() bool { return p.fate != stays && p.home != nil && p.home.pool != nil }

// ends reports a pod, such as a job's, that may be gone by itself when its node is drained.
func (p *pod) ends() bool {
	return p.Spec.RestartPolicy == corev1.RestartPolicyNever || p.Spec.RestartPolicy == corev1.RestartPolicyOnFailure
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
		if p.workload.Kind != triage.VirtualMachineInstances.Kind && selector.Matches(labels.Set(p.Metadata.Labels)) {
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
