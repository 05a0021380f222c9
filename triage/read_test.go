package triage_test

import (
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestAFailedProbeIsABlindSpotOnlyOnceItIsListed(t *testing.T) {
	now := time.Now()
	source := scenario.Healthy(now).Unread(triage.Budgets.Resource).Source()
	for lists, want := range []int{0, 1, 1} {
		p := &triage.Playbook{ID: "probe", Reads: []triage.Readable{triage.Budgets}, Ahead: []triage.EarlyRead{triage.Budgets.EarlyProbe(triage.Filter{})}}
		p.Run = func(c *triage.Cluster) []triage.Finding {
			if _, state := triage.Budgets.Probe(c, triage.Filter{}); state != triage.Unread {
				t.Errorf("the probe's state is %v", state)
			}
			for range lists {
				triage.Budgets.List(c, triage.Filter{})
			}
			return nil
		}
		if d := triage.Diagnose(t.Context(), source, []*triage.Playbook{p}, triage.Options{Now: now, Deep: true}); len(d.BlindSpots) != want {
			t.Errorf("after %d lists the blind spots are %v", lists, d.BlindSpots)
		}
	}
}
