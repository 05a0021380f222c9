package fixes_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage/live"
)

const sriovState = "sriovnetwork.openshift.io/state"

func inSRIOVState(c *scenario.Cluster, state string) *scenario.Cluster {
	c.Node("worker-1").Annotations[sriovState] = state
	return c
}

func labelled(c *scenario.Cluster, key, value string) *scenario.Cluster {
	c.Node("worker-1").Labels[key] = value
	return c
}

func tainted(key string) *scenario.Cluster {
	c := cordoned()
	c.Node("worker-1").Spec.Taints = append(c.Node("worker-1").Spec.Taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
	return c
}

// withArbiter has two masters and an arbiter, and a new config for one paused pool.
func withArbiter(paused string) *scenario.Cluster {
	c := healthy().AddPool("arbiter").AddNode("arbiter-0", "arbiter")
	delete(c.Node("master-2").Labels, "node-role.kubernetes.io/master")
	delete(c.Node("master-2").Labels, "node-role.kubernetes.io/control-plane")
	return c.Rendered(paused, time.Hour).Paused(paused, "oc", time.Hour)
}

func TestAClaimWithholdsTheFix(t *testing.T) {
	const offered = ""
	for name, tc := range map[string]struct {
		cluster *scenario.Cluster
		offerer
		withheld string
	}{
		"SR-IOV wants a reboot":       {inSRIOVState(cordoned(), "Reboot_Required"), uncordon, "SR-IOV"},
		"SR-IOV in a state unknown":   {inSRIOVState(cordoned(), "Flashing"), uncordon, "SR-IOV"},
		"SR-IOV is idle":              {inSRIOVState(cordoned(), "Idle"), uncordon, offered},
		"self node remediation":       {tainted("remediation.medik8s.io/self-node-remediation"), uncordon, "Self Node Remediation"},
		"fence agents":                {tainted("remediation.medik8s.io/fence-agents-remediation"), uncordon, "Fence Agents Remediation"},
		"an unknown taint about work": {tainted("example.com/firmware-maintenance"), uncordon, "example.com/firmware-maintenance"},
		"a taint that reserves":       {tainted("node-role.kubernetes.io/infra"), uncordon, offered},
		"a driver upgrade":            {labelled(cordoned(), "nvidia.com/gpu-driver-upgrade-state", "drain-required"), uncordon, "NVIDIA"},
		"a finished driver upgrade":   {labelled(cordoned(), "nvidia.com/gpu-driver-upgrade-state", "upgrade-done"), uncordon, offered},
		"cordoned by kured":           {healthy().Cordoned("worker-1", "kured", time.Hour), uncordon, "kured"},
		"cordoned by a stranger":      {healthy().Cordoned("worker-1", "node-doctor", time.Hour), uncordon, "node-doctor"},
		"cordoned from the console":   {healthy().Cordoned("worker-1", "Mozilla", time.Hour), uncordon, offered},

		"SR-IOV marks only the node": {inSRIOVState(pausedWorkers(""), "Draining_MCP_Paused"), resume("worker"), "paused by the SR-IOV operator"},
		"SR-IOV waits on our pause":  {inSRIOVState(pausedWorkers("oc"), "Drain_Required"), resume("worker"), "working on node worker-1"},
		"SR-IOV is idle in the pool": {inSRIOVState(pausedWorkers("oc"), "Idle"), resume("worker"), offered},
		"paused by a stranger":       {pausedWorkers("rollout-scheduler"), resume("worker"), "rollout-scheduler"},

		"an arbiter beside a dead master":      {withArbiter("arbiter").Down("master-1", time.Hour), resume("arbiter"), "master-1 is NotReady"},
		"an arbiter beside an updating master": {withArbiter("arbiter").Rendered("master", time.Hour).Draining("master-0", time.Minute), resume("arbiter"), "master-0 is updating"},
		"masters beside a dead arbiter":        {withArbiter("master").Down("arbiter-0", time.Hour), resume("master"), "arbiter-0 is NotReady"},
		"an arbiter with both masters well":    {withArbiter("arbiter"), resume("arbiter"), offered},
	} {
		t.Run(name, func(t *testing.T) {
			_, fixes := tc.diagnose(t, tc.cluster.Source())
			if got := fixes[0].Withheld; !strings.Contains(got, tc.withheld) || tc.withheld == offered && got != "" {
				t.Errorf("withheld: %q, want %q", got, tc.withheld)
			}
		})
	}
}

func TestTheSummaryOfANodeShowsSRIOVsMark(t *testing.T) {
	source, err := live.New(kube.Serving(t, inSRIOVState(pausedWorkers("oc"), "Draining")).Config())
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	if _, fixes := resume("worker").diagnose(t, source); !strings.Contains(fixes[0].Withheld, "SR-IOV") {
		t.Errorf("withheld: %q", fixes[0].Withheld)
	}
}
