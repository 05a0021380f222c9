package knowledge

import (
	"slices"
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
)

func TestEachSampleFindsItsOwnRow(t *testing.T) {
	for i := range Rows {
		row := &Rows[i]
		operators := row.Operators
		if len(operators) == 0 {
			operators = of("any-operator")
		}
		for _, operator := range operators {
			if found := find(operator, row.Sample, row.OfPod); found == nil {
				t.Errorf("%s: no row for the sample %q", operator, row.Sample)
			} else if found != row {
				t.Errorf("%s: the sample %q finds the row of %q", operator, row.Sample, found.Sample)
			}
		}
	}
}

func TestEachRowIsComplete(t *testing.T) {
	for _, row := range Rows {
		for fault, found := range map[string]bool{
			"has only one of Means and Advice":       (row.Means == "") != (row.Advice == ""),
			"has Settings without Means":             len(row.Settings) > 0 && row.Means == "",
			"says nothing":                           !row.Passes && row.Means == "" && len(row.Follow) == 0 && len(row.Needs) == 0,
			"ends Means, which a clause follows":     strings.HasSuffix(row.Means, "."),
			"has Advice that is not whole sentences": row.Advice != "" && !strings.HasSuffix(row.Advice, "."),
			"needs its own operator":                 slices.ContainsFunc(row.Needs, func(name string) bool { return slices.Contains(row.Operators, name) }),
		} {
			if found {
				t.Errorf("the row of %q %s", row.Sample, fault)
			}
		}
	}
}

func TestEachTargetCanBeFound(t *testing.T) {
	check := func(targets []Target, mayBeSecret bool) {
		for _, target := range targets {
			if _, readable := kinds.Of(target.Ref()); !readable && (!mayBeSecret || target.Kind.Kind != kinds.Secret.Kind) {
				t.Errorf("%v is of a kind that is not read", target.Ref())
			}
			if target.Kind.Namespaced != (target.Namespace != "") {
				t.Errorf("%v has the namespace %q", target.Ref(), target.Namespace)
			}
		}
	}
	for _, row := range Rows {
		check(row.Follow, false)
		check(row.Settings, true)
	}
	for _, targets := range Owned {
		check(targets, false)
	}
}

// Any controller may fail to reach the API server, whatever its settings are.
func TestAnOutageIsNeverBlamedOnASetting(t *testing.T) {
	for _, row := range Rows {
		if row.OfPod || row.Means == "" {
			continue
		}
		reason, _, _ := strings.Cut(row.Sample, ": ")
		for _, outage := range []string{
			`Get "https://172.30.0.1:443/api/v1/namespaces/openshift-config/secrets/a": dial tcp 172.30.0.1:443: connect: connection refused`,
			`Operation cannot be fulfilled on configmaps "a": the object has been modified; please apply your changes to the latest version and try again`,
			`etcdserver: leader changed`,
		} {
			for _, operator := range append(of("any-operator"), row.Operators...) {
				if found := OfPart(operator, reason+": "+outage); found == nil || !found.Passes || found.Means != "" {
					t.Errorf("%s: %s: %s is not taken for an outage", operator, reason, outage)
				}
			}
		}
	}
}

func TestLookAlikesAreNotGivenTheWrongCause(t *testing.T) {
	for _, tt := range []struct {
		name, operator, text string
		ofPod                bool
		means                string
	}{
		{name: "the route fails with and without the proxy", operator: "authentication", means: routesDown,
			text: `ProxyConfigController_SyncError: ProxyConfigControllerDegraded: endpoint("https://oauth-openshift.apps.example.com/healthz") found in NO_PROXY(".example.com") is unreachable with proxy(Get "https://oauth-openshift.apps.example.com/healthz": EOF) and without proxy(EOF)`},
		{name: "a router answers for missing pods", operator: "console",
			text: `RouteHealth_StatusError: RouteHealthAvailable: route not yet available, https://console.apps.example.com returns '503 Service Unavailable'`},
		{name: "the cluster's DNS is down", operator: "authentication",
			text: `OAuthServerConfigObservation_Error: OAuthServerConfigObservationDegraded: failed to apply IDP sso config: dial tcp: lookup sso.example.com on 172.30.0.10:53: read udp 10.128.0.9:4000->172.30.0.10:53: read: connection refused`},
		{name: "a custom route waits for a router", operator: "authentication",
			text: `CustomRouteController_SyncError: CustomRouteControllerDegraded: Route not admitted`},
		{name: "another part has given the reason", operator: "ingress",
			text: `IngressDegradedAndGatewayAPICRDsDegraded: DeploymentReplicasAllAvailable=False (DeploymentReplicasNotAvailable: 1/2 of replicas are available)`},
		{name: "vCenter is down", operator: "storage", means: "The cluster cannot connect to vCenter",
			text: `VSphereCSIDriverOperatorCR_VMwareVSphereOperatorCheck_vsphere_connection_failed: Failed to connect to vSphere: dial tcp: lookup vcenter.example.com: no such host`},
		{name: "the config was not read", operator: "monitoring",
			text: `InvalidConfiguration: an error occurred when retrieving the Cluster Monitoring ConfigMap: Unauthorized`},
		{name: "the pruner's controller fails, not its job", operator: "image-registry",
			text: `ImagePrunerSyncError: ImagePrunerDegraded: Error: failed to get pruner jobs: Unauthorized`},
		{name: "a service account's pull secret", operator: "machine-config",
			text: `RenderConfigFailed: Failed to resync 4.19.10 because: failed to retrieve image pull secret machine-os-puller-dockercfg-a: not found`},
		{name: "one of the platform's own CA bundles", operator: "machine-config",
			text: `RenderConfigFailed: Failed to resync 4.19.10 because: ca-bundle.crt not found in openshift-kube-apiserver-operator/kube-apiserver-to-kubelet-client-ca`},
		{name: "the Insights server answers", operator: "insights",
			text: `UploadFailed: Unable to report: gateway server reported unexpected error code: 415 (request=1): unsupported`},
		{name: "CoreDNS waits for the API server", operator: "dns", ofPod: true,
			text: `dns-default is crashing: [INFO] plugin/ready: Still waiting on: "kubernetes"`},
		{name: "the config does not place the operator itself", operator: "monitoring", ofPod: true,
			text: `cluster-monitoring-operator cannot be scheduled: no node has the label node-role.kubernetes.io/master`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var means string
			if row := find(tt.operator, tt.text, tt.ofPod); row != nil {
				means = row.Means
			}
			if means != tt.means {
				t.Errorf("it is said to mean %q, want %q", means, tt.means)
			}
		})
	}
}

func TestAnOperatorDoesNotNeedItself(t *testing.T) {
	const text = "SyncError: etcdserver: request timed out"
	if got := Needs("kube-apiserver", text); !slices.Equal(got, of("etcd")) {
		t.Errorf("kube-apiserver needs %v, want etcd", got)
	}
	if got := Needs("etcd", text); len(got) > 0 {
		t.Errorf("etcd needs %v, want nothing", got)
	}
}
