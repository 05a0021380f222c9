package bot_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

func stuckBot(t *testing.T, config string) *bottest.Bot {
	return bottest.New(t, bottest.Options{Clusters: prodEast(kube.Serving(t, scenario.PausedMaster(time.Now()))), Config: config})
}

func countWith(messages []labslack.Message, text string) int {
	return len(slices.DeleteFunc(messages, func(m labslack.Message) bool { return !m.Contains(text) }))
}

func TestTheLogNamesASelectorThatMatchesNoCluster(t *testing.T) {
	b := stuckBot(t, "fixes: {rules: [{clusters: [prod-eats], disabled: true}]}")
	run := b.Start()
	run.Await("it is named at the start", func() bool { return strings.Contains(run.Log(), "selector=prod-eats") })
	b.Configure("fixes: {freezes: [{clusters: [prod-wets], until: 2099-01-01}]}")
	run.Await("it is named after an edit", func() bool { return strings.Contains(run.Log(), "key=fixes.freezes[0].clusters selector=prod-wets") })
}

func TestGuestsSilenceNothingAndMembersAreToldOfABlocker(t *testing.T) {
	b := stuckBot(t, "")
	run := b.Start()
	thread := b.Slack.WaitMessage(t, "[Acknowledge]")
	b.Slack.WaitConnected(t, 2)
	commands := []string{"/upgrade snooze prod-east", "/upgrade plan prod-east master 52w"}
	for _, line := range commands {
		b.Slack.Ask(t, labslack.Guest, labslack.Channel, line)
	}
	button, _ := thread.Button("Acknowledge")
	for _, button.Action = range []string{"incident.ack", "incident.snooze", "incident.plan"} {
		if _, err := b.Slack.ClickButton(labslack.Guest, thread, button); err != nil {
			t.Fatal(err)
		}
	}
	b.Slack.Wait(t, "five refusals", func() bool { return countWith(b.Slack.Private(labslack.Guest), "Only full members") == 5 })
	click(t, b, labslack.Guest, thread, "Check again")
	b.Slack.WaitPrivate(t, labslack.Guest, "still there")
	run.AwaitDelivered()
	if countWith(append(b.Slack.Thread(thread), b.Slack.Current(thread)), labslack.Guest) > 0 {
		t.Fatal(b.Slack.Transcript())
	}

	if answer := b.Slack.Ask(t, labslack.Member, labslack.Channel, "/upgrade plan prod-east worker"); !answer.Contains("planned until") || answer.Contains("blocker") {
		t.Errorf("a pool that blocks nothing: %s", answer)
	}
	for _, line := range commands {
		if answer := b.Slack.Ask(t, labslack.Member, labslack.Channel, line); !answer.Contains("This silences a blocker: The master pool is paused") {
			t.Errorf("%s: %s", line, answer)
		}
	}
	b.Slack.WaitReply(t, thread, "Snoozed", "This is a blocker")
	b.Slack.WaitReply(t, thread, "marked as planned", "This is a blocker")
	b.Slack.WaitMessage(t, "paused as planned, and is still a blocker", "[Acknowledge] [Unsnooze] [Check again]")
}

func TestASecondTapOnAcknowledgeSnoozesNothing(t *testing.T) {
	b := stuckBot(t, "")
	b.Start()
	thread := b.Slack.WaitMessage(t, "[Acknowledge]")
	place := slices.IndexFunc(thread.Buttons, func(b labslack.Button) bool { return b.Label == "Acknowledge" })
	click(t, b, labslack.Member, thread, "Acknowledge")
	after := b.Slack.WaitMessage(t, "acknowledged by @"+labslack.Member)
	if !slices.EqualFunc(thread.Buttons, after.Buttons, func(a, b labslack.Button) bool { return a.Action == b.Action }) {
		t.Fatalf("the buttons moved:\n%s", after)
	}
	click(t, b, labslack.Member, after, after.Buttons[place].Label)
	b.Slack.WaitPrivate(t, labslack.Member, "already acknowledged by @"+labslack.Member)
}

func TestAClickOutlivesAKillAndCountsOnce(t *testing.T) {
	b := stuckBot(t, "")
	first := b.StartBinary()
	thread := b.Slack.WaitMessage(t, "["+resume+"]")
	first.AwaitDelivered()
	// Every click begins by asking who clicked, so none gets further before the kill.
	b.Slack.Inject(labslack.Fault{Kind: labslack.Hang, Method: "users.info", Times: labslack.Always})
	click(t, b, labslack.Member, thread, "Acknowledge")
	approval, err := b.Slack.Click(labslack.Approver, thread, resume)
	if err != nil {
		t.Fatal(err)
	}
	first.Kill()
	b.Slack.ClearFaults()

	second := b.StartBinary()
	b.Slack.WaitReply(t, thread, "Acknowledged by @"+labslack.Member)
	b.Slack.WaitReply(t, thread, "@"+labslack.Approver)
	b.Slack.WaitConnected(t, 2)
	if _, err := b.Slack.Replay(approval); err != nil {
		t.Fatal(err)
	}
	second.AwaitPolls(2)
	if audit := b.Slack.Ask(t, labslack.Member, labslack.Channel, "/upgrade audit"); strings.Count(audit.Text, "approved by") != 1 || audit.Contains("refused") {
		t.Errorf("want one request:\n%s", audit)
	}
}

func TestARelabelledClusterLeavesItsChannelAndIsFixedInTheNew(t *testing.T) {
	labelled := func(team string) string {
		return `
clusters: [{name: prod-east, kubeconfig: prod-east.kubeconfig, labels: {team: ` + team + `}}]
routes: [{clusters: team=a, channel: C0PLATFORM}, {clusters: team=b, channel: C0PRIVATE}]
visibility: [{channels: [C0PLATFORM], clusters: team=a}, {channels: [C0PRIVATE], clusters: team=b}]`
	}
	b := stuckBot(t, labelled("a"))
	run := b.Start()
	old := b.Slack.WaitMessage(t, "["+resume+"]")
	run.AwaitDelivered()
	b.Configure(labelled("b"))
	b.Slack.Wait(t, "both messages to move", func() bool { return len(b.Slack.Messages(labslack.PrivateChannel)) == 2 })
	writesToOld := func() (n int) {
		for _, call := range b.Slack.Calls("chat.postMessage", "chat.update") {
			if call.Args.Get("channel") == old.Channel {
				n++
			}
		}
		return n
	}
	before, moved := writesToOld(), b.Slack.Messages(labslack.PrivateChannel)
	thread := moved[slices.IndexFunc(moved, func(m labslack.Message) bool { return m.Contains("[" + resume + "]") })]
	b.Slack.WaitReply(t, thread, "spec.paused")
	click(t, b, labslack.Approver, thread, resume)
	b.Slack.WaitReply(t, thread, "@"+labslack.Approver)
	run.AwaitPolls(2)
	run.AwaitDelivered()
	if writesToOld() != before {
		t.Error(b.Slack.Transcript())
	}
}
