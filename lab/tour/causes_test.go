package tour

import (
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

func TestEveryCauseAndItsFixAreOnTheFirstScreen(t *testing.T) { everyCause(t) }

// everyCause types why in the scenario of each playbook, and returns the workspace.
func everyCause(t *testing.T) *slack.Server {
	bot := bottest.New(t, bottest.Options{
		Clusters: map[string]*rest.Config{"prod-east": kube.Shared(t).Config()},
		// Only the command reads the cluster, so that no poll sees a scenario half built.
		Config: `{poll: "@every 1h", polling: {upgrading: 1h}, fixes: {allowDangerous: [release-lock, lift-status-rule]}}`,
	})
	bot.Start().AwaitDelivered()
	bot.Slack.WaitConnected(t, 2)
	r := newReader(t, bot.Slack)
	for _, sc := range scenario.All() {
		t.Run(sc.Name, func(t *testing.T) {
			now := time.Now()
			kube.Serving(t, sc.Build(now))
			root := triage.Diagnose(t.Context(), sc.Build(now).Source(), playbooks.All(), triage.Options{Now: now, Deep: true}).Findings[0]

			r.t = t
			r.page.Go(t, bot.Slack.URL()+"#channel="+slack.PrivateChannel)
			r.page.Type(t, "/upgrade why prod-east")
			answer := bot.Slack.WaitPrivate(t, slack.Approver)
			defer bot.Slack.Delete(answer)
			// The channel shows the answer's end. The first words are enough, and come before any age, which moves.
			r.sees(strings.Join(strings.Fields(root.Summary)[:3], " "))
			if len(root.Fixes) > 0 {
				r.sees(answer.Buttons[0].Label)
			}
		})
	}
	return bot.Slack
}
