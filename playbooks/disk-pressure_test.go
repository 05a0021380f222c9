package playbooks

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestDiskPressure(t *testing.T) {
	short := func(ago time.Duration) *scenario.Cluster {
		return healthy().NodeSays("worker-1", corev1.NodeDiskPressure, "True", "KubeletHasDiskPressure", "", ago)
	}
	run(t,
		kase{"with work pending", short(day).Rendered("worker", 2*hour), one(triage.Stuck, "blocker disk-pressure Node/worker-1").explaining("MachineConfigPool/worker")},
		kase{"at rest", short(hour), one(triage.Healthy, "warning disk-pressure Node/worker-1")},
		kase{"for a minute", short(minute), quiet(triage.Healthy)},
	)
}
