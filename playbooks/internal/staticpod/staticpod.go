// Package staticpod knows the control-plane components that operators install on each master.
package staticpod

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

// Installer returns the pod that first tries to put a revision on a node.
func (o Operand) Installer(revision int32, node string) triage.Ref {
	return triage.Pods.Ref(o.Namespace, fmt.Sprintf("installer-%d-%s", revision, node))
}

// An Operand is a control-plane component that an operator installs on each master, revision by revision.
type Operand struct {
	Operator, Namespace string
	// PodPrefix comes before the node's name in the name of its pod.
	PodPrefix string
	Kind      triage.Kind[triage.StaticPodOperator]
}

var Operands = []Operand{
	{"etcd", "openshift-etcd", "etcd-", triage.Etcds},
	{"kube-apiserver", "openshift-kube-apiserver", "kube-apiserver-", triage.KubeAPIServers},
	{"kube-controller-manager", "openshift-kube-controller-manager", "kube-controller-manager-", triage.KubeControllerManagers},
	{"kube-scheduler", "openshift-kube-scheduler", "openshift-kube-scheduler-", triage.KubeSchedulers},
}

// OperandIn returns the operand whose pods run in a namespace.
func OperandIn(namespace string) (Operand, bool) {
	if i := slices.IndexFunc(Operands, func(o Operand) bool { return o.Namespace == namespace }); i >= 0 {
		return Operands[i], true
	}
	return Operand{}, false
}

var Reads = []triage.Readable{triage.Etcds, triage.KubeAPIServers, triage.KubeControllerManagers, triage.KubeSchedulers, triage.Pods, triage.Logs}

// Symptoms returns the operand's symptoms that are reason to look at its pods.
func (o Operand) Symptoms(c *triage.Cluster) []triage.Symptom {
	return lists.Filter(symptom.Of(c, o.Operator), func(s triage.Symptom) bool { return symptom.Struggling(c, s) })
}

func (o Operand) Pod(node string) triage.Ref {
	return triage.Pods.Ref(o.Namespace, o.PodPrefix+node)
}

// ZeroBesideRevision reports an explicit revision of 0 on one master while another has a real one.
func (o Operand) ZeroBesideRevision(c *triage.Cluster) bool {
	operator, _ := o.Kind.Get(c, "", "cluster")
	return operator != nil && slices.ContainsFunc(operator.Status.NodeStatuses, HoldsZero) && slices.ContainsFunc(operator.Status.NodeStatuses, HasRevision)
}

// StatusAsCause returns the operator's resource, so that a rejection of its status leads. Where other masters show
// that the operator can install, a zero is only an effect, and it returns nothing.
func (o Operand) StatusAsCause(c *triage.Cluster) []triage.Ref {
	if o.ZeroBesideRevision(c) {
		return nil
	}
	return []triage.Ref{o.Kind.Ref("", "cluster")}
}

func Broken(c *triage.Cluster, operand Operand) (broken []podhealth.Fault) {
	for _, pod := range podhealth.In(c, operand.Namespace) {
		if fault, ok := podhealth.FaultOf(c, pod); ok && operand.owns(pod) {
			broken = append(broken, fault)
		}
	}
	return broken
}

func (o Operand) owns(pod *corev1.Pod) bool {
	return podhealth.Static(pod) || refs.Pod(pod) == o.Pod(pod.Spec.NodeName)
}

func HoldsZero(e triage.StaticPodNode) bool {
	return e.CurrentRevision != nil && *e.CurrentRevision == 0
}

func HasRevision(e triage.StaticPodNode) bool {
	return e.CurrentRevision != nil && *e.CurrentRevision > 0
}

// Dropped reports whether the operator's status is known to have no entry for a node.
func (o Operand) Dropped(c *triage.Cluster, node string) bool {
	operator, _ := o.Kind.Get(c, "", "cluster")
	return operator != nil && !slices.ContainsFunc(operator.Status.NodeStatuses, func(e triage.StaticPodNode) bool { return e.NodeName == node })
}
