package scenario

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// A Scenario is a cluster in which one playbook fires.
type Scenario struct {
	Name string
	// Playbook and Subject are those of the finding: the first root, or one folded beneath it.
	Playbook string
	Subject  triage.Ref
	Verdict  triage.Verdict
	Build    func(now time.Time) *Cluster
}

const long = 2 * time.Hour

// All returns a scenario for each playbook that is not among [Replays]. Each needs a deep pass at its own Now.
func All() []Scenario {
	node := func(name string) triage.Ref { return triage.Nodes.Ref("", name) }
	operator := func(name string) triage.Ref { return triage.Operators.Ref("", name) }
	stuck := func(playbook string, subject triage.Ref, build func(time.Time) *Cluster) Scenario {
		return Scenario{Name: playbook, Playbook: playbook, Subject: subject, Verdict: triage.Stuck, Build: build}
	}
	from := func(change func(*Cluster) *Cluster) func(time.Time) *Cluster {
		return func(now time.Time) *Cluster { return change(Healthy(now)) }
	}
	failing := func(reason string) func(time.Time) *Cluster {
		return from(func(c *Cluster) *Cluster {
			return c.Rendered("worker", long).Told("worker-0").Failing("worker-0", reason, long)
		})
	}
	waitingOn := func(name string, change func(*Cluster) *Cluster) func(time.Time) *Cluster {
		return from(func(c *Cluster) *Cluster { return change(c.Updating(NextPatch, 3*time.Hour).WaitingOn(name)) })
	}
	return slices.Concat([]Scenario{
		stuck("paused-pool", triage.Pools.Ref("", "master"), PausedMaster),
		stuck("node-down", node("master-2"), DeadMaster),
		stuck("leader-lock", triage.ConfigMaps.Ref("openshift-marketplace", "marketplace-operator-lock"), StuckLock),
		stuck("missing-config", node("worker-1"), MissingConfig),
		stuck("etcd-status-rejection", triage.Etcds.Ref("", "cluster"), EtcdDeadlock),
		stuck("node-stalled", node("master-0"), NeverAccepted),
		stuck("update-harm", triage.DaemonSets.Ref("security", "agent"), func(now time.Time) *Cluster {
			return HarmedWorkers(now).Updated(time.Minute, "worker-2").Agent(7*time.Minute, Workers...)
		}),
		addOnScenario(),

		stuck("version-operator-down", triage.Deployments.Ref("openshift-cluster-version", "cluster-version-operator"), from(func(c *Cluster) *Cluster {
			return c.Requested(NextPatch, long).Remove(triage.Pods.Resource, "", "").Deployment("openshift-cluster-version", "cluster-version-operator")
		})),
		stuck("release-not-accepted", triage.VersionRef, from(func(c *Cluster) *Cluster {
			return c.Mirrored("registry.example.com/ocp/release", "mirror.example.com/release").Refused(NextPatch, "RetrievePayload", fmt.Sprintf(
				"Retrieving payload failed version=%q image=%q failure=The update cannot be verified: unable to verify %s against keyrings: verifier-public-key-redhat",
				NextPatch, release(NextPatch).Image, Digest(NextPatch)), long)
		})),
		stuck("no-update-path", triage.VersionRef, from(func(c *Cluster) *Cluster {
			return c.Refused("4.18.3", "PreconditionChecks", `Precondition "ClusterVersionRollback" failed because of "LowDesiredVersion": 4.18.3 is less than the current target `+Release, long)
		})),
		stuck("unmanaged", triage.VersionRef, from(func(c *Cluster) *Cluster {
			return c.Overriding("Deployment", "openshift-network-operator", "network-operator").RefusedByGate(NextPatch, long)
		})),
		stuck("admin-ack", triage.ConfigMaps.Ref("openshift-config", "admin-acks"), from(func(c *Cluster) *Cluster {
			return c.AdminGate("ack-4.19-admissionregistration-v1beta1-api-removals-in-4.20", "The next release removes an API. Check that nothing uses it.").RefusedByGate(NextMinor, long)
		})),
		stuck("max-openshift-version", triage.Ref{Kind: "ClusterServiceVersion", Namespace: "backup", Name: "backup-operator.v1.2.0"}, from(func(c *Cluster) *Cluster {
			return c.NotUpgradeable("operator-lifecycle-manager", "IncompatibleOperatorsInstalled",
				"ClusterServiceVersions blocking cluster upgrade: backup/backup-operator.v1.2.0 is incompatible with OpenShift minor versions greater than 4.19").RefusedByGate(NextMinor, long)
		})),
		stuck("cloud-credential", triage.Ref{Kind: "CloudCredential", Name: "cluster"}, from(func(c *Cluster) *Cluster {
			return c.NotUpgradeable("cloud-credential", "MissingUpgradeableAnnotation",
				"Upgradeable annotation cloudcredential.openshift.io/upgradeable-to on cloudcredential.operator.openshift.io/cluster object needs updating before upgrade.").RefusedByGate(NextMinor, long)
		})),
		stuck("not-upgradeable", operator("storage"), from(func(c *Cluster) *Cluster {
			return c.NotUpgradeable("storage", "VSphereProblemDetector_OlderVersionDetected", "found older vcenter version").RefusedByGate(NextMinor, long)
		})),

		stuck("render-failed", triage.Pools.Ref("", "worker"), from(func(c *Cluster) *Cluster {
			return c.AddMachineConfig("99-worker-chrony", "worker", "3.9.0").PoolSays("worker", "RenderDegraded", "True",
				"Failed to render configuration for pool worker: parsing Ignition config failed: unknown version. Supported spec versions: 2.2, 3.0, 3.1, 3.2, 3.3, 3.4, 3.5", long)
		})),
		stuck("kubelet-certificate", triage.SigningRequests.Ref("", "csr-7k2xq"), from(func(c *Cluster) *Cluster {
			return c.Rendered("worker", long).Down("worker-2", long).BootstrapRequest("csr-7k2xq", "worker-2", time.Hour)
		})),
		stuck("disk-pressure", node("worker-1"), from(func(c *Cluster) *Cluster {
			return c.Rendered("worker", long).NodeSays("worker-1", corev1.NodeDiskPressure, "True", "KubeletHasDiskPressure", "kubelet has disk pressure", long)
		})),
		stuck("unreconcilable", node("worker-0"), failing("can't reconcile config rendered-worker-a with rendered-worker-b: ignition disks section contains changes: unreconcilable")),
		stuck("on-disk-drift", node("worker-0"), failing(`unexpected on-disk state validating against rendered-worker-a: content mismatch for file "/etc/chrony.conf"`)),
		stuck("os-update-failed", node("worker-0"), failing("failed to update OS to registry.example.com/ocp/content@"+Digest("os")+": error running rpm-ostree rebase: reading manifest: unauthorized: authentication required")),
		stuck("node-degraded", node("worker-0"), failing("error enabling units: Unit file backup.service does not exist")),
		stuck("drain-blocked", triage.Budgets.Ref("shop", "checkout"), BlockedDrain),
		stuck("cordoned-node", node("worker-2"), from(func(c *Cluster) *Cluster {
			return c.Rendered("worker", long).Cordoned("worker-2", "oc", 26*time.Hour)
		})),
		stuck("two-pools", node("infra-0"), from(func(c *Cluster) *Cluster {
			return c.AddPool("infra").AddPool("gpu").AddNode("infra-0", "worker", "infra", "gpu")
		})),

		stuck("write-rejected", triage.Ref{Kind: "ControllerConfig", Name: "machine-config-controller"}, waitingOn("machine-config", func(c *Cluster) *Cluster {
			return c.Unavailable("machine-config", "MachineConfigControllerFailed",
				`ControllerConfig.machineconfiguration.openshift.io "machine-config-controller" is invalid: [status.controllerCertificates[0].notAfter: Required value]`, long)
		})),
		stuck("webhook", triage.ValidatingWebhooks.Ref("", "policy-guard"), waitingOn("monitoring", func(c *Cluster) *Cluster {
			return c.Webhook("policy-guard", "validate.policy.example.com", "policy", "guard").Degraded("monitoring", "UpdatingPrometheusFailed",
				`updating StatefulSet failed: Internal error occurred: failed calling webhook "validate.policy.example.com": no endpoints available for service "guard"`, long)
		})),
		stuck("request-denied", triage.Ref{Kind: "ResourceQuota", Namespace: "openshift-console", Name: "team-default"}, waitingOn("console", func(c *Cluster) *Cluster {
			return c.PodsRefused("openshift-console", "console", `pods "console-7c9d8b6f54-x2x7z" is forbidden: exceeded quota: team-default, requested: pods=1, used: pods=2, limited: pods=2`, long)
		})),
		stuck("operator-config", triage.ConfigMaps.Ref("openshift-monitoring", "cluster-monitoring-config"), waitingOn("monitoring", func(c *Cluster) *Cluster {
			c.AddYAML(triage.ConfigMaps.Resource, `
metadata:
  namespace: openshift-monitoring
  name: cluster-monitoring-config
  annotations: {argocd.argoproj.io/tracking-id: "platform:/ConfigMap:openshift-monitoring/cluster-monitoring-config"}
data: {config.yaml: "grafana: {}"}`)
			config := c.find(triage.ConfigMaps.Resource, "openshift-monitoring", "cluster-monitoring-config")
			config.Owned = []Ownership{{Manager: "argocd-controller", Path: []string{"data", "config.yaml"}, At: c.Ago(long + 4*time.Minute).Time}}
			return c.Degraded("monitoring", "InvalidConfiguration", `failed to parse data at key "config.yaml": error unmarshaling JSON: while decoding JSON: json: unknown field "grafana"`, long)
		})),
		stuck("failing-object", credentialsRequests.Ref("openshift-cloud-credential-operator", "efs-driver"), waitingOn("cloud-credential", func(c *Cluster) *Cluster {
			return c.Degraded("cloud-credential", "CredentialsFailing", "1 of 7 credentials requests are failing to sync.", long).AddYAML(credentialsRequests, `
metadata: {namespace: openshift-cloud-credential-operator, name: efs-driver}
spec: {secretRef: {namespace: openshift-cluster-csi-drivers, name: efs-cloud-credentials}}
status: {conditions: [{type: CredentialsProvisionFailure, status: "True", lastTransitionTime: %q, message: "failed to grant creds: AccessDenied: iam:CreateUser is not allowed"}]}`, c.stamp(long))
		})),
		stuck("outside-service", operator("storage"), waitingOn("storage", func(c *Cluster) *Cluster {
			return c.Degraded("storage", "ConfigSync_SyncError", `ConfigSyncDegraded: Get "https://cloud.example.com:13000/": dial tcp: lookup cloud.example.com on 192.0.2.2:53: no such host`, long)
		})),
		stuck("static-pod", triage.Pods.Ref("openshift-kube-scheduler", "openshift-kube-scheduler-master-1"), waitingOn("kube-scheduler", func(c *Cluster) *Cluster {
			return c.StaticPod("openshift-kube-scheduler", "openshift-kube-scheduler", "master-1", 8, Crashing("F0101 server.go:1] invalid configuration", long))
		})),
		stuck("installer", triage.Pods.Ref("openshift-kube-apiserver", "installer-8-master-1"), waitingOn("kube-apiserver", func(c *Cluster) *Cluster {
			return c.Revisions(triage.KubeAPIServers, 8, "currentRevision: 8",
				`currentRevision: 7, targetRevision: 8, lastFailedRevision: 8, lastFailedRevisionErrors: ["installer: failed to copy: timed out waiting for the condition"]`, "currentRevision: 7").
				Degraded("kube-apiserver", "NodeInstaller_InstallerPodFailed", "NodeInstallerDegraded: 1 nodes are failing on revision 8:", long)
		})),
		stuck("etcd-member", triage.Pods.Ref("openshift-etcd", "etcd-master-1"), waitingOn("etcd", func(c *Cluster) *Cluster {
			return c.Degraded("etcd", "EtcdMembers_UnhealthyMembers", "EtcdMembersDegraded: 2 of 3 members are available, master-1 is unhealthy", long)
		})),
		stuck("etcd-slow-disk", operator("etcd"), waitingOn("etcd", func(c *Cluster) *Cluster {
			return c.Degraded("etcd", "FSyncController_Error", "FSyncControllerDegraded: etcd disk metrics exceeded known thresholds: fsync duration value: 4.100000", long)
		})),
		stuck("operator-pod", triage.Deployments.Ref("openshift-ingress", "router-default"), waitingOn("ingress", func(c *Cluster) *Cluster {
			return c.RouterUnschedulable(long)
		})),
		stuck("operator-dependency", operator("ingress"), waitingOn("ingress", func(c *Cluster) *Cluster {
			return c.Unavailable("ingress", "IngressUnavailable", "The load balancer is pending", long).
				Unavailable("console", "RouteHealth_FailedGet", "RouteHealthAvailable: failed to GET route (https://console.apps.example.com): i/o timeout", long)
		})),
		stuck("api-service", triage.APIServices.Ref("", "v1beta1.custom.metrics.example.com"), waitingOn("monitoring", func(c *Cluster) *Cluster {
			return c.APIServiceDown("custom.metrics.example.com", "scaler", "adapter", long).Degraded("monitoring", "DiscoveryFailed",
				"unable to retrieve the complete list of server APIs: custom.metrics.example.com/v1beta1: stale GroupVersion discovery", long)
		})),
		stuck("expired-certificate", triage.Ref{Kind: "IngressController", Namespace: "openshift-ingress-operator", Name: "default"}, waitingOn("authentication", func(c *Cluster) *Cluster {
			return c.Degraded("authentication", "OAuthServerRouteEndpointAccessibleController_SyncError",
				`Get "https://oauth-openshift.apps.example.com/healthz": tls: failed to verify certificate: x509: certificate has expired or is not yet valid`, long)
		})),
		stuck("stalled", operator("insights"), waitingOn("insights", func(c *Cluster) *Cluster { return c })),

		{
			Name: "nodes-updating", Playbook: "nodes-updating", Subject: node("worker-0"), Verdict: triage.Progressing,
			Build: from(func(c *Cluster) *Cluster {
				return c.Rendered("worker", 5*time.Minute).Draining("worker-0", 4*time.Minute)
			}),
		},
		{
			Name: "removed-api", Playbook: "removed-api", Subject: triage.APIRequestCounts.Ref("", "validatingadmissionpolicies.v1beta1.admissionregistration.k8s.io"), Verdict: triage.Healthy,
			Build: from(func(c *Cluster) *Cluster {
				return c.Calling("validatingadmissionpolicies.v1beta1.admissionregistration.k8s.io", "1.33", "system:serviceaccount:policy:guard")
			}),
		},
	}, layerScenarios(), machineScenarios(), hostedScenarios())
}

// BlockedDrain is a worker whose drain a budget over a lone replica holds.
func BlockedDrain(now time.Time) *Cluster {
	return Healthy(now).Rendered("worker", long).Draining("worker-0", 90*time.Minute).
		Deployment("shop", "checkout", On("worker-0")).Budget("shop", "checkout", "checkout", 1)
}

// RouterUnschedulable takes ingress down: its pods ask for a node label that no node has.
func (c *Cluster) RouterUnschedulable(ago time.Duration) *Cluster {
	pending := Unschedulable("0/6 nodes are available: 6 node(s) didn't match Pod's node affinity/selector. preemption: 0/6 nodes are available.", ago)
	return c.Deployment("openshift-ingress", "router-default", pending, pending).
		Unavailable("ingress", "IngressUnavailable", `The "default" ingress controller reports Available=False: DeploymentAvailable=False`, ago)
}

// PodsRefused has the API server refuse to create a Deployment's pods.
func (c *Cluster) PodsRefused(namespace, name, message string, ago time.Duration) *Cluster {
	deployment := Get[appsv1.Deployment](c.Deployment(namespace, name), triage.Deployments.Resource, namespace, name)
	deployment.Spec.Replicas = new(int32(1))
	deployment.Status.Conditions = []appsv1.DeploymentCondition{{
		Type: appsv1.DeploymentReplicaFailure, Status: corev1.ConditionTrue, Reason: "FailedCreate", Message: message, LastTransitionTime: c.Ago(ago),
	}}
	return c
}

var credentialsRequests = triage.Resource{Group: "cloudcredential.openshift.io", Version: "v1", Kind: "CredentialsRequest", Plural: "credentialsrequests", Namespaced: true}
