package playbooks

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

// journalled is a source with one unit's journal on worker-1.
type journalled struct {
	triage.Source
	unit  string
	lines []string
}

func (j journalled) Journal(_ context.Context, node, unit string) string {
	if node != "worker-1" || unit != j.unit {
		return ""
	}
	return strings.Join(j.lines, "\n")
}

func TestAJournalIsQuoted(t *testing.T) {
	line := func(ago time.Duration, message string) string {
		return now.Add(-ago).Format("Jan 02 15:04:05.000000") + " worker-1 program[7]: " + message
	}
	failing := func(reason string) *scenario.Cluster {
		return healthy().Rendered("worker", 2*hour).Told("worker-1").Failing("worker-1", reason, hour)
	}
	const (
		downRoot, osRoot = "blocker node-down Node/worker-1", "blocker os-update-failed Node/worker-1"

		lease    = `E0612 11:50:00.000000    7 controller.go:145] "Failed to ensure lease exists, will retry" err="dial tcp: lookup api-int.example.com on 192.0.2.2:53: no such host"`
		ofAPod   = `E0612 11:59:00.000000    7 pod_workers.go:190] "Error syncing pod, skipping" err="open /data: permission denied"`
		bootFull = "error: Installing kernel: regfile copy: No space left on device"
		oldOS    = `unexpected on-disk state validating against rendered-worker-a: expected target osImageURL "registry.example.com/os@sha256:aa", have "registry.example.com/os@sha256:bb"`
		vague    = "failed to update OS to registry.example.com/os@sha256:aa: error running rpm-ostree rebase: exit status 1"
	)
	down := healthy().Down("worker-1", hour)
	for _, k := range []struct {
		kase
		unit  string
		lines []string
	}{
		{kase{"the kubelet on its node", down, one(triage.Degraded, downRoot, "The journal of kubelet on worker-1 says", "api-int.example.com").without("permission denied")},
			"kubelet", []string{"-- Logs begin --", line(10*minute, lease), line(minute, ofAPod)}},
		{kase{"not from before it went down", down, one(triage.Degraded, downRoot).without("api-int")}, "kubelet", []string{line(day, lease), line(200*day, lease)}},
		{kase{"why the new OS was dropped", failing(oldOS), one(triage.Stuck, osRoot, "booted back into the old OS", "No space left on device")},
			"ostree-finalize-staged", []string{line(hour+5*minute, bootFull), line(hour+5*minute, "ostree-finalize-staged.service: Failed with result 'exit-code'.")}},
		{kase{"not from an earlier update", failing(oldOS), one(triage.Stuck, osRoot).without("No space")}, "ostree-finalize-staged", []string{line(9*day, bootFull)}},
		{kase{"why a rebase fails", failing(vague), one(triage.Stuck, osRoot, "journal of rpm-ostreed", "No space left on device")},
			"rpm-ostreed", []string{line(minute, "Txn Rebase on /org/projectatomic/rpmostree1/rhcos failed: Writing content object: No space left on device")}},
	} {
		t.Run(k.name, func(t *testing.T) {
			source := journalled{k.cluster.Source(), k.unit, k.lines}
			k.want.check(t, deep(t, source))
			hidden := prose(diagnose(t, source, triage.Options{HideLogs: true}).Findings[0])
			if strings.Contains(hidden, "api-int") || strings.Contains(hidden, "No space left") {
				t.Errorf("a hidden log is quoted:\n%s", hidden)
			}
		})
	}
}
