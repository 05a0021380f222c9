package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/triage"
)

func TestAPIService(t *testing.T) {
	run(t,
		kase{"named by an operator", named("api-service"), one(triage.Stuck, "blocker api-service APIService/v1beta1.custom.metrics.example.com", "scaler/adapter").explaining("ClusterOperator/monitoring")},
		kase{"named by nobody", healthy().APIServiceDown("a.example.com", "a", "a", day), one(triage.Healthy, "warning api-service APIService/v1beta1.a.example.com")},
		kase{"restarting", healthy().APIServiceDown("a.example.com", "a", "a", minute), quiet(triage.Healthy)},
	)
}
