package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestOperatorDependency(t *testing.T) {
	dependents := func(c *scenario.Cluster) *scenario.Cluster {
		return c.Unavailable("authentication", "OAuthServerRouteEndpointAccessibleController_EndpointUnavailable", `Get "https://oauth-openshift.apps.example.com/healthz": EOF`, hour).
			Degraded("console", "OAuthClientSync_FailedRegister", "the server is currently unable to handle the request (get oauthclients.oauth.openshift.io console)", hour)
	}
	run(t,
		kase{"behind a router that cannot be scheduled", dependents(named("operator-pod")),
			one(triage.Stuck, "blocker operator-pod Deployment/openshift-ingress/router-default").explaining("ClusterOperator/authentication", "ClusterOperator/console")},
		kase{"behind an operator that nobody explains", named("operator-dependency"), one(triage.Stuck, "blocker operator-dependency ClusterOperator/ingress", "load balancer is pending").explaining("ClusterOperator/console")},
		kase{"merely at the same time", named("operator-pod").Degraded("console", "CustomLogoSync", "the logo is missing", hour),
			one(triage.Stuck, "blocker operator-pod Deployment/openshift-ingress/router-default").and("blocker unexplained ClusterOperator/console")},
	)
}
