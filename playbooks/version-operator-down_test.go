package playbooks

import (
	"testing"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/triage"
)

func TestVersionOperatorDown(t *testing.T) {
	const root = "blocker version-operator-down Deployment/openshift-cluster-version/cluster-version-operator"
	withPod := func(c *scenario.Cluster, state scenario.PodState) *scenario.Cluster {
		return c.Deployment(refs.VersionNamespace, "cluster-version-operator", scenario.On("master-0", state))
	}
	hostedCluster := healthy().Remove(triage.Pools.Resource, "", "").Remove(triage.Deployments.Resource, "", "").Remove(triage.Pods.Resource, "", "")
	for _, master := range []string{"master-0", "master-1", "master-2"} {
		hostedCluster.Remove(triage.Nodes.Resource, "", master)
	}
	scenario.Get[configv1.Infrastructure](hostedCluster, triage.Infrastructures.Resource, "", "cluster").Status.ControlPlaneTopology = configv1.ExternalTopologyMode
	run(t,
		kase{"scaled to zero", named("version-operator-down"), one(triage.Stuck, root, "scaled to zero", "stale")},
		kase{"crashing in mid-update", withPod(waitingOn("insights"), scenario.Crashing("F0612 bad payload", hour)), one(triage.Stuck, root).withEvidence("bad payload").explaining("ClusterOperator/insights")},
		kase{"restarting as an update begins", withPod(healthy().Updating(scenario.NextPatch, minute), scenario.Waiting("ContainerCreating", "", minute)), quiet(triage.Progressing)},
		kase{"a hosted cluster", hostedCluster, quiet(triage.Healthy)},
	)
}
