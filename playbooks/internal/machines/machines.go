// Package machines reads the Machines and BareMetalHosts behind the nodes, and says what is wrong with them.
package machines

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// Namespace holds every Machine of the machine API.
const Namespace = "openshift-machine-api"

const (
	machineAnnotation = "machine.openshift.io/machine"
	stateAnnotation   = "machine.openshift.io/instance-state"
	hostAnnotation    = "metal3.io/BareMetalHost"
	roleLabel         = "machine.openshift.io/cluster-api-machine-role"
)

// The kinds.
var (
	Machines = triage.Kind[Machine]{Resource: triage.Resource{Group: "machine.openshift.io", Version: "v1beta1", Kind: "Machine", Plural: "machines", Namespaced: true}}
	Hosts    = triage.Kind[Host]{Resource: triage.Resource{Group: "metal3.io", Version: "v1alpha1", Kind: "BareMetalHost", Plural: "baremetalhosts", Namespaced: true}}
)

// Reads lists what this package may read.
var Reads = []triage.Readable{Machines, Hosts}

// A Machine is read without its spec, which is the provider's own.
type Machine struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Phase, ErrorReason, ErrorMessage string
		LastUpdated                      metav1.Time
		NodeRef                          struct{ Name string }
		Addresses                        []struct{ Address string }
		Conditions                       []metav1.Condition
		ProviderStatus                   struct{ Conditions []metav1.Condition }
	} `json:"status"`
}

// Ref names the Machine with its group, since oc takes "machine" for Cluster API's where a cluster has both.
func (m *Machine) Ref() triage.Ref {
	return triage.Ref{Kind: Machines.Kind, Group: Machines.Group, Namespace: m.Namespace, Name: m.Name}
}

// ControlPlane reports a master's Machine.
func (m *Machine) ControlPlane() bool {
	return m.Labels[roleLabel] == "master" || m.Labels[roleLabel] == "control-plane"
}

// unmet returns a condition if it is False.
func (m *Machine) unmet(kind string) (metav1.Condition, bool) {
	i := slices.IndexFunc(m.Status.Conditions, func(k metav1.Condition) bool { return k.Type == kind && k.Status == metav1.ConditionFalse })
	if i < 0 {
		return metav1.Condition{}, false
	}
	return m.Status.Conditions[i], true
}

func (m *Machine) evidence(k metav1.Condition) triage.Evidence {
	return triage.Evidence{Object: m.Ref(), Field: "status.conditions[" + k.Type + "]", Value: k.Reason + ": " + k.Message, Since: k.LastTransitionTime.Time}
}

// host returns the Machine's BareMetalHost, or nil.
func (m *Machine) host(c *triage.Cluster) *Host {
	namespace, name, _ := strings.Cut(m.Annotations[hostAnnotation], "/")
	host, _ := Hosts.Get(c, namespace, name)
	return host
}

// A Host is a BareMetalHost, without the address and credentials of its management controller.
type Host struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct{ Online bool } `json:"spec"`
	Status            struct {
		OperationalStatus, ErrorType, ErrorMessage string
		PoweredOn                                  *bool
		Provisioning                               struct{ State string }
	} `json:"status"`
}

// Ref names the host.
func (h *Host) Ref() triage.Ref { return Hosts.Ref(h.Namespace, h.Name) }

// managed reports whether anything keeps the host's status true.
func (h *Host) managed() bool {
	return h.Status.Provisioning.State != "unmanaged" && h.Status.OperationalStatus != "detached"
}

func (h *Host) errorEvidence() triage.Evidence {
	return triage.Evidence{Object: h.Ref(), Field: "status.errorMessage", Value: h.Status.ErrorType + ": " + h.Status.ErrorMessage}
}

// chain leads from a host, if there is one, to its Machine.
func chain(m *Machine, h *Host) []triage.Link {
	links := []triage.Link{{Object: m.Ref(), Link: triage.Named}}
	if h != nil {
		return slices.Insert(links, 0, triage.Link{Object: h.Ref(), Link: triage.Named})
	}
	return links
}

// NamedBy reports whether a node names a Machine.
func NamedBy(node *corev1.Node) bool { return node.Annotations[machineAnnotation] != "" }
