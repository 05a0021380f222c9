package playbooks

import (
	"fmt"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

func TestAPoolCountsTowardsTheNewRelease(t *testing.T) {
	nodes := func() *scenario.Cluster { return healthy().UpdatingNodes(scenario.NextPatch, hour) }
	for name, k := range map[string]struct {
		cluster *scenario.Cluster
		want    string
	}{
		"at rest":                  {healthy(), "[3 3]"},
		"requested":                {healthy().Requested(scenario.NextPatch, minute), "[0 0]"},
		"before the pools' turn":   {waitingOn("ingress"), "[0 0]"},
		"before they are rendered": {waitingOn("machine-config"), "[0 0]"},
		"under way":                {nodes().Updated(minute, "master-0"), "[1 0]"},
		"one pool done":            {nodes().Updated(minute, "worker-0", "worker-1", "worker-2"), "[0 3]"},
	} {
		pools := deep(t, k.cluster.Source()).Progress.Pools
		if got := fmt.Sprint(lists.Map(pools, func(p triage.PoolProgress) int { return p.Updated })); got != k.want {
			t.Errorf("%s: the masters and workers updated are %s, want %s", name, got, k.want)
		}
	}
}

func TestEveryOperatorToGoIsNamed(t *testing.T) {
	c := waitingOn("machine-config").Degraded("etcd", "", "", minute).VersionSays("Failing", "True", "ClusterOperatorDegraded", "Cluster operator etcd is degraded", minute)
	if p := deep(t, c.Source()).Progress; !slices.Equal(p.OperatorsBehind, []string{"etcd", "machine-config"}) || p.OperatorsTotal-p.OperatorsDone != 2 {
		t.Errorf("got %+v, want etcd and machine-config to go", p)
	}
}

func TestOperatorsGoByRunLevel(t *testing.T) {
	c := healthy().AddOperator("olm").AddOperator("baremetal").Updating(scenario.NextPatch, minute)
	want := []string{"machine-api", "baremetal", "authentication", "storage", "olm", "dns"}
	got := lists.Filter(deep(t, c.Source()).Progress.OperatorsBehind, func(name string) bool { return slices.Contains(want, name) })
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoUpdateWaitsForAnAddOn(t *testing.T) {
	with := func(version string) *scenario.Cluster {
		c := waitingOn("dns").Recovered("storage", 70*minute).Progressing("dns", "", "", minute).Progressing("network", "", "", minute).
			AddOperator("service-agent").
			VersionSays("Progressing", "True", "", "Working towards "+scenario.NextPatch, 3*hour)
		c.Operator("service-agent").Status.Versions[0].Version = version
		return c
	}
	run(t,
		kase{"with a version of its own", with("v20260601.02"), quiet(triage.Progressing)},
		kase{"an operator of the old release", with(scenario.Release), one(triage.Stuck, "blocker stalled ClusterOperator/service-agent", "to reach "+scenario.NextPatch)},
	)
}

func TestAFaultWithNoDate(t *testing.T) {
	undated := func(c *scenario.Cluster) *scenario.Cluster {
		conditions := c.Degraded("insights", "Odd", "nobody knows", 0).Operator("insights").Status.Conditions
		conditions[len(conditions)-1].LastTransitionTime = metav1.Time{}
		return c
	}
	const root = "blocker unexplained ClusterOperator/insights"
	run(t,
		kase{"is no all-clear", undated(healthy()), one(triage.Degraded, root, "is degraded")},
		kase{"is no older than an install", undated(healthy().Installing(scenario.Release, 5*minute)), quiet(triage.Progressing)},
		kase{"nor is one with an older date", healthy().Installing(scenario.Release, 5*minute).Degraded("insights", "Odd", "nobody knows", day), quiet(triage.Progressing)},
		kase{"counts in an old install", undated(healthy().Installing(scenario.Release, 3*hour)), one(triage.Stuck, root, "is degraded")},
	)
}
