package playbooks

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// verdictOnly is for cases where any notes will do.
func verdictOnly(t *testing.T, name string, c *scenario.Cluster, verdict triage.Verdict) {
	t.Run(name, func(t *testing.T) {
		if d := diagnose(t, c.Source(), triage.Options{Deep: true}); d.Verdict != verdict {
			t.Errorf("got %s, want %s: %q", d.Verdict, verdict, lists.Map(append(d.Findings, d.Unexplained...), func(f triage.Finding) string { return string(f.Severity) + " " + f.Summary }))
		}
	})
}

func controllerLog(c *scenario.Cluster, line string) *scenario.Cluster {
	return c.Deployment("openshift-machine-config-operator", "machine-config-controller", scenario.On("master-0", scenario.Printing(line)))
}

func TestStuckClustersThatLookBusy(t *testing.T) {
	pending := scenario.Unschedulable("0/6 nodes are available: 1 node(s) were unschedulable, 5 node(s) didn't match Pod's node affinity/selector.", 5*hour)
	verdictOnly(t, "routers that fit on no node for hours, while an unrelated worker drains",
		healthy().Rendered("worker", 5*minute).Draining("worker-0", 3*minute).Deployment("openshift-ingress", "router-default", pending, pending).
			Unavailable("ingress", "IngressUnavailable", `The "default" ingress controller reports Available=False: DeploymentAvailable=False`, 5*hour), triage.Stuck)
	verdictOnly(t, "a master in a reboot loop, drained five hours ago and last down four minutes ago",
		healthy().UpdatingNodes(scenario.NextPatch, 6*hour).Updated(5*hour, "worker-0", "worker-1", "worker-2").Drained("master-0", 5*hour).Down("master-0", 4*minute), triage.Stuck)
	verdictOnly(t, "the same loop, caught while the node is up",
		onlyWorkersLeft().Drained("worker-0", 3*hour).NodeSays("worker-0", corev1.NodeReady, "True", "KubeletReady", "", 2*minute), triage.Stuck)
	verdictOnly(t, "an operator whose Progressing flaps has been waited on for ten hours",
		healthy().Updating(scenario.NextPatch, 10*hour).WaitingOn("kube-apiserver").
			Progressing("kube-apiserver", "NodeInstaller", "NodeInstallerProgressing: 3 nodes are at revision 212; 0 nodes have achieved new revision 213", 6*minute), triage.Stuck)
	verdictOnly(t, "a silent operator for ten hours, while one that is done flaps",
		healthy().Updating(scenario.NextPatch, 10*hour).WaitingOn("insights").OperatorSays("image-registry", "Progressing", "False", "Ready", "", 20*minute), triage.Stuck)
	run(t, kase{"the SR-IOV operator has left the workers paused for a month",
		healthy().Rendered("worker", 30*day).Paused("worker", "sriov-network-config-daemon", 30*day).With(func(c *scenario.Cluster) {
			c.Pool("worker").Annotations = map[string]string{"sriovnetwork.openshift.io/state": "Paused"}
		}),
		one(triage.Held, "warning paused-pool MachineConfigPool/worker")})
}

func TestHealthyUpdatesThatLookStuck(t *testing.T) {
	verdictOnly(t, "a bare-metal master is just back, and its daemon's pod has been unready since it went down",
		healthy().UpdatingNodes(scenario.NextPatch, 28*minute).Drained("master-0", 26*minute).NodeSays("master-0", corev1.NodeReady, "True", "KubeletReady", "", 30*time.Second).
			DaemonSet("openshift-machine-config-operator", "machine-config-daemon", scenario.On("master-1"), scenario.On("master-0", scenario.Waiting("ContainerCreating", "", 22*minute))), triage.Progressing)
	verdictOnly(t, "a bare-metal master finished a minute ago, and etcd has not caught up",
		healthy().UpdatingNodes(scenario.NextPatch, 30*minute).Updated(minute, "master-0").Draining("master-1", 20*time.Second).
			Degraded("etcd", "EtcdMembers_UnhealthyMembers", "EtcdMembersDegraded: 2 of 3 members are available, master-0 is unhealthy", 20*minute), triage.Progressing)
	verdictOnly(t, "a router is within its hour of grace, 25 minutes into a drain",
		controllerLog(onlyWorkersLeft().Draining("worker-0", 25*minute), `I0612 drain_controller.go:182] node worker-0: Drain failed. Waiting 1 minute then retrying. Error message from drain: `+
			`error when waiting for pod "`+scenario.DeploymentPod("router-default", 0)+`" in namespace "openshift-ingress" to terminate: global timeout reached: 1m30s`).
			Deployment("openshift-ingress", "router-default", scenario.On("worker-0", scenario.Terminating(-35*minute)), scenario.On("worker-1")), triage.Progressing)
	verdictOnly(t, "network rolls out normally for 20 minutes, beside a debug pod that broke a month ago",
		healthy().Updating(scenario.NextPatch, hour).WaitingOn("network").
			Progressing("network", "Deploying", "Deploying the new release", 20*minute).
			Pod("openshift-multus", "tcpdump", "tcpdump", scenario.On("worker-1", scenario.Waiting("ImagePullBackOff", "Back-off pulling image", 30*day))), triage.Progressing)
	verdictOnly(t, "monitoring rolls out for 16 minutes, beside a site's own broken Deployment",
		healthy().Updating(scenario.NextPatch, 50*minute).WaitingOn("monitoring").Progressing("monitoring", "RollOutInProgress", "Rolling out the stack.", 16*minute).
			Deployment("openshift-monitoring", "teams-forwarder", scenario.On("worker-1", scenario.Crashing("bad token", 30*day))), triage.Progressing)
	verdictOnly(t, "an install at 25 minutes, whose routers wait for the first workers",
		healthy().Installing(scenario.Release, 25*minute).VersionSays("Progressing", "True", "", "Working towards 4.19.10: 700 of 900 done (77% complete), waiting on ingress", 25*minute).
			With(func(c *scenario.Cluster) {
				c.Operator("ingress").Status.Versions = nil
				for _, node := range []string{"worker-0", "worker-1", "worker-2"} {
					c.Remove(triage.Nodes.Resource, "", node)
				}
			}).Unavailable("ingress", "IngressUnavailable", "DeploymentAvailable=False", 18*minute).
			Deployment("openshift-ingress", "router-default", scenario.Unschedulable("0/3 nodes are available: 3 node(s) had untolerated taint {node-role.kubernetes.io/master: }.", 18*minute)), triage.Progressing)
	verdictOnly(t, "a forced minor update, asked for a minute ago, passes a shut gate",
		healthy().NotUpgradeable("storage", "VSphereProblemDetector_OlderVersionDetected", "found older vcenter version").Requested(scenario.NextMinor, minute).
			With(func(c *scenario.Cluster) { c.Version().Spec.DesiredUpdate.Force = true }), triage.Progressing)
}

func TestCausesBesideADecoy(t *testing.T) {
	rebase := "failed to update OS to " + contentImage("new") + " : error running rpm-ostree rebase --experimental ostree-unverified-registry:" + contentImage("new") + ": error: "
	failing := func(reason string) *scenario.Cluster {
		return onlyWorkersLeft().Drained("worker-0", 2*hour).Failing("worker-0", rebase+reason, 2*hour)
	}
	run(t,
		kase{"a pull that dials the registry directly went round the proxy, which is well",
			failing(`pinging container registry registry.example.com: Get "https://registry.example.com/v2/": dial tcp 192.0.2.92:443: i/o timeout`).Proxied("http://proxy.example.com:3128"),
			one(triage.Stuck, "blocker os-update-failed Node/worker-0", "proxy.example.com").without("does not get it through", "Check that the proxy is up")},
		kase{"rpm-ostreed does not answer on the node, which is no pull failure",
			failing("Loading sysroot: Timeout was reached"),
			one(triage.Stuck, "blocker os-update-failed Node/worker-0").without("cannot be reached")},
		kase{"a certificate that is not yet valid is a wrong clock",
			waitingOn("authentication").Degraded("authentication", "OAuthServerRouteEndpointAccessibleController_SyncError", `Get "https://oauth-openshift.apps.example.com/healthz": `+
				"x509: certificate has expired or is not yet valid: current time 2026-06-12T07:00:00Z is before 2026-06-12T09:30:00Z", 2*hour),
			one(triage.Stuck, "blocker expired-certificate ClusterOperator/authentication", "clock").without("Renew")},
		kase{"authentication cannot reach its identity provider, and a router shard has long been pending",
			waitingOn("authentication").Degraded("authentication", "OAuthServerConfigObservation_Error",
				"OAuthServerConfigObservationDegraded: failed to apply IDP sso config: dial tcp 192.0.2.7:443: connect: connection refused", 2*hour).
				Deployment("openshift-ingress", "router-staging", scenario.Unschedulable("0/6 nodes are available: 6 node(s) didn't match Pod's node affinity/selector.", 30*day)),
			one(triage.Stuck, "blocker operator-config OAuth/cluster", "IDP sso", "192.0.2.7:443")},
		kase{"a dead webhook refuses evictions, beside a shut budget over other pods",
			controllerLog(onlyWorkersLeft().Draining("worker-0", 2*hour), `E0612 drain_controller.go:152] node worker-0: error when evicting pods/"bus-kafka-0" -n "kafka": Internal error occurred: `+
				`failed calling webhook "drain-cleaner.example.com": no endpoints available for service "drain-cleaner"`).
				Pod("kafka", "bus-kafka-0", "kafka", scenario.On("worker-0")).Deployment("kafka", "console", scenario.On("worker-2")).Budget("kafka", "console", "console", 1).
				Webhook("drain-cleaner", "drain-cleaner.example.com", "kafka", "drain-cleaner"),
			one(triage.Stuck, "blocker drain-blocked ValidatingWebhookConfiguration/drain-cleaner", "bus-kafka-0").and("warning drain-blocked PodDisruptionBudget/kafka/console")},
		kase{"a replacement machine asks to join 20 minutes after a worker dies",
			healthy().Down("worker-1", hour).BootstrapRequest("csr-new", "worker-3", 40*minute),
			one(triage.Degraded, "blocker node-down Node/worker-1").without("Do not approve")},
		kase{"a DaemonSet's old pod is stuck terminating",
			waitingOn("network").Degraded("network", "RolloutHung", `DaemonSet "/openshift-multus/multus" rollout is not making progress - last change 2026-06-12T10:00:00Z`, 110*minute).
				DaemonSet("openshift-multus", "multus", scenario.On("worker-0"), scenario.On("worker-1", scenario.NotReady(2*hour), scenario.Terminating(2*hour))),
			one(triage.Stuck, "blocker operator-pod Pod/openshift-multus/multus-1", "terminating")},
		kase{"a new pod runs and never passes its readiness check",
			waitingOn("network").Degraded("network", "RolloutHung", `DaemonSet "/openshift-ovn-kubernetes/ovnkube-node" rollout is not making progress - last change 2026-06-12T10:00:00Z`, 110*minute).
				DaemonSet("openshift-ovn-kubernetes", "ovnkube-node", scenario.On("worker-0"), scenario.On("worker-1", scenario.NotReady(2*hour), scenario.Warned("Unhealthy", "Readiness probe failed"))),
			one(triage.Stuck, "blocker operator-pod Pod/openshift-ovn-kubernetes/ovnkube-node-1").withEvidence("Readiness probe failed")},
		kase{"the controller manager is degraded only because monitoring is down",
			waitingOn("monitoring").Unavailable("monitoring", "UpdatingThanosQuerierFailed", "waiting for DeploymentRollout of openshift-monitoring/thanos-querier: got 2 unavailable replicas", 2*hour).
				Deployment("openshift-monitoring", "thanos-querier", scenario.On("worker-0", scenario.Crashing("fatal: bad config", 2*hour))).
				Degraded("kube-controller-manager", "GarbageCollector_Error", `GarbageCollectorDegraded: error fetching rules: Get "https://thanos-querier.openshift-monitoring.svc:9091/api/v1/rules": `+
					"dial tcp 172.30.4.4:9091: connect: connection refused", 110*minute),
			one(triage.Stuck, "blocker operator-pod Deployment/openshift-monitoring/thanos-querier").explaining("ClusterOperator/kube-controller-manager")},
	)
}
