package watch

import (
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/triage"
)

func TestAThreadShowsTheChain(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.pollFor(1, paused)
	r.expectIncidents("MachineConfigPool → ")
	r.expectIncidents(" → the update waits")
}

func TestHideLogsReachesEveryDiagnosis(t *testing.T) {
	for _, hide := range []bool{false, true} {
		r := newRig(t, storetest.New(t), "grace: 0s")
		r.config.Slack.HideLogs = hide
		r.Playbooks = []*triage.Playbook{{ID: "quoting", Run: func(c *triage.Cluster) []triage.Finding {
			summary := "It crashes."
			if !c.HidesLogs() {
				summary += " It says: panic"
			}
			return []triage.Finding{{Severity: triage.Blocker, Summary: summary}}
		}}}
		r.pollFor(1, healthy)
		checked, err := r.Check(t.Context(), "prod-east", "")
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{r.expectIncidents("It crashes.")[0].Message.String(), checked.Findings[0].Summary} {
			if strings.Contains(text, "panic") == hide {
				t.Errorf("with hideLogs %v: %s", hide, text)
			}
		}
	}
}
