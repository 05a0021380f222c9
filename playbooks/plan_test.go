package playbooks

import (
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/internal/standing"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func planOf(t *testing.T, c *scenario.Cluster, to string) (steps, next string) {
	t.Helper()
	d := diagnose(t, c.Source(), triage.Options{Deep: true, Target: to})
	if d.Readiness.Plan == nil {
		return "", ""
	}
	for _, step := range d.Readiness.Plan.Steps {
		steps += map[bool]string{true: "\n[x] ", false: "\n[ ] "}[step.Done] + step.Text
	}
	step := standing.NextStep(d)
	return steps, step.Text + " $ " + step.Command
}

func TestThePlanForAFarRelease(t *testing.T) {
	start := healthy().At("4.18.3").Offered("stable-4.19", "4.19.2", "4.19.10").Capped("logs", "loki.v6", `"4.19"`).AdminGate("ack-4.18-apis", "APIs go.")
	want := `
[x] Update the add-on operators that do not allow 4.19.
[ ] Set the channel to eus-4.20.
[ ] Let every pool finish, then pause worker.
[ ] Pass the gates for 4.19: ack-4.18-apis.
[ ] Update to 4.19.10.
[ ] Update the add-on operators that do not allow 4.20: loki.v6.
[ ] Pass the gates for 4.20. They show once the hop before has finished.
[ ] Update to 4.20.2.
[ ] Resume worker. Each of those nodes reboots once.`
	if got, _ := planOf(t, start, "4.20.2"); got != want {
		t.Errorf("got%s", got)
	}
	got, _ := planOf(t, healthy().At("4.21.3").Offered("fast-4.22"), "5.1.0")
	for _, want := range []string{"[x] Set the channel to fast-4.22.", "Update to a release of 5.0 that", "[ ] Set the channel to fast-5.1.", "Update to 5.1.0."} {
		if !strings.Contains(got, want) || strings.Contains(got, "pause") {
			t.Errorf("want %q and no pause in%s", want, got)
		}
	}
}

func TestMidwayADeepPassSaysWhichStepIsNext(t *testing.T) {
	paused := func() *scenario.Cluster {
		return healthy().At("4.18.3").Offered("eus-4.20", "4.19.10").Paused("worker", "oc", 2*day)
	}
	halfway := func() *scenario.Cluster {
		return paused().Updating("4.19.10", day).Rendered("worker", day-hour).Completed(day-2*hour).Offered("eus-4.20", "4.20.2")
	}
	for want, c := range map[string]*scenario.Cluster{
		"step 5 of 9 is next. Update to 4.19.10. $ oc adm upgrade --to 4.19.10":   paused(),
		"step 5 of 9 is next. Wait until the update to 4.19.10 has finished.":     paused().Updating("4.19.10", hour),
		"step 7 of 9 is next. Pass the gates for 4.20: ack-4.19-apis.":            halfway().AdminGate("ack-4.19-apis", "APIs go."),
		"step 8 of 9 is next. Update to 4.20.2.":                                  halfway(),
		"step 9 of 9 is next. Resume worker. Each of those nodes reboots once. $": halfway().Updating("4.20.2", 5*hour).Completed(3 * hour),
	} {
		if steps, next := planOf(t, c, ""); !strings.Contains(next, want) {
			t.Errorf("got %q, want %q, in%s", next, want, steps)
		}
	}
}

func TestThereIsNoPlanForOneHop(t *testing.T) {
	for name, c := range map[string]*scenario.Cluster{
		"an EUS channel alone":     healthy().At("4.18.3").Offered("eus-4.20"),
		"a pause alone":            healthy().Paused("worker", "oc", day),
		"a pause at the EUS minor": healthy().At("4.20.1").Offered("eus-4.20").Paused("worker", "oc", day).Updating("4.20.2", 5*hour).Rendered("worker", 4*hour).Completed(3 * hour),
	} {
		for _, to := range []string{"", c.Version().Status.Desired.Version} {
			if steps, _ := planOf(t, c, to); steps != "" {
				t.Errorf("%s: got%s", name, steps)
			}
		}
	}
}
