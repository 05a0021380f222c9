package playbooks

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestImageBuild(t *testing.T) {
	build := func(condition string, ago time.Duration, pod ...scenario.PodState) *scenario.Cluster {
		return healthy().Rendered("worker", ago).ImageBuild("worker", condition, ago, pod...)
	}
	inInit := func(_ *scenario.Cluster, pod *corev1.Pod) {
		pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "image-build", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}}
	}
	const blocker, note = "blocker image-build MachineOSBuild/worker-b2", "note image-build MachineOSBuild/worker-b2"
	masters := func(condition string, ago time.Duration) *scenario.Cluster {
		return waitingOn("machine-config").Rendered("master", 2*hour).ImageBuild("master", condition, ago)
	}
	run(t,
		kase{"failed, with its log", named("image-build"), one(triage.Stuck, blocker, "worker pool cannot update", "tmuxx", "-c image-build", "machineconfiguration.openshift.io/rebuild=")},
		kase{"failed a minute ago", build("Failed", minute), one(triage.Stuck, blocker, "build worker-b2 failed")},
		kase{"interrupted", build("Interrupted", 10*minute), one(triage.Stuck, blocker, "was interrupted", "rebuild=")},
		kase{"holding the cluster's update", masters("Failed", hour), one(triage.Stuck, "blocker image-build MachineOSBuild/master-b2").explaining("ClusterOperator/machine-config")},
		kase{"a second try after hours", masters("Building", 10*minute), one(triage.Progressing, "note image-build MachineOSBuild/master-b2", "for 10m")},
		kase{"at work in its init container", build("Building", 40*minute, scenario.Waiting("PodInitializing", "", 40*minute), inInit), one(triage.Progressing, note, "for 40m")},
		kase{"at work for hours", build("Building", 3*hour), one(triage.Stuck, blocker, "waited for 3h").without("Nothing reports a fault")},
		kase{"with a pod that cannot start", build("Building", 30*minute, scenario.Waiting("ImagePullBackOff", "manifest unknown", 30*minute)), one(triage.Stuck, blocker, "cannot pull its image")},
		kase{"failed on a paused pool", build("Failed", hour).Paused("worker", "oc", hour),
			one(triage.Held, "warning paused-pool MachineConfigPool/worker").and("warning image-build MachineOSBuild/worker-b2").offering("resume-pool disruptive")},
		kase{"succeeded", build("Succeeded", 2*minute), quiet(triage.Progressing)},
		kase{"failed for an earlier config", build("Failed", day).Rendered("worker", minute), quiet(triage.Progressing)},
		kase{"failed, and the pool has no work", healthy().ImageBuild("worker", "Failed", day), quiet(triage.Healthy)},
		kase{"known only from its pool", healthy().Rendered("worker", hour).PoolSays("worker", "ImageBuildDegraded", "True",
			"Failed to build OS image for pool worker (MachineOSBuild: worker-b2): could not start build: secret push not found", hour),
			one(triage.Stuck, blocker, "secret push not found")},
	)
}

func TestANodeThatChangesOnlyItsImageIsUpdating(t *testing.T) {
	told := healthy().ImageBuild("worker", "Succeeded", hour).Annotated("worker-0", "desiredImage", "registry.example.com/os/worker@"+scenario.Digest("new")).
		PoolSays("worker", "Updating", "True", "", minute)
	run(t, kase{"just told", told, one(triage.Progressing, "note nodes-updating Node/worker-0", "preparing")})
}

func TestAPoolsOwnWordsForItsBuild(t *testing.T) {
	const root = "blocker image-build MachineOSBuild/b1"
	for message, answer := range map[string]want{
		"Pool update stopped due to OS image build failure (mosb: b1)":           one(triage.Stuck, root, "b1 failed"),
		"Pool update stopped due to OS image build being interrupted (mosb: b1)": one(triage.Stuck, root, "b1 was interrupted"),
		"Pool is waiting for OS image build to complete (mosb: b1)":              one(triage.Stuck, root, "waited for 2h"),
		"Pool is waiting for a new OS image build to start (mosc: worker)":       one(triage.Stuck, "blocker image-build MachineOSConfig/worker", "to start", "machine-os-builder"),
		"Pool is waiting for nodes to apply OS image (mosb: b1)":                 one(triage.Stuck, "blocker stalled MachineConfigPool/worker"),
	} {
		t.Run(message, func(t *testing.T) {
			// The builder words a pool's Updating condition by itself, so it is changed afterwards.
			source := healthy().Rendered("worker", 2*hour).Source()
			for _, o := range source.Objects {
				if o.GetKind() == triage.Pools.Kind && o.GetName() == "worker" {
					updating := map[string]any{"type": "Updating", "status": "True", "message": message, "lastTransitionTime": now.Add(-2 * hour).Format(time.RFC3339)}
					if err := unstructured.SetNestedSlice(o.Object, []any{updating}, "status", "conditions"); err != nil {
						t.Fatal(err)
					}
				}
			}
			answer.check(t, diagnose(t, source, triage.Options{}))
		})
	}
}
