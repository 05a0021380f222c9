package tour

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/lab/slack"
)

func TestEachKindOfButtonAnswersWhereItWasClicked(t *testing.T) {
	for _, view := range []string{"channel", "thread"} {
		t.Run("in the "+view, func(t *testing.T) { everyButton(t, view == "thread") })
	}
}

// everyButton presses each button of an incident, far from the foot of its channel and of its thread.
func everyButton(t *testing.T, inThread bool) *slack.Server {
	now := time.Now()
	// Slack's clock stands still, so that no trigger runs out on a busy machine.
	s := slack.New(t, slack.Options{Now: func() time.Time { return now }})
	bot := bottest.New(t, bottest.Options{Slack: s, Clusters: map[string]*rest.Config{"prod-east": kube.Serving(t, scenario.PausedMaster(now)).Config()}})
	run := bot.Start()
	s.WaitConnected(t, 2)
	incident := s.WaitMessage(t, "prod-east", "["+resume+"]")
	run.AwaitDelivered()
	for i := range 20 {
		s.Say(slack.Member, slack.Channel, fmt.Sprintf("Later message %d", i+1))
	}

	r := newReader(t, s)
	if r.sees("Later message 20"); r.page.OnScreen(t, resume) {
		t.Fatal("the incident is not out of sight")
	}
	if inThread {
		r.open(incident)
	}
	press := func(user, label string, answer ...string) {
		t.Helper()
		r.page.Become(t, user)
		r.page.Click(t, label)
		for _, text := range answer {
			run.Await(fmt.Sprintf("%q is on screen after %s", text, label), func() bool { return r.page.OnScreen(t, text) })
		}
	}
	press(slack.Member, resume, "Refused: "+resume+" on prod-east", "Who can approve")
	if !inThread {
		r.keep("answer")
	}
	press(slack.Member, "Support case", "Nothing was sent")
	press(slack.Member, "Check again", "The cause is still there on prod-east")
	press(slack.Member, "Acknowledge", "Acknowledged", "acknowledged by")
	press(slack.Member, "Acknowledged", "already acknowledged")
	press(slack.Member, "Snooze 4h", "Unsnooze", "snoozed until")
	press(slack.Approver, "Take it", "taken by")
	press(slack.Approver, "Support case", "I sent you the support case for prod-east")
	press(slack.Approver, "Preview", "Preview: "+resume, "spec.paused")
	press(slack.Approver, resume, "Approved: "+resume+" on prod-east")
	// Undo is on a reply, so only the thread has it.
	r.open(s.WaitReply(t, incident, "[Undo]")).page.Click(t, "Undo")
	press(slack.Approver, "Approve", "Approved: Pause master pool again on prod-east")
	return s
}
