package playbooks

import (
	"fmt"
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// replayOf returns the polls in which a playbook that takes a memory fires, or nil.
func replayOf(playbook string) []*scenario.Cluster {
	for _, r := range scenario.Replays() {
		if r.Playbook == playbook {
			return r.Build(now)
		}
	}
	return nil
}

func changed(polls []*scenario.Cluster, change func(c *scenario.Cluster, poll int)) []*scenario.Cluster {
	for i, c := range polls {
		change(c, i)
	}
	return polls
}

func TestARebootLoop(t *testing.T) {
	loop := one(triage.Stuck, "blocker reboot-loop Node/worker-0", "Node worker-0 is in a reboot loop: it has rebooted at least 3 times in 16m", "has not finished its update")
	check := func(name string, want want, polls []*scenario.Cluster) {
		t.Run(name, func(t *testing.T) {
			d := replay(t, polls...)
			d.Findings = lists.Filter(d.Findings, func(f triage.Finding) bool { return f.Severity != triage.Note })
			want.check(t, d)
		})
	}
	boots := func(id func(poll int) string) []*scenario.Cluster {
		return changed(replayOf("reboot-loop"), func(c *scenario.Cluster, poll int) { c.Node("worker-0").Status.NodeInfo.BootID = id(poll) })
	}
	check("by its boot ids", loop, replayOf("reboot-loop"))
	check("by its outages, where it gives no boot id", loop, boots(func(int) string { return "" }))
	check("one poll alone", quiet(triage.Progressing), replayOf("reboot-loop")[4:])
	check("two reboots, the first seen only once the node was down", quiet(triage.Progressing), replayOf("reboot-loop")[:4])
	check("a network that comes and goes", quiet(triage.Progressing), boots(func(int) string { return "same" }))
	check("one config after another", quiet(triage.Progressing), changed(replayOf("reboot-loop"), func(c *scenario.Cluster, poll int) {
		c.Annotated("worker-0", "currentConfig", fmt.Sprint("rendered-worker-", poll/2))
	}))
}
