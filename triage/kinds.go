package triage

import (
	"slices"

	apiserverv1 "github.com/openshift/api/apiserver/v1"
	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Resource says where the API keeps one kind of object.
type Resource struct {
	Group      string `json:"group"`
	Version    string `json:"version"`
	Kind       string `json:"kind"`
	Plural     string `json:"plural"`
	Namespaced bool   `json:"namespaced,omitempty"`
}

// Readable is what a playbook can declare that it reads: a [Kind] or a [Resource].
type Readable interface{ resource() Resource }

func (r Resource) resource() Resource { return r }

// Ref names one object of this kind. The namespace is empty for kinds that have none.
func (r Resource) Ref(namespace, name string) Ref {
	ref := Ref{Kind: r.Kind, Namespace: namespace, Name: name}
	if slices.Contains(ambiguousKinds, r.Kind) {
		ref.Group = r.Group
	}
	return ref
}

var ambiguousKinds = []string{"Authentication", "Config", "Console", "DNS", "Image", "Ingress", "Network"}

// A Kind is a Resource whose objects are read as T.
type Kind[T any] struct {
	Resource
	summary bool
}

const (
	configGroup    = "config.openshift.io"
	machineGroup   = "machineconfiguration.openshift.io"
	operatorGroup  = "operator.openshift.io"
	admissionGroup = "admissionregistration.k8s.io"
)

// The core, which every diagnosis reads first and every playbook may read.
var (
	ClusterVersions = global[configv1.ClusterVersion](configGroup, "v1", "ClusterVersion", "clusterversions")
	Operators       = global[configv1.ClusterOperator](configGroup, "v1", "ClusterOperator", "clusteroperators")
	Pools           = global[mcfgv1.MachineConfigPool](machineGroup, "v1", "MachineConfigPool", "machineconfigpools")
	// Nodes reads whole Node objects. [Cluster.Nodes] has a summary of each.
	Nodes = global[corev1.Node]("", "v1", "Node", "nodes")
	// MachineConfigNodes is read only while nodes update. Older clusters serve it as v1alpha1, or not at all.
	MachineConfigNodes = global[MachineConfigNode](machineGroup, "v1", "MachineConfigNode", "machineconfignodes")

	nodeSummaries = Kind[Node]{Resource: Nodes.Resource, summary: true}
	coreReads     = append([]Readable{ClusterVersions, Operators, Pools, Nodes, MachineConfigNodes}, partReads()...)
)

// What a playbook reads when it has a reason to.
var (
	MachineConfigs         = global[MachineConfig](machineGroup, "v1", "MachineConfig", "machineconfigs")
	MachineConfigSummaries = Kind[metav1.PartialObjectMetadata]{Resource: MachineConfigs.Resource, summary: true}

	Infrastructures          = global[configv1.Infrastructure](configGroup, "v1", "Infrastructure", "infrastructures")
	Proxies                  = global[configv1.Proxy](configGroup, "v1", "Proxy", "proxies")
	DigestMirrorSets         = global[MirrorSet](configGroup, "v1", "ImageDigestMirrorSet", "imagedigestmirrorsets")
	ContentSourceSets        = global[MirrorSet](operatorGroup, "v1alpha1", "ImageContentSourcePolicy", "imagecontentsourcepolicies")
	APIRequestCounts         = global[apiserverv1.APIRequestCount]("apiserver.openshift.io", "v1", "APIRequestCount", "apirequestcounts")
	APIRequestCountSummaries = Kind[metav1.PartialObjectMetadata]{Resource: APIRequestCounts.Resource, summary: true}

	Etcds                  = global[StaticPodOperator](operatorGroup, "v1", "Etcd", "etcds")
	KubeAPIServers         = global[StaticPodOperator](operatorGroup, "v1", "KubeAPIServer", "kubeapiservers")
	KubeControllerManagers = global[StaticPodOperator](operatorGroup, "v1", "KubeControllerManager", "kubecontrollermanagers")
	KubeSchedulers         = global[StaticPodOperator](operatorGroup, "v1", "KubeScheduler", "kubeschedulers")

	Pods               = namespaced[corev1.Pod]("", "v1", "Pod", "pods")
	Events             = namespaced[corev1.Event]("", "v1", "Event", "events")
	ConfigMaps         = namespaced[corev1.ConfigMap]("", "v1", "ConfigMap", "configmaps")
	ConfigMapSummaries = Kind[metav1.PartialObjectMetadata]{Resource: ConfigMaps.Resource, summary: true}
	Leases             = namespaced[coordinationv1.Lease]("coordination.k8s.io", "v1", "Lease", "leases")
	Deployments        = namespaced[appsv1.Deployment]("apps", "v1", "Deployment", "deployments")
	DaemonSets         = namespaced[appsv1.DaemonSet]("apps", "v1", "DaemonSet", "daemonsets")
	Budgets            = namespaced[policyv1.PodDisruptionBudget]("policy", "v1", "PodDisruptionBudget", "poddisruptionbudgets")
	EndpointSlices     = namespaced[discoveryv1.EndpointSlice]("discovery.k8s.io", "v1", "EndpointSlice", "endpointslices")

	SigningRequests    = global[certificatesv1.CertificateSigningRequest]("certificates.k8s.io", "v1", "CertificateSigningRequest", "certificatesigningrequests")
	ValidatingWebhooks = global[admissionv1.ValidatingWebhookConfiguration](admissionGroup, "v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations")
	MutatingWebhooks   = global[admissionv1.MutatingWebhookConfiguration](admissionGroup, "v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations")
	APIServices        = global[APIService]("apiregistration.k8s.io", "v1", "APIService", "apiservices")

	VirtualMachineInstances = namespaced[VirtualMachineInstance]("kubevirt.io", "v1", "VirtualMachineInstance", "virtualmachineinstances")

	// Logs is declared by a playbook that calls [Cluster.Logs].
	Logs = Resource{Version: "v1", Kind: "Pod", Plural: "pods/log", Namespaced: true}
)

var known []Resource

// Resources returns every kind of object that this package names.
func Resources() []Resource { return slices.Clone(known) }

func global[T any](group, version, kind, plural string) Kind[T] {
	return register[T](Resource{Group: group, Version: version, Kind: kind, Plural: plural})
}

func namespaced[T any](group, version, kind, plural string) Kind[T] {
	return register[T](Resource{Group: group, Version: version, Kind: kind, Plural: plural, Namespaced: true})
}

func register[T any](r Resource) Kind[T] {
	known = append(known, r)
	return Kind[T]{Resource: r}
}
