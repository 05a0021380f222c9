package playbooks

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

const monitoringConfig = "blocker operator-config ConfigMap/openshift-monitoring/cluster-monitoring-config"

const deadProvider = "OAuthServerConfigObservationDegraded: failed to apply IDP sso config: couldn't get https://sso.example.com/.well-known/openid-configuration: unexpected response status 503"

func TestOperatorConfig(t *testing.T) {
	const badRoute = "ConsoleCustomRouteSyncDegraded: secret reference for custom route TLS secret is not defined"
	customRoute := func() *scenario.Cluster {
		return waitingOn("console").Degraded("console", "ConsoleCustomRouteSync_InvalidCustomRouteConfig", badRoute, hour)
	}
	infra := func(_ *scenario.Cluster, pod *corev1.Pod) {
		pod.Spec.NodeSelector = map[string]string{"node-role.kubernetes.io/infra": ""}
	}
	unplaced := scenario.Unschedulable("0/6 nodes are available: 6 node(s) didn't match Pod's node affinity/selector.", hour)
	noSecret := scenario.On("worker-0", scenario.Waiting("ContainerCreating", "", hour), scenario.Warned("FailedMount", "Unable to attach or mount volumes: timed out waiting for the condition"),
		scenario.Warned("FailedMount", `MountVolume.SetUp failed for volume "default-certificate" : secret "apps-cert" not found`))
	routersDown := func() *scenario.Cluster {
		return waitingOn("ingress").Unavailable("ingress", "IngressUnavailable", `The "default" ingress controller reports Available=False: DeploymentAvailable=False (DeploymentUnavailable: no minimum availability)`, hour)
	}
	run(t,
		kase{"a config that does not parse", named("operator-config"), one(triage.Stuck, monitoringConfig, `does not parse: unknown field "grafana".`,
			`last written by Argo CD (app "platform") 4m before the trouble began`, "Make the change in Git")},
		kase{"the same, beside a crashing pod", named("operator-config").Deployment("openshift-monitoring", "telemeter-client", scenario.On("worker-1", scenario.Crashing("error: no token", 3*hour))),
			one(triage.Stuck, monitoringConfig, "grafana").without("telemeter")},
		kase{"an identity provider, while a drain excuses another part",
			healthy().UpdatingNodes(scenario.NextPatch, 50*minute).Draining("master-1", 5*minute).Degraded("authentication", "APIServerDeployment_UnavailablePod::OAuthServerConfigObservation_Error",
				"APIServerDeploymentDegraded: 1 of 3 requested instances are unavailable for apiserver.openshift-oauth-apiserver ()\n"+deadProvider, 45*minute),
			one(triage.Stuck, "blocker operator-config OAuth/cluster", "server error from sso.example.com", "503", "spec.identityProviders").and("note nodes-updating Node/master-1")},
		kase{"a custom route", customRoute(), one(triage.Stuck, "blocker operator-config Ingress/cluster", "spec.componentRoutes", "ingress.config.openshift.io/cluster")},
		kase{"the same, set in the older place", customRoute().AddYAML(kinds.ConsoleOperator, "{metadata: {name: cluster}, spec: {route: {hostname: console.example.com}}}"),
			one(triage.Stuck, "blocker operator-config Console/cluster", "spec.route")},
		kase{"a setting that only a crash shows", waitingOn("kube-apiserver").Progressing("kube-apiserver", "NodeInstaller", "", hour).StaticPod("openshift-kube-apiserver", "kube-apiserver", "master-1", 9,
			scenario.Crashing(`E0612 11:00:00.000000 15 run.go:74] "command failed" err="invalid argument \"tls.crt,tls.key:\" for \"--tls-sni-cert-key\" flag: empty names list is not allowed"`, hour)),
			one(triage.Stuck, "blocker operator-config APIServer/cluster", "namedCertificates", "empty names list")},
		kase{"a placement that fits no node", routersDown().Deployment("openshift-ingress", "router-default", func(c *scenario.Cluster, pod *corev1.Pod) { unplaced(c, pod); infra(c, pod) }),
			one(triage.Stuck, "blocker operator-config IngressController/openshift-ingress-operator/default", "no node has the label node-role.kubernetes.io/infra", "spec.nodePlacement")},
		kase{"a Secret that a pod mounts", routersDown().Deployment("openshift-ingress", "router-default", noSecret),
			one(triage.Stuck, "blocker operator-config Secret/openshift-ingress/apps-cert", "does not exist", "router-default")},
		kase{"for a minute", healthy().Degraded("console", "ConsoleCustomRouteSync_InvalidCustomRouteConfig", badRoute, minute), quiet(triage.Healthy)},
	)
}

func TestTheChainLeadsFromTheCauseToTheUpdate(t *testing.T) {
	got := lists.Map(deep(t, named("operator-config").Source()).Findings[0].Chain, func(l triage.Link) string { return l.Object.Kind + " " + string(l.Link) })
	if want := []string{"ConfigMap named", "ClusterOperator holds", "ClusterVersion symptom"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheChainDoesNotLinkTwoOperatorsThatOneCauseStops(t *testing.T) {
	full := scenario.Unschedulable("0/6 nodes are available: 6 Insufficient memory.", hour)
	c := waitingOn("monitoring").Degraded("console", "Failed", "deployment web has no replicas", hour).Deployment("openshift-console", "web", full).Deployment("openshift-monitoring", "web", full)
	got := lists.Map(deep(t, c.Source()).Findings[0].Chain, func(l triage.Link) string { return l.Object.Name })
	if want := []string{"master-0", "web", "console"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEachPartHasItsOwnAge(t *testing.T) {
	since := func(provider time.Duration) *scenario.Cluster {
		return healthy().Degraded("authentication", "Mystery_Error::OAuthServerConfigObservation_Error", "MysteryDegraded: nobody knows\n"+deadProvider, 5*hour).
			AddYAML(triage.Resource{Group: "operator.openshift.io", Version: "v1", Kind: "Authentication", Plural: "authentications"},
				`{metadata: {name: cluster}, status: {conditions: [{type: OAuthServerConfigObservationDegraded, status: "True", lastTransitionTime: %q}]}}`, now.Add(-provider).Format(time.RFC3339))
	}
	const mystery = "blocker unexplained ClusterOperator/authentication"
	run(t, kase{"a young part of an old condition", since(minute), one(triage.Degraded, mystery, "nobody knows")})
	if d := deep(t, since(hour).Source()); !slices.Equal(roots(d), []string{"blocker operator-config OAuth/cluster", mystery}) || !d.Findings[0].Since.Equal(now.Add(-hour)) {
		t.Errorf("got %q, the first since %s", roots(d), d.Findings[0].Since)
	}
}
