package playbooks

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestLeaderLock(t *testing.T) {
	const namespace, name = "openshift-marketplace", "marketplace-operator"
	leased := func(renewed time.Duration) *scenario.Cluster {
		return scenario.StuckLock(now).Remove(triage.ConfigMaps.Resource, namespace, name+"-lock").AddYAML(triage.Leases.Resource,
			"{metadata: {namespace: %s, name: lock}, spec: {holderIdentity: %s_1234, renewTime: %q}}", namespace, scenario.DeploymentPod(name, 0), now.Add(-renewed).Format(metav1.RFC3339Micro))
	}
	const root = "blocker node-down Node/master-2"
	run(t,
		kase{"held for life", scenario.StuckLock(now), one(triage.Stuck, root).withFields("status is stale", "held for the pod's life").explaining("ClusterOperator/marketplace").offering("release-lock dangerous")},
		kase{"timed, and never taken over", leased(hour), one(triage.Stuck, root).withFields("status is stale", "Deleting it mends nothing")},
		kase{"timed, and within its takeover", leased(minute), one(triage.Stuck, root).without("leader-lock")},
		kase{"held from a node that is up", healthy().Deployment(namespace, name, scenario.On("master-1")).LockedBy(namespace, "lock", scenario.DeploymentPod(name, 0)), quiet(triage.Healthy)},
	)
}
