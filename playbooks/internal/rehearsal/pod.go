package rehearsal

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/staticpod"
	"github.com/upgradebot/upgradebot/triage"
)

// A pod stands for one replica: the pod that runs now, and each that replaces it. Every pod of the cluster has one, so it
// keeps only what scheduling and eviction go by.
type pod struct {
	namespace, name string
	labels          labels.Set
	workload        triage.Ref
	// controller is empty for a bare pod.
	controller string
	// home is nil for a pod that is not scheduled.
	home   *node
	fate   fate
	health health
	// running is set for a pod whose eviction a budget has a say in.
	running     bool
	terminating bool
	// ends is set for a pod, such as a job's, that may be gone by itself when its node is drained.
	ends bool

	priority     int32
	requests     []request
	claims       []string
	nodeRules    nodeRules
	antiAffinity []corev1.PodAffinityTerm
	spreadRules  []corev1.TopologySpreadConstraint

	// These are worked out once all pods are read.
	reach   *reach
	budgets []*budget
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

func newPod(c *triage.Cluster, whole *corev1.Pod, home *node) *pod {
	spec := &whole.Spec
	p := &pod{
		namespace: whole.Namespace, name: whole.Name, labels: whole.Labels, workload: podhealth.WorkloadOf(whole), home: home,
		health: healthOf(c, whole), terminating: whole.DeletionTimestamp != nil, requests: requestsOf(whole), spreadRules: spec.TopologySpreadConstraints,
		ends: spec.RestartPolicy == corev1.RestartPolicyNever || spec.RestartPolicy == corev1.RestartPolicyOnFailure,
	}
	p.running = home != nil && whole.Status.Phase != corev1.PodPending && !p.terminating
	if spec.Priority != nil {
		p.priority = *spec.Priority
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
	if p.fate != stays {
		p.nodeRules = nodeRulesOf(spec)
	}
	if spec.Affinity != nil && spec.Affinity.PodAntiAffinity != nil {
		p.antiAffinity = spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	for _, v := range spec.Volumes {
		if v.PersistentVolumeClaim != nil {
			p.claims = append(p.claims, p.namespace+"/"+v.PersistentVolumeClaim.ClaimName)
		}
	}
	return p
}

func healthOf(c *triage.Cluster, whole *corev1.Pod) health {
	const crashLoop = 3 // restarts
	switch long := c.Overdue(podhealth.UnreadySince(whole), c.Patience().Reboot); {
	case whole.DeletionTimestamp != nil:
		return starting
	case podhealth.Ready(whole):
		return ready
	case long && whole.Spec.NodeName == "":
		return unscheduled
	case long:
		return broken
	case slices.ContainsFunc(whole.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.RestartCount >= crashLoop }):
		return restarting
	}
	return starting
}

// drained reports a pod that the update has to evict.
func (p *pod) drained() bool { return p.fate != stays && p.home != nil && p.home.pool != nil }
