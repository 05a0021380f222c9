package tour

import (
	"slices"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/triage"
)

func TestEachKindOfMessageOfAShiftFitsAPhone(t *testing.T) {
	now, all := time.Now(), scenario.All()
	badConfig := all[slices.IndexFunc(all, func(sc scenario.Scenario) bool { return sc.Name == "operator-config" })].Build(now).
		AddYAML(triage.Infrastructures.Resource, `{metadata: {name: cluster}, spec: {}, status: {platformStatus: {type: AWS}}}`)
	bot := bottest.New(t, bottest.Options{Clusters: map[string]*rest.Config{
		"prod-east": kube.Serving(t, badConfig).Config(),
		"staging":   another(t, scenario.BlockedDrain(now)),
	}})
	run, s := bot.Start(), bot.Slack
	s.WaitConnected(t, 2)
	incident := s.WaitMessage(t, "prod-east", "[Take it]")
	s.WaitMessage(t, "staging", "[Take it]")
	run.AwaitDelivered()

	r := newReader(t, s)
	r.open(incident).sees("prod-east", `unknown field "grafana"`, "cluster-monitoring-config", "Argo CD", "Take it").keep("walk")

	r.page.Click(t, "Take it")
	s.WaitMessage(t, "prod-east", "taken by")
	r.ask("note prod-east The change in Git is waiting for a review.")
	r.ask("snooze staging 4h")
	r.open(r.ask("handover")).sees("prod-east", "grafana", "staging", "nobody has it", "snoozed until", "waiting for a review").keep("handover")

	r.open(incident).page.Click(t, "Support case")
	s.WaitPrivate(t, slack.Approver, "I sent you the support case")
	r.page.Click(t, "✕")
	r.page.Click(t, "Messages")
	r.sees("Support case for prod-east", "grafana", "AWS", "oc adm must-gather --context prod-east", "The capture was taken").keep("support")
}
