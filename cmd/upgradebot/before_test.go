package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func savedAs(t *testing.T, cluster *scenario.Cluster) string {
	path := filepath.Join(t.TempDir(), "cluster.yaml")
	if err := os.WriteFile(path, []byte(asSaved(t, cluster)), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// withOldFault has a workload that was broken all along, and whose pod a drain has moved.
func withOldFault(c *scenario.Cluster, node string) *scenario.Cluster {
	return c.Deployment("shop", "legacy", scenario.On(node, scenario.Crashing("no licence", 30*time.Minute)))
}

func beforeAndAfter(now time.Time) (before, after *scenario.Cluster) {
	after = scenario.Healthy(now).UpdatingWorkers(time.Hour).Updated(40*time.Minute, "worker-0").Agent(30*time.Minute, "worker-0")
	return withOldFault(scenario.Healthy(now.Add(-5*time.Hour)).Agent(0), "worker-1"), withOldFault(after, "worker-0")
}

var harmReport = []string{
	"upgrade to 4.19.12 is breaking workloads", "DaemonSet security/agent fails only on updated nodes (worker-0)", "no driver for kernel",
	"Newly broken: DaemonSet security/agent. Already unwell before: 1.",
}

func TestBeforeComparesTwoSavedLists(t *testing.T) {
	now := time.Now()
	before, after := beforeAndAfter(now)
	earlier, later := savedAs(t, before), savedAs(t, after)

	upgradebot(t, "", "triage", "--before", earlier, later).mustSay(t, 1, harmReport[:2]...)
	upgradebot(t, "", "triage", "--before", later, later).mustSay(t, 0, "Already unwell before: 2.")
	upgradebot(t, "", "triage", "--before", later, earlier).mustSay(t, 2, "is the later of the two")
	upgradebot(t, "", "triage", "--before", "missing.json", later).mustSay(t, 2, "--before", "missing.json")
	upgradebot(t, "", "triage", "--before", earlier, "--config", "config.yaml").mustSay(t, 2, "cannot go with --config")
	upgradebot(t, "", "triage", "--before", savedAs(t, scenario.Healthy(before.Now).Remove(triage.Deployments.Resource, "", "")), later).
		mustSay(t, 0, "among what could be compared", "Not compared in full")
	before.Version().Spec.ClusterID = "another"
	upgradebot(t, "", "triage", "--before", savedAs(t, before), later).mustSay(t, 2, "is of cluster another")
}

func TestACaptureStandsOnEitherSideOfBefore(t *testing.T) {
	before, after := beforeAndAfter(time.Now())
	earlier, later := filepath.Join(t.TempDir(), "before.json"), filepath.Join(t.TempDir(), "after.json")
	onCluster(t, before, "capture", "-o", earlier).mustSay(t, 0)
	kubeconfig := kube.Kubeconfig(t, kube.Serving(t, after).Config())
	upgradebot(t, "", "capture", "-o", later, "--kubeconfig", kubeconfig).mustSay(t, 0)

	upgradebot(t, "", "triage", "--before", earlier, later).mustSay(t, 1, harmReport...)
	upgradebot(t, "", "triage", "--before", earlier, "--kubeconfig", kubeconfig).mustSay(t, 1, harmReport...)

	// One updated node proves nothing without the capture, so the printed command must name it.
	upgradebot(t, "", "triage", "--before", earlier, later).mustSay(t, 1, "upgradebot fix pause-pool worker --before "+earlier)
	upgradebot(t, "", "fix", "--before", earlier, "--kubeconfig", kubeconfig).mustSay(t, 0, "upgradebot fix pause-pool worker --before "+earlier)

	fix := []string{"fix", "pause-pool", "worker", "--yes", "--wait", "0", "--before", earlier, "--kubeconfig", kubeconfig, "--journal", filepath.Join(t.TempDir(), "journal")}
	upgradebot(t, "", fix...).mustSay(t, 0, "Pausing keeps the update from 2 more nodes. No node is updating now.", "Applied.")
	upgradebot(t, "", "triage", "--before", earlier, "--kubeconfig", kubeconfig).mustSay(t, 1, "upgradebot has paused the worker pool")
	upgradebot(t, "", append(fix, "--undo")...).mustSay(t, 0, "Resume worker pool", "Applied.")
}

func TestADeploymentConfigIsComparedThroughCaptures(t *testing.T) {
	now, well := time.Now(), scenario.On("worker-2")
	before := scenario.Healthy(now.Add(-5*time.Hour)).DeploymentConfig("shop", "cart", scenario.On("worker-0"), well)
	after := scenario.Healthy(now).UpdatingWorkers(time.Hour).Updated(40*time.Minute, "worker-0").
		DeploymentConfig("shop", "cart", scenario.On("worker-0", scenario.Crashing("panic: illegal instruction", 30*time.Minute)), well)
	earlier, later := filepath.Join(t.TempDir(), "before.json"), filepath.Join(t.TempDir(), "after.json")
	onCluster(t, before, "capture", "-o", earlier).mustSay(t, 0)
	onCluster(t, after, "capture", "-o", later).mustSay(t, 0)
	upgradebot(t, "", "triage", "--before", earlier, later).mustSay(t, 1, "DeploymentConfig shop/cart fails only on updated nodes (worker-0)", "It was well before")
}
