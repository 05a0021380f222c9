package dump

import (
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
)

// readForStatus holds, by API group, the kinds that a diagnosis reads for their status. Their settings may hold
// credentials that no pattern would know, such as a Route's key or the registry's httpSecret.
var readForStatus = map[string][]string{
	"":                                    {"Namespace", "PersistentVolume", "PersistentVolumeClaim", "ResourceQuota", "Service"},
	"admissionregistration.k8s.io":        {"ValidatingAdmissionPolicy"},
	"apps":                                {"StatefulSet"},
	"apps.openshift.io":                   {"DeploymentConfig"},
	"batch":                               {"Job"},
	"cloudcredential.openshift.io":        {"CredentialsRequest"},
	"cluster.x-k8s.io":                    {"Machine"},
	"config.openshift.io":                 {"APIServer", "Authentication", "DNS", "FeatureGate", "Image", "Ingress", "Network", "OAuth", "Scheduler"},
	"hypershift.openshift.io":             {"HostedCluster", "NodePool"},
	"imageregistry.operator.openshift.io": {"Config", "ImagePruner"},
	"ingress.operator.openshift.io":       {"DNSRecord"},
	"machine.openshift.io":                {"ControlPlaneMachineSet", "Machine"},
	"machineconfiguration.openshift.io":   {"ContainerRuntimeConfig", "KubeletConfig", "MachineOSBuild", "MachineOSConfig"},
	"metal3.io":                           {"BareMetalHost", "Provisioning"},
	"monitoring.coreos.com":               {"Alertmanager", "Prometheus"},
	"olm.operatorframework.io":            {"ClusterExtension"},
	"operator.openshift.io": {
		"Authentication", "CloudCredential", "ClusterCSIDriver", "Console", "DNS", "Etcd", "IngressController", "KubeAPIServer", "KubeControllerManager",
		"KubeScheduler", "MachineConfiguration", "Network", "OpenShiftAPIServer", "OpenShiftControllerManager", "Storage",
	},
	"operators.coreos.com":          {"CatalogSource", "ClusterServiceVersion", "Subscription"},
	"performance.openshift.io":      {"PerformanceProfile"},
	"route.openshift.io":            {"Route"},
	"samples.operator.openshift.io": {"Config"},
	"storage.k8s.io":                {"StorageClass", "VolumeAttachment"},
	"tuned.openshift.io":            {"Tuned"},
}

var (
	// plainSettings hold only names, choices and amounts.
	plainSettings = []string{
		"clusterName", "hard", "limits", "machineConfigPoolSelector", "managementState", "name", "namespace", "nodeSelector", "provisioner", "requests",
		"secretRef", "selector", "storageClassName", "type", "accessModes", "nodeAffinity", "nodeName", "persistentVolumeName", "volumeBindingMode", "volumeName",
	}
	// freeForm settings have no schema, so a key's name within them promises nothing.
	freeForm = []string{"kubeletConfig", "observedConfig", "options", "parameters", "providerSpec", "unsupportedConfigOverrides", "volumeAttributes"}
	// plainAnnotations are the prefixes of those that say who owns an object, what a Machine runs on, what an add-on allows, or how a volume is provided.
	plainAnnotations = []string{"argocd.argoproj.io/tracking-id", "machine.openshift.io/instance-state", "metal3.io/BareMetalHost", triage.MachineConfigAnnotation + "current-machine-os-build", "hypershift.openshift.io/nodePool", "operatorframework.io/properties", "pv.kubernetes.io/", "storageclass.kubernetes.io/", "volume.beta.kubernetes.io/", "volume.kubernetes.io/"}
)

// maskSettings leaves, of a kind that is read for its status, which settings are set and the values of the plain ones.
func maskSettings(r triage.Resource, object map[string]any) {
	if !slices.Contains(readForStatus[r.Group], r.Kind) {
		return
	}
	for key, value := range object {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, key) {
			object[key] = maskSetting(key, value)
		}
	}
	// A VolumeAttachment's driver may keep a login in its status.
	if status, _ := object["status"].(map[string]any); status["attachmentMetadata"] != nil {
		status["attachmentMetadata"] = maskText("", status["attachmentMetadata"])
	}
	metadata, _ := object["metadata"].(map[string]any)
	eachChild("", metadata["annotations"], func(key string, value any) any {
		if slices.ContainsFunc(plainAnnotations, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			return value
		}
		return maskText(key, value)
	})
}

func maskSetting(key string, value any) any {
	_, isText := value.(string)
	switch {
	case slices.Contains(plainSettings, key):
		return value
	case isText || slices.Contains(freeForm, key):
		return maskText(key, value)
	}
	return eachChild(key, value, maskSetting)
}

// maskText hides every string in a value. An empty one stays, since it means "not set".
func maskText(key string, value any) any {
	if text, _ := value.(string); text != "" {
		return masked
	}
	return eachChild(key, value, maskText)
}
