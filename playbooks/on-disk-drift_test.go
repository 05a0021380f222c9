package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

// failing is a worker rollout whose first node has reported a reason for an hour.
func failing(reason string) *scenario.Cluster {
	return healthy().Rendered("worker", hour).Told("worker-0").Failing("worker-0", reason, hour)
}

func TestOnDiskDrift(t *testing.T) {
	const root, against = "blocker on-disk-drift Node/worker-0", "unexpected on-disk state validating against rendered-worker-a: "
	run(t,
		kase{"mode", failing(against + `mode mismatch for file: "/etc/motd"; expected: -rw-r--r--/420/0644`), one(triage.Stuck, root, "/etc/motd has another mode")},
		kase{"gone", failing(against + `could not stat file "/usr/local/bin/rpm-ostree-hook": lstat: no such file`), one(triage.Stuck, root, "/usr/local/bin/rpm-ostree-hook is missing")},
		kase{"known only from the pool", failing(against + `content mismatch for file "/etc/motd"`).With(func(c *scenario.Cluster) { c.Unread(triage.Nodes.Resource) }), one(triage.Stuck, root, "/etc/motd")},
		kase{"a reason that lingers on a node that is done", healthy().Annotated("worker-0", "reason", against+`content mismatch for file "/etc/motd"`), quiet(triage.Healthy)},
	)
}

func TestMissingKernelArguments(t *testing.T) {
	const root, against = "blocker on-disk-drift Node/worker-0", "unexpected on-disk state validating against rendered-worker-a: "
	tuned := withSource("50-tuning", noAnnotations, "{kernelArguments: [nosmt, state]}", true)
	run(t,
		kase{"missing", failing(against + "Missing expected kernel arguments: [nosmt]").With(tuned),
			one(triage.Stuck, root, "Missing expected kernel arguments: [nosmt]", "MachineConfig 50-tuning sets the kernel argument nosmt", "rpm-ostree kargs").without("file")},
		kase{"a file, beside an argument that is also a word", failing(against + `content mismatch for file "/etc/motd"`).With(tuned), one(triage.Stuck, root, "/etc/motd differs").without("kernel")},
	)
}
