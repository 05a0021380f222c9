package playbooks

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/triage"
)

// falseForAnHour returns a condition as YAML.
func falseForAnHour(kind, message string) string {
	return fmt.Sprintf(`{type: %s, status: "False", message: %q, lastTransitionTime: %q}`, kind, message, now.Add(-hour).Format(time.RFC3339))
}

func TestFailingObject(t *testing.T) {
	const claim = "blocker failing-object PersistentVolumeClaim/openshift-image-registry/images"
	waitsForClaim := func(message string) *scenario.Cluster {
		return waitingOn("image-registry").Deployment("openshift-image-registry", "image-registry", func(c *scenario.Cluster, pod *corev1.Pod) {
			scenario.Unschedulable(message, hour)(c, pod)
			pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "images"}}}}
		})
	}
	pending := func(c *scenario.Cluster) *scenario.Cluster {
		return c.AddYAML(kinds.Claim, "{metadata: {namespace: openshift-image-registry, name: images}, status: {phase: Pending}}")
	}
	kubeletConfig := func(last string) *scenario.Cluster {
		return waitingOn("machine-config").AddYAML(kinds.KubeletConfig, "{metadata: {name: max-pods}, status: {conditions: [%s, %s]}}",
			falseForAnHour("Failure", "old"), falseForAnHour(last, "Error: KubeletConfiguration: clusterDNS is not allowed to be set"))
	}
	shard := func(c *scenario.Cluster) *scenario.Cluster {
		return c.AddYAML(kinds.IngressController, "{metadata: {namespace: openshift-ingress-operator, name: shard}, status: {conditions: [%s]}}", falseForAnHour("Available", "LoadBalancerReady=False")).
			AddYAML(kinds.Service, "{metadata: {namespace: openshift-ingress, name: router-shard}, spec: {type: LoadBalancer}}").
			AddYAML(triage.Events.Resource, `{metadata: {namespace: openshift-ingress, name: e}, type: Warning, reason: SyncLoadBalancerFailed, involvedObject: {kind: Service, name: router-shard},
message: "failed to ensure load balancer: TooManyLoadBalancers: Exceeded quota of account"}`)
	}
	run(t,
		kase{"a CredentialsRequest", named("failing-object"), one(triage.Stuck, "blocker failing-object CredentialsRequest/openshift-cloud-credential-operator/efs-driver", "iam:CreateUser", "permission")},
		kase{"a claim that is being deleted", waitsForClaim(`persistentvolumeclaim "images" is being deleted`).AddYAML(kinds.Claim,
			"{metadata: {namespace: openshift-image-registry, name: images, deletionTimestamp: %q, finalizers: [kubernetes.io/pvc-protection]}}", now.Add(-day).Format(time.RFC3339)),
			one(triage.Stuck, claim, "being deleted").without("selector")},
		kase{"a claim that gets no volume", pending(waitsForClaim("0/6 nodes are available: pod has unbound immediate PersistentVolumeClaims.")), one(triage.Stuck, claim, "no volume", "storage class")},
		kase{"a claim that only waits for its pod", pending(waitsForClaim("0/6 nodes are available: 6 Insufficient cpu.")), one(triage.Stuck, "blocker operator-pod Node/master-0", "too little cpu")},
		kase{"a KubeletConfig, with nothing Degraded", kubeletConfig("Failure"), one(triage.Stuck, "blocker failing-object KubeletConfig/max-pods", "clusterDNS", "no new config")},
		kase{"a KubeletConfig that failed once", kubeletConfig("Success"), one(triage.Stuck, "blocker stalled ClusterOperator/machine-config")},
		kase{"a second IngressController, with nothing Degraded", shard(waitingOn("ingress")), one(triage.Stuck, "blocker failing-object Service/openshift-ingress/router-shard", "TooManyLoadBalancers", "quota")},
		kase{"a route that no router takes", healthy().Degraded("marketplace", "Failed", "no admitted ingress for route web in namespace openshift-marketplace", hour).
			AddYAML(kinds.Route, "{metadata: {namespace: openshift-marketplace, name: web}}"), one(triage.Degraded, "blocker failing-object Route/openshift-marketplace/web", "no router", "routeSelector")},
		kase{"a second IngressController, at rest", shard(healthy()), quiet(triage.Healthy)},
	)
}
