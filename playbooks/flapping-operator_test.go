package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestAFlappingOperator(t *testing.T) {
	const console = " flapping-operator ClusterOperator/console"
	polls := func() []*scenario.Cluster { return replayOf("flapping-operator") }

	one(triage.Healthy, "warning"+console, "The console operator is flapping: it has failed at least 4 times in 21m", "i/o timeout").check(t, replay(t, polls()...))
	one(triage.Stuck, "blocker"+console).check(t, replay(t, changed(polls(), func(c *scenario.Cluster, _ int) {
		c.Updating(scenario.NextPatch, 40*minute).WaitingOn("console")
	})...))

	t.Run("three spells are too few", func(t *testing.T) { quiet(triage.Healthy).check(t, replay(t, polls()[2:]...)) })
	t.Run("spells that last have findings of their own", func(t *testing.T) {
		quiet(triage.Healthy).check(t, replay(t, changed(polls(), func(c *scenario.Cluster, poll int) {
			if poll%2 == 0 {
				c.Unavailable("console", "RouteHealth_FailedGet", "timeout", hour)
			}
		})...))
	})
	t.Run("it has long been well", func(t *testing.T) {
		quiet(triage.Healthy).check(t, replay(t, append(polls(), scenario.Healthy(now.Add(30*minute)))...))
	})
	t.Run("each spell comes with a node's update", func(t *testing.T) {
		one(triage.Progressing, "note nodes-updating Node/worker-0").check(t, replay(t, changed(polls(), func(c *scenario.Cluster, _ int) {
			c.Rendered("worker", 10*minute).Draining("worker-0", minute)
		})...))
	})
}
