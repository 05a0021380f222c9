package playbooks

import (
	"testing"
	"time"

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

func TestTheVersionOperatorInAnInstall(t *testing.T) {
	refused := func(ago time.Duration) *scenario.Cluster {
		return healthy().Installing(scenario.Release, ago).Remove(triage.Deployments.Resource, "openshift-cluster-version", "cluster-version-operator").
			Remove(triage.Pods.Resource, "openshift-cluster-version", scenario.DeploymentPod("cluster-version-operator", 0)).
			PodsRefused("openshift-cluster-version", "cluster-version-operator", `pods "a-" is forbidden: the cluster does not have any nodes`, ago)
	}
	run(t,
		kase{"before there are nodes", refused(minute), quiet(triage.Progressing)},
		kase{"before there are pools to read", refused(minute).Unread(triage.Nodes.Resource, triage.Pools.Resource), quiet(triage.Progressing)},
		kase{"with those unread in an older install", healthy().Installing(scenario.Release, 50*minute).Unread(triage.Nodes.Resource, triage.Pools.Resource), quiet(triage.Unknown)},
		kase{"hours later", refused(3 * hour), one(triage.Stuck, "blocker version-operator-down Deployment/openshift-cluster-version/cluster-version-operator", "does not have any nodes")},
	)
}

func TestFailingAfterTheOperatorsRecovered(t *testing.T) {
	failing := func() *scenario.Cluster {
		return healthy().VersionSays("Failing", "True", "ClusterOperatorNotAvailable", "Cluster operator insights is not available", 8*minute)
	}
	run(t,
		kase{"is a note", failing().Recovered("insights", 2*minute), one(triage.Healthy, "note version-operator-down ClusterVersion/version", "still says Failing", "insights")},
		kase{"and not while one is down", failing().Unavailable("insights", "Odd", "nobody knows", hour), one(triage.Degraded, "blocker unexplained ClusterOperator/insights")},
	)
}
