package scenario

import (
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// Offered puts the cluster in a channel whose graph it has read, and which recommends these releases.
func (c *Cluster) Offered(channel string, versions ...string) *Cluster {
	v := c.Version()
	v.Spec.Channel, v.Status.AvailableUpdates = channel, nil
	for _, version := range versions {
		v.Status.AvailableUpdates = append(v.Status.AvailableUpdates, release(version))
	}
	return c.VersionSays("RetrievedUpdates", "True", "", "", installed)
}

// NoGraph leaves the cluster without an update graph, for a reason such as RemoteFailed or NoChannel.
func (c *Cluster) NoGraph(reason, message string) *Cluster {
	v := c.Version()
	v.Status.AvailableUpdates, v.Status.ConditionalUpdates = nil, nil
	if reason == "NoChannel" {
		v.Spec.Channel = ""
	}
	return c.VersionSays("RetrievedUpdates", "False", reason, message, installed)
}

// Risky offers a release that is not recommended, since the first of its risks applies and the others do not.
// Each is given as "Name: message".
func (c *Cluster) Risky(version string, risks ...string) *Cluster {
	update := configv1.ConditionalUpdate{Release: release(version)}
	for _, risk := range risks {
		name, message, _ := strings.Cut(risk, ": ")
		update.Risks = append(update.Risks, configv1.ConditionalUpdateRisk{
			Name: name, Message: message, URL: "https://issues.example.com/" + name, MatchingRules: []configv1.ClusterCondition{{Type: "Always"}},
		})
	}
	first := update.Risks[0]
	update.Conditions = []metav1.Condition{{
		Type: "Recommended", Status: metav1.ConditionFalse, Reason: first.Name, Message: first.Message + " " + first.URL, LastTransitionTime: c.Ago(installed),
	}}
	c.Version().Status.ConditionalUpdates = append(c.Version().Status.ConditionalUpdates, update)
	return c
}

// Capped adds a running add-on operator that allows a minor release of OpenShift at most.
func (c *Cluster) Capped(namespace, name, most string) *Cluster {
	return c.AddYAML(triage.Resource{Group: "operators.coreos.com", Version: "v1alpha1", Kind: "ClusterServiceVersion", Plural: "clusterserviceversions", Namespaced: true}, `
metadata:
  namespace: %s
  name: %s
  annotations: {operatorframework.io/properties: '{"properties":[{"type":"olm.maxOpenShiftVersion","value":%s}]}'}
spec: {}
status: {phase: Succeeded}`, namespace, name, most)
}

// HealthCheck adds a MachineHealthCheck that replaces a node with some condition. Its further metadata is YAML.
func (c *Cluster) HealthCheck(name, condition, metadata string) *Cluster {
	return c.AddYAML(triage.Resource{Group: "machine.openshift.io", Version: "v1beta1", Kind: "MachineHealthCheck", Plural: "machinehealthchecks", Namespaced: true}, `
metadata: {namespace: openshift-machine-api, name: %s, %s}
spec: {selector: {}, unhealthyConditions: [{type: %s, status: Unknown, timeout: 300s}]}`, name, metadata, condition)
}

// Unready is at rest and raises no alarm, but its update to NextMinor carries a risk, and a drain of it would stick.
func Unready(now time.Time) *Cluster {
	pinned := On("worker-1", func(_ *Cluster, pod *corev1.Pod) {
		pod.Spec.NodeSelector = map[string]string{corev1.LabelHostname: "worker-1"}
	})
	c := Healthy(now).Offered("stable-4.20", NextPatch, "4.20.1").
		Risky(NextMinor, "LocalnetRoutes: Pods on a localnet network lose their routes after the reboot.").
		HealthCheck("workers", "Ready", "").Calling("widgets.v1beta1.example.com", "1.40", "system:admin").
		Deployment("shop", "checkout", pinned, pinned).Budget("shop", "checkout", "checkout", 1)
	budget := Get[policyv1.PodDisruptionBudget](c, triage.Budgets.Resource, "shop", "checkout")
	budget.Labels = map[string]string{"argocd.argoproj.io/instance": "shop"}
	return c
}
