package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/triage"
)

func TestUnreconcilable(t *testing.T) {
	const reason = "can't reconcile config rendered-worker-a with rendered-worker-b: ignition passwd user section contains unsupported changes: unreconcilable"
	const root = "blocker unreconcilable Node/worker-0"
	run(t,
		kase{"on the pool's target", failing(reason), one(triage.Stuck, root, "passwd user section").without("pinned")},
		kase{"pinned after the pool moved on", failing(reason).Rendered("worker", 30*minute), one(triage.Stuck, root, "stays pinned", "oc annotate node/worker-0")},
		kase{"a reason that lingers", healthy().Annotated("worker-0", "reason", reason), quiet(triage.Healthy)},
	)
}

func TestTheSourceOfAnUnreconcilableConfig(t *testing.T) {
	const root, cannot = "blocker unreconcilable Node/worker-0", "can't reconcile config rendered-worker-a with rendered-worker-b: "
	disks := withSource("98-disks", noAnnotations, "{config: {storage: {disks: [{device: /dev/sdb}]}}}", true)
	run(t,
		kase{"a section", failing(cannot + "ignition disks section contains changes: unreconcilable").With(disks), one(triage.Stuck, root, "MachineConfig 98-disks sets the disks section")},
		kase{"another section", failing(cannot + "ignition raid section contains changes: unreconcilable").With(disks), one(triage.Stuck, root).without("98-disks")},
		kase{"a report of several lines", failing(cannot + "invalid config: warning: File \"notes\" has no mode\nerror: path not absolute: unreconcilable").With(withSource("50-notes", noAnnotations, withFile("notes"), true)),
			one(triage.Stuck, root, "in place: path not absolute", "MachineConfig 50-notes sets the file notes")},
	)
}
