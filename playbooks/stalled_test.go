package playbooks

import (
	"fmt"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestStalled(t *testing.T) {
	big := waitingOn("network").Progressing("network", "Deploying", "rolling out", 2*hour)
	for i := range 200 {
		big.AddNode(fmt.Sprint("extra-", i), "worker")
	}
	run(t,
		kase{"an operator", named("stalled"), one(triage.Stuck, "blocker stalled ClusterOperator/insights", "waited for 3h").without("machine-config")},
		kase{"a pool", healthy().Rendered("worker", 2*hour), one(triage.Stuck, "blocker stalled MachineConfigPool/worker", "chosen none for 2h")},
		kase{"a request that gets no answer", healthy().Requested(scenario.NextPatch, hour), one(triage.Stuck, "blocker stalled ClusterVersion/version", "neither accepted nor refused")},
		kase{"a config that the node controller has yet to see", healthy().RenderedUnseen("worker", 3*time.Second), quiet(triage.Progressing)},
		kase{"one that it never saw", healthy().RenderedUnseen("worker", 2*hour), one(triage.Stuck, "blocker stalled MachineConfigPool/worker", "chosen none for 2h")},
		kase{"a pool between two nodes", healthy().Rendered("worker", 2*hour).Updated(10*time.Second, "worker-0"), quiet(triage.Progressing)},
		kase{"an operator whose turn has just come", waitingOn("insights").Recovered("ingress", 2*minute), quiet(triage.Progressing)},
		kase{"the network of a large cluster", big, quiet(triage.Progressing)},
		kase{"a fresh request", healthy().Requested(scenario.NextPatch, minute), quiet(triage.Progressing)},
	)
}

func TestAStandstillDeniesNoFault(t *testing.T) {
	const root, calm = "blocker stalled ClusterOperator/insights", "Nothing reports a fault"
	rejected := healthy().Updating(scenario.Release, 3*hour).Logged("openshift-cluster-version", scenario.DeploymentPod("cluster-version-operator", 0), "cluster-version-operator",
		`E0612 11:58:12.402369 1 cvo.go:642] Error handling version: ClusterVersion.config.openshift.io "version" is invalid: status.widgets[2]: Unsupported value: "Blue"`)
	run(t,
		kase{"an idle operator", waitingOn("insights"), one(triage.Stuck, root, calm, "idle, and still reports "+scenario.Release)},
		kase{"one that tells of trouble", waitingOn("insights").Progressing("insights", "", "the gatherer gave up", 2*hour), one(triage.Stuck, root, "says: the gatherer gave up").without(calm)},
		kase{"beside another's fault", waitingOn("insights").Degraded("storage", "Odd", "nobody knows", hour), one(triage.Stuck, root).without(calm).and("blocker unexplained ClusterOperator/storage")},
		kase{"below a dead node", waitingOn("insights").Down("worker-1", hour), one(triage.Stuck, "blocker node-down Node/worker-1", "NotReady").and(root)},
		kase{"a status that cannot be written", rejected, one(triage.Stuck, "blocker write-rejected ClusterVersion/version", "status.widgets[2]", "Unsupported value")},
	)
}

func TestAStandstillKeepsItsKey(t *testing.T) {
	key := func(c *scenario.Cluster) string { return deep(t, c.Source()).Findings[0].Key }
	if both, last := key(healthy().Rendered("master", 2*hour).Rendered("worker", 2*hour)), key(healthy().Rendered("worker", 2*hour)); both != last {
		t.Errorf("the key changes from %s to %s when one pool is done", both, last)
	}
}
