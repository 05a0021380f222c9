package scenario

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// Workers are the nodes of a Healthy cluster's worker pool.
var Workers = []string{"worker-0", "worker-1", "worker-2"}

// AgentCrash is what the agent prints on a node whose new kernel it cannot work with.
const AgentCrash = "starting the sensor\nFATAL: cannot load kernel module: no driver for kernel 5.14.0-570.el9_6.x86_64"

// Agent adds the DaemonSet security/agent to every worker. On some it has crashed for a while.
func (c *Cluster) Agent(ago time.Duration, crashingOn ...string) *Cluster {
	var pods []PodState
	for _, node := range all[corev1.Node](c, triage.Nodes.Resource) {
		if slices.Contains(crashingOn, node.Name) {
			pods = append(pods, On(node.Name, Crashing(AgentCrash, ago)))
		} else if c.poolOf(node) == "worker" {
			pods = append(pods, On(node.Name))
		}
	}
	return c.DaemonSet("security", "agent", pods...)
}

// UpdatingWorkers is an update to NextPatch whose control plane has been done for a while, and that has reached no worker.
func (c *Cluster) UpdatingWorkers(ago time.Duration) *Cluster {
	return c.UpdatingNodes(NextPatch, ago+30*time.Minute).Updated(ago, "master-0", "master-1", "master-2").Completed(ago)
}

// HarmedWorkers is an update that goes on although a DaemonSet crashes on each worker that it has finished.
func HarmedWorkers(now time.Time) *Cluster {
	return Healthy(now).AddNode("worker-3", "worker").AddNode("worker-4", "worker").UpdatingWorkers(20*time.Minute).
		Updated(14*time.Minute, "worker-0").Updated(7*time.Minute, "worker-1").Draining("worker-2", time.Minute).
		Agent(7*time.Minute, "worker-0", "worker-1")
}

// A Replay is a Scenario that shows only from poll to poll.
type Replay struct {
	Playbook string
	Subject  triage.Ref
	Verdict  triage.Verdict
	// Build returns the cluster at each poll, the last of them now.
	Build func(now time.Time) []*Cluster
}

// Replays returns one for each playbook that takes a memory, and so has no scenario in All.
func Replays() []Replay {
	every := func(pause time.Duration, polls int, build func(c *Cluster, poll int) *Cluster) func(time.Time) []*Cluster {
		return func(now time.Time) (clusters []*Cluster) {
			for poll := range polls {
				clusters = append(clusters, build(Healthy(now.Add(time.Duration(poll+1-polls)*pause)), poll))
			}
			return clusters
		}
	}
	return []Replay{
		{"reboot-loop", triage.Nodes.Ref("", "worker-0"), triage.Stuck, every(4*time.Minute, 5, func(c *Cluster, poll int) *Cluster {
			if c.Rendered("worker", 25*time.Minute).Drained("worker-0", time.Minute); poll%2 == 0 {
				c.Down("worker-0", time.Minute)
			}
			c.Node("worker-0").Status.NodeInfo.BootID = fmt.Sprint("boot-", (poll+1)/2)
			return c
		})},
		{"flapping-operator", triage.Operators.Ref("", "console"), triage.Healthy, every(3*time.Minute, 8, func(c *Cluster, poll int) *Cluster {
			if poll%2 == 1 {
				return c.Recovered("console", time.Minute)
			}
			return c.Unavailable("console", "RouteHealth_FailedGet", `RouteHealthAvailable: failed to GET route: dial tcp 192.0.2.10:443: i/o timeout`, time.Minute)
		})},
	}
}
