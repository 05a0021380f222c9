package playbooks

import (
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func guest() *scenario.Cluster { return scenario.Hosted(now) }

func withKubelet(c *scenario.Cluster, version string, nodes ...string) *scenario.Cluster {
	for _, name := range nodes {
		c.Node(name).Status.NodeInfo.KubeletVersion = version
	}
	return c
}

func TestAHostedClustersDrain(t *testing.T) {
	const (
		budget    = "drain-blocked PodDisruptionBudget/shop/web"
		replacing = "hosted-nodes Node/worker-1"
	)
	held := func(c *scenario.Cluster) *scenario.Cluster {
		return c.Deployment("shop", "web", scenario.On("worker-1")).Budget("shop", "web", "web", 1)
	}
	cordoned := func(manager string) *scenario.Cluster { return held(guest().Cordoned("worker-1", manager, 3*hour)) }
	inPlace := held(guest().Cordoned("worker-1", "control-plane-operator", 3*hour)).
		Annotated("worker-1", "currentConfig", "a1", "desiredConfig", "b2", "state", "Working", "desiredDrain", "drain-b2", "lastAppliedDrain", "uncordon-a1")
	blocked := one(triage.Stuck, "blocker "+budget, "holds the drain of node worker-1")
	nextDrain := one(triage.Healthy, "warning "+budget, "next drain")
	run(t,
		kase{"of an outdated node", held(guest().Replacing("worker-1", 3*hour)), one(triage.Stuck, "blocker "+budget, "holds the drain of node worker-1", "NodePool workers").without("hosted-nodes")},
		kase{"of a node with an older kubelet than its pool", withKubelet(cordoned("manager"), "v1.32.5", "worker-1"), blocked},
		kase{"in place", inPlace, blocked},
		kase{"with the pods unread", guest().Replacing("worker-1", 3*hour).Unread(triage.Pods.Resource),
			one(triage.Stuck, "blocker drain-blocked Node/worker-1", "management cluster").without("machine-config-controller")},
		kase{"a cordon with no rollout", cordoned("manager"), nextDrain},
		kase{"a person's cordon in a rollout", withKubelet(cordoned("oc"), "v1.32.5", "worker-1"), nextDrain},
		kase{"a cordon that has evicted nothing", held(guest().Replacing("worker-1", 3*hour)).Deployment("shop", "free", scenario.On("worker-1")),
			one(triage.Progressing, "warning "+budget).and("warning " + replacing)},
		kase{"just begun", guest().Replacing("worker-1", 2*time.Minute), one(triage.Progressing, "note "+replacing, "NodePool workers is replacing node worker-1")},
		kase{"drained, and never deleted", guest().Replacing("worker-1", 3*hour), one(triage.Progressing, "warning "+replacing, "has not replaced", "for 3h")},
	)
}

func TestNodesBehindAHostedControlPlane(t *testing.T) {
	run(t,
		kase{"level", guest(), quiet(triage.Healthy)},
		kase{"a patch behind", withKubelet(guest(), "v1.32.1", "worker-0"), quiet(triage.Healthy)},
		kase{"a minor behind", withKubelet(guest(), "v1.31.9+abc", "worker-0", "worker-2"), one(triage.Healthy, "note hosted-nodes Node/worker-0", "2 nodes", "1 minor release", "spec.release.image")},
		kase{"past what is supported", withKubelet(guest(), "v1.28.9", "worker-2"), one(triage.Healthy, "warning hosted-nodes Node/worker-2", "4 minor releases", "unsupported")},
		kase{"in a cluster that is not hosted", withKubelet(healthy(), "v1.31.9", "worker-0"), quiet(triage.Healthy)},
	)
}

func TestAHostedClustersUpdateIsNotCancelledFromInside(t *testing.T) {
	d := deep(t, guest().Refused(scenario.NextPatch, "RetrievePayload", "cannot be verified", hour).Source())
	if f := d.Findings[0]; len(f.Fixes) > 0 || len(f.Withheld) != 1 || !strings.Contains(f.Withheld[0].Withheld, "HostedCluster") {
		t.Errorf("offered %v, withheld %v", f.Fixes, f.Withheld)
	}
}
