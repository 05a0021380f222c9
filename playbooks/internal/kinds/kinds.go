// Package kinds is the fixed list of what the walk may read. The roles are generated from it, and it has no Secret.
package kinds

import (
	"slices"
	"strings"
	"sync"

	"github.com/upgradebot/upgradebot/triage"
)

const (
	config   = "config.openshift.io"
	operator = "operator.openshift.io"
	machine  = "machineconfiguration.openshift.io"
	registry = "imageregistry.operator.openshift.io"
)

// The cluster's settings, each named "cluster".
var (
	APIServer      = global(config, "APIServer", "apiservers")
	Authentication = global(config, "Authentication", "authentications")
	DNS            = global(config, "DNS", "dnses")
	FeatureGate    = global(config, "FeatureGate", "featuregates")
	Image          = global(config, "Image", "images")
	Infrastructure = add(triage.Infrastructures.Resource)
	Ingress        = global(config, "Ingress", "ingresses")
	Network        = global(config, "Network", "networks")
	OAuth          = global(config, "OAuth", "oauths")
	Proxy          = add(triage.Proxies.Resource)
	Scheduler      = global(config, "Scheduler", "schedulers")
)

// The operators' settings.
var (
	CloudCredential      = global(operator, "CloudCredential", "cloudcredentials")
	ClusterCSIDriver     = global(operator, "ClusterCSIDriver", "clustercsidrivers")
	ConsoleOperator      = global(operator, "Console", "consoles")
	DNSOperator          = global(operator, "DNS", "dnses")
	NetworkOperator      = global(operator, "Network", "networks")
	MachineConfiguration = global(operator, "MachineConfiguration", "machineconfigurations")
	IngressController    = namespaced(operator, "IngressController", "ingresscontrollers")
	RegistryConfig       = global(registry, "Config", "configs")
	ImagePruner          = global(registry, "ImagePruner", "imagepruners")
	SamplesConfig        = global("samples.operator.openshift.io", "Config", "configs")
	Provisioning         = add(triage.Resource{Group: "metal3.io", Version: "v1alpha1", Kind: "Provisioning", Plural: "provisionings"})

	KubeletConfig          = global(machine, "KubeletConfig", "kubeletconfigs")
	ContainerRuntimeConfig = global(machine, "ContainerRuntimeConfig", "containerruntimeconfigs")
	Tuned                  = namespaced("tuned.openshift.io", "Tuned", "tuneds")
	PerformanceProfile     = add(triage.Resource{Group: "performance.openshift.io", Version: "v2", Kind: "PerformanceProfile", Plural: "performanceprofiles"})
	ControlPlaneMachineSet = namespaced("machine.openshift.io", "ControlPlaneMachineSet", "controlplanemachinesets")
)

// What operators run, and what that needs.
var (
	Pod                = add(triage.Pods.Resource)
	Deployment         = add(triage.Deployments.Resource)
	DaemonSet          = add(triage.DaemonSets.Resource)
	StatefulSet        = namespaced("apps", "StatefulSet", "statefulsets")
	DeploymentConfig   = namespaced("apps.openshift.io", "DeploymentConfig", "deploymentconfigs")
	Job                = namespaced("batch", "Job", "jobs")
	ConfigMap          = add(triage.ConfigMaps.Resource)
	Service            = namespaced("", "Service", "services")
	Claim              = namespaced("", "PersistentVolumeClaim", "persistentvolumeclaims")
	StorageClass       = global("storage.k8s.io", "StorageClass", "storageclasses")
	Namespace          = global("", "Namespace", "namespaces")
	ResourceQuota      = namespaced("", "ResourceQuota", "resourcequotas")
	AdmissionPolicy    = global("admissionregistration.k8s.io", "ValidatingAdmissionPolicy", "validatingadmissionpolicies")
	Route              = namespaced("route.openshift.io", "Route", "routes")
	DNSRecord          = namespaced("ingress.operator.openshift.io", "DNSRecord", "dnsrecords")
	CredentialsRequest = namespaced("cloudcredential.openshift.io", "CredentialsRequest", "credentialsrequests")
	Prometheus         = namespaced("monitoring.coreos.com", "Prometheus", "prometheuses")
	Alertmanager       = namespaced("monitoring.coreos.com", "Alertmanager", "alertmanagers")
)

// What a finding may name, and nothing reads.
var (
	Secret = triage.Resource{Version: "v1", Kind: "Secret", Plural: "secrets", Namespaced: true}
	// ControllerConfig holds the pull secret.
	ControllerConfig = triage.Resource{Group: machine, Version: "v1", Kind: "ControllerConfig", Plural: "controllerconfigs"}
	ServiceAccount   = triage.Resource{Version: "v1", Kind: "ServiceAccount", Plural: "serviceaccounts", Namespaced: true}
	CRD              = triage.CRDs
	CSIDriver        = triage.Resource{Group: "storage.k8s.io", Version: "v1", Kind: "CSIDriver", Plural: "csidrivers"}
)

var readable []triage.Resource

func add(r triage.Resource) triage.Resource {
	readable = append(readable, r)
	return r
}

func global(group, kind, plural string) triage.Resource {
	return add(triage.Resource{Group: group, Version: "v1", Kind: kind, Plural: plural})
}

func namespaced(group, kind, plural string) triage.Resource {
	return add(triage.Resource{Group: group, Version: "v1", Kind: kind, Plural: plural, Namespaced: true})
}

// Reads lists every kind that may be read.
func Reads() (reads []triage.Readable) {
	for _, r := range readable {
		reads = append(reads, r)
	}
	return reads
}

// Of returns the readable kind of an object.
func Of(ref triage.Ref) (triage.Resource, bool) {
	return find(readable, func(r triage.Resource) bool { return r.Ref(ref.Namespace, ref.Name) == ref })
}

// Listed returns the readable kind of an entry in relatedObjects.
func Listed(group, plural string) (triage.Resource, bool) {
	return find(readable, func(r triage.Resource) bool { return r.Group == group && r.Plural == plural })
}

// Called returns the kind that a message means by a word such as "configmap" or "routes.route.openshift.io".
// A kind whose name is in several groups needs its group.
func Called(word string) (triage.Resource, bool) {
	name, group, _ := strings.Cut(word, ".")
	return find(nameable(), func(r triage.Resource) bool {
		return (strings.EqualFold(name, r.Kind) || strings.EqualFold(name, r.Plural)) && (group == r.Group || group == "" && r.Ref("", "").Group == "")
	})
}

// nameable is made at its first use, when readable is whole.
var nameable = sync.OnceValue(func() []triage.Resource {
	return append(slices.Clip(readable), Secret, ServiceAccount, CRD, ControllerConfig)
})

func find(resources []triage.Resource, wanted func(triage.Resource) bool) (triage.Resource, bool) {
	if i := slices.IndexFunc(resources, wanted); i >= 0 {
		return resources[i], true
	}
	return triage.Resource{}, false
}
