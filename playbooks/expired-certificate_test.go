package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/triage"
)

func TestExpiredCertificate(t *testing.T) {
	const expired = `Get "https://console.apps.example.com": x509: certificate has expired or is not yet valid: current time 2026-06-12T11:00:00Z is after 2026-06-11T00:00:00Z`
	run(t,
		kase{"on the routes", named("expired-certificate").Degraded("console", "RouteHealth_FailedGet", expired, hour),
			one(triage.Stuck, "blocker expired-certificate IngressController/openshift-ingress-operator/default").explaining("ClusterOperator/console", "ClusterOperator/authentication")},
		kase{"only untrusted", healthy().Degraded("insights", "UploadFailed", "x509: certificate signed by unknown authority", hour), one(triage.Degraded, "blocker failing-object ClusterOperator/insights", "does not trust").without("expired")},
	)
}
