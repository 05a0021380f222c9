package playbooks

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// A nodeFault gives the i-th worker a fault that began a while ago.
type nodeFault struct {
	playbook string
	apply    func(c *scenario.Cluster, node string, i int, ago time.Duration)
}

func nodeFaults() []nodeFault {
	type cluster = *scenario.Cluster
	reason := func(playbook, format string) nodeFault {
		return nodeFault{playbook, func(c cluster, node string, i int, ago time.Duration) {
			c.Told(node).Failing(node, fmt.Sprintf(format, node, i), ago)
		}}
	}
	condition := func(playbook string, kind corev1.NodeConditionType, status, message string) nodeFault {
		return nodeFault{playbook, func(c cluster, node string, _ int, ago time.Duration) {
			c.NodeSays(node, kind, status, "", message, ago)
		}}
	}
	return []nodeFault{
		{"node-down", func(c cluster, node string, _ int, ago time.Duration) { c.Down(node, ago) }},
		{"node-down", func(c cluster, node string, _ int, ago time.Duration) { c.Rebooting(node, ago) }},
		condition("node-down", corev1.NodeReady, "False", "container runtime is down"),
		condition("node-down", corev1.NodeNetworkUnavailable, "True", ""),
		condition("disk-pressure", corev1.NodeDiskPressure, "True", ""),
		reason("node-degraded", "cannot sync %s: dial tcp 10.0.1.%d:443: connection refused"),
		reason("node-degraded", "the moon is full over %s, try %d"),
		reason("on-disk-drift", `%s, try %d: content mismatch for file "/etc/motd"`),
		reason("os-update-failed", "failed to update OS of %s: write /sysroot/%d: no space left on device"),
		reason("unreconcilable", "can't reconcile config rendered-%s with rendered-%d: ignition disks section contains changes"),
		reason("missing-config", "%s, try %d: missing MachineConfig rendered-worker-gone"),
		{"cordoned-node", func(c cluster, node string, _ int, ago time.Duration) { c.Cordoned(node, "oc", ago) }},
		{"node-stalled", func(c cluster, node string, _ int, _ time.Duration) { c.Told(node) }},
		{"two-pools", func(c cluster, node string, _ int, _ time.Duration) {
			c.Node(node).Labels["node-role.kubernetes.io/infra"], c.Node(node).Labels["node-role.kubernetes.io/gpu"] = "", ""
		}},
		{"kubelet-certificate", func(c cluster, node string, _ int, ago time.Duration) {
			c.Down(node, ago).BootstrapRequest("csr-"+node, node, ago)
		}},
		{"kubelet-certificate", func(c cluster, node string, _ int, ago time.Duration) { c.ServingRequest("csr-"+node, node, ago) }},
		{"drain-blocked", func(c cluster, node string, _ int, ago time.Duration) {
			c.Draining(node, ago).Pod("shop", "web-"+node, "web", scenario.On(node), scenario.Terminating(ago, "example.com/backup"))
		}},
		{"drain-blocked", func(c cluster, node string, _ int, ago time.Duration) { c.Draining(node, ago) }},
	}
}

func keysOf(t fataler, playbook string, c *scenario.Cluster) []string {
	found := lists.Filter(diagnose(t, c.Source(), triage.Options{Deep: true}).Findings, func(f triage.Finding) bool { return f.Playbook == playbook })
	return lists.Map(found, func(f triage.Finding) string { return f.Key })
}

func TestAKeyOutlastsItsNodes(t *testing.T) {
	for _, fault := range nodeFaults() {
		t.Run(fault.playbook, func(t *testing.T) {
			keys := func(t fataler, workers []int) []string {
				c := healthy().AddPool("infra").AddPool("gpu").Rendered("worker", 3*hour)
				for _, i := range workers {
					fault.apply(c, fmt.Sprint("worker-", i), i, 2*hour+time.Duration(i)*minute)
				}
				return keysOf(t, fault.playbook, c)
			}
			want := keys(t, []int{0})
			// The same few sets come up again and again.
			known := map[string][]string{}
			rapid.Check(t, func(t *rapid.T) {
				workers := slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.IntRange(0, 2), 1, 3, rapid.ID).Draw(t, "workers")))
				set := fmt.Sprint(workers)
				if known[set] == nil {
					known[set] = keys(t, workers)
				}
				if len(want) != 1 || !slices.Equal(known[set], want) {
					t.Fatalf("workers %s have the keys %q, and worker 0 alone has %q", set, known[set], want)
				}
			})
		})
	}
}

func TestUnrelatedDownNodesKeepTheirKeys(t *testing.T) {
	earlier := func() *scenario.Cluster { return healthy().Down("worker-0", day) }
	first := keysOf(t, "node-down", earlier())
	both := keysOf(t, "node-down", earlier().Down("worker-1", hour).Down("worker-2", hour))
	if len(both) != 2 || both[0] != first[0] || both[1] == first[0] {
		t.Fatalf("got %q, want %q and another", both, first)
	}
	if got := keysOf(t, "node-down", earlier().Down("worker-2", hour)); !slices.Equal(got, both) {
		t.Errorf("once worker-1 is back the keys are %q, want %q", got, both)
	}
}
