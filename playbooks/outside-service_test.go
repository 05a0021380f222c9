package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestOutsideService(t *testing.T) {
	routesDown := func(c *scenario.Cluster) *scenario.Cluster {
		return c.Unavailable("authentication", "OAuthServerRouteEndpointAccessibleController_EndpointUnavailable",
			`OAuthServerRouteEndpointAccessibleControllerAvailable: Get "https://oauth-openshift.apps.example.com/healthz": dial tcp 192.0.2.5:443: i/o timeout`, hour).
			Unavailable("console", "RouteHealth_FailedGet", `RouteHealthAvailable: failed to GET route: Get "https://console.apps.example.com": dial tcp 192.0.2.5:443: i/o timeout`, hour)
	}
	lookup := `Get "https://x.openshift-monitoring.svc": dial tcp: lookup x.openshift-monitoring.svc on 10.43.0.10:53: server misbehaving`
	run(t,
		kase{"a name that does not resolve", named("outside-service"), one(triage.Stuck, "blocker outside-service ClusterOperator/storage", "cannot resolve cloud.example.com", "DNS record")},
		kase{"the load balancer in front of the routers", routesDown(healthy()), one(triage.Degraded, "blocker outside-service ClusterOperator/authentication", "load balancer", "authentication and console")},
		kase{"routes, while the routers are down", routesDown(named("operator-pod")), one(triage.Stuck, "blocker operator-pod Deployment/openshift-ingress/router-default").explaining("ClusterOperator/console")},
		kase{"the cluster's own DNS, on any network", healthy().Degraded("dns", "DNSDegraded", "DNS default is degraded", hour).Degraded("monitoring", "Failed", lookup, hour),
			one(triage.Degraded, "blocker operator-dependency ClusterOperator/dns").explaining("ClusterOperator/monitoring")},
		kase{"a route's name that does not exist", healthy().Degraded("console", "RouteHealth_FailedGet",
			`RouteHealthDegraded: Get "https://console.apps.example.com": dial tcp: lookup console.apps.example.com on 172.30.0.10:53: no such host`, hour),
			one(triage.Degraded, "blocker outside-service ClusterOperator/console", "cannot resolve console.apps.example.com", "DNS record")},
		kase{"a router's own 503", healthy().Degraded("console", "RouteHealth_StatusError", "RouteHealthDegraded: route not yet available, https://console.apps.example.com returns '503 Service Unavailable'", hour),
			one(triage.Degraded, "blocker unexplained ClusterOperator/console")},
		kase{"a bare address", healthy().Degraded("marketplace", "Failed", "dial tcp 10.128.0.7:8443: i/o timeout", hour), one(triage.Degraded, "blocker unexplained ClusterOperator/marketplace")},
	)
}
