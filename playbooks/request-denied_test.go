package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/triage"
)

func TestRequestDenied(t *testing.T) {
	const denied = `configmaps "dns-default" is forbidden: ValidatingAdmissionPolicy 'need-owner' with binding 'need-owner' denied request: no owner label`
	run(t,
		kase{"a quota", named("request-denied"), one(triage.Stuck, "blocker request-denied ResourceQuota/openshift-console/team-default", "exceeded quota: team-default", "Raise the quota")},
		kase{"one policy stops two operators", waitingOn("dns").Degraded("dns", "DNSDegraded", denied, hour).Degraded("monitoring", "Failed", denied, hour),
			one(triage.Stuck, "blocker request-denied ValidatingAdmissionPolicy/need-owner", "no owner label", "dns and monitoring")},
		kase{"for a minute", healthy().Degraded("dns", "DNSDegraded", denied, minute), quiet(triage.Healthy)},
	)
}
