package command_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/mco"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

// A seat is an approver's place in one channel of a whole running bot.
type seat struct {
	*labslack.Server
	t       *testing.T
	channel string
}

func (s seat) ask(line string, want ...string) labslack.Message {
	s.t.Helper()
	answer := s.Ask(s.t, labslack.Approver, s.channel, line)
	if !answer.Contains(want...) {
		s.t.Fatalf("%s should show %q, and shows:\n%s", line, want, answer.Text)
	}
	return answer
}

func (s seat) press(m labslack.Message, label string) {
	s.t.Helper()
	if _, err := s.Click(labslack.Approver, m, label); err != nil {
		s.t.Fatal(err)
	}
}

func TestEveryCommandThroughAStuckUpgrade(t *testing.T) {
	server := kube.Serving(t, scenario.PausedMaster(time.Now()))
	expired, err := server.Expired()
	if err != nil {
		t.Fatal(err)
	}
	clock := &bottest.Clock{}
	b := bottest.New(t, bottest.Options{
		Slack: labslack.New(t, labslack.Options{Now: clock.Now}), Now: clock.Now,
		Clusters: map[string]*rest.Config{"prod-east": server.Config(), "lost": expired},
		Config:   `digests: [{name: hourly, schedule: "@every 1h", channel: ` + labslack.PrivateChannel + `}]`,
	})
	run := b.Start()
	s := seat{b.Slack, t, labslack.SecondChannel}
	thread := s.WaitMessage(t, "prod-east", "[Resume master pool]")
	s.WaitMessage(t, "lost: cannot be read")
	s.WaitConnected(t, 2)
	run.AwaitDelivered()

	status := s.ask("/upgrade status", "1 stuck", "1 unreadable", "master pool is paused", "401")
	if len(status.Links) != 2 {
		t.Errorf("status links to %q, want both threads", status.Links)
	}
	s.ask("/upgrade status prod-east", "is stuck", "master nodes: 1 of 3 (paused)")
	s.ask("/upgrade check prod-east", "would be blocked", "master pool is paused")
	s.ask("/upgrade check prod-east to v9.9.9", "the update to 9.9.9")
	s.ask("/upgrade check prod-east 4.20.1", "the update to 4.20.1")
	s.ask("/upgrade check lost", "too little could be read", "401")
	s.ask("/upgrade why lost", "too little could be read", "401")

	s.ask("/upgrade snooze PROD-EAST 2 hours", "Snoozed 1 incident")
	s.WaitMessage(t, "prod-east", "[Unsnooze]")
	s.ask("/upgrade status", "snoozed until", "by @"+labslack.Approver)
	s.ask("/upgrade unsnooze prod-east", "Nothing is snoozed")
	s.WaitReply(t, thread, "Snooze ended by @"+labslack.Approver)
	s.ask("/upgrade plan prod-east mastr", `no pool named "mastr"`, "master, worker")
	s.ask("/upgrade plan prod-east Master 2w", "marked as planned")
	s.WaitMessage(t, "the master pool is paused as planned")
	s.ask("/upgrade plan prod-east master off", "no longer marked")
	s.ask("/upgrade plan prod-east worker 1y", "marked as planned")
	s.ask("/upgrade note prod-east Ann paused it, on purpose?", "Noted")
	s.WaitReply(t, thread, "Note by approver: Ann paused it, on purpose?")
	s.ask("/upgrade handover", "The master pool is paused", "nobody has it", "Ann paused it", "worker pool, until")
	s.ask("/upgrade unplan prod-east worker", "no longer marked")

	s.press(s.ask("/upgrade why prod-east", "Cause:", "[Resume master pool]"), "Next")
	s.press(s.WaitPrivate(t, labslack.Approver, "page 2 of 2", "spec.paused", "Mozilla", "oc patch"), "Previous")
	s.press(s.WaitPrivate(t, labslack.Approver, "prod-east", "Cause:", "page 1 of 2"), "Resume master pool")
	run.Await("the upgrade finishes", func() bool {
		if err := mco.Step(t.Context(), server.Client()); err != nil {
			t.Log(err)
		}
		return slices.ContainsFunc(s.All(), func(m labslack.Message) bool { return m.Contains("prod-east: upgraded") })
	})
	s.ask("/upgrade audit", "prod-east", "Resume master pool", "approved by @"+labslack.Approver, "spec.paused: true → false")
	s.ask("/upgrade audit lost", "No fix has been asked for")
	s.ask("/upgrade history prod-east", "upgraded", "Found: The master pool is paused", "Snoozed until", "Upgrade completed")

	report := s.ask("/upgrade report prod-east", "# Upgrade report: prod-east", "## Timeline")
	run.AwaitDelivered()
	if public := s.Messages(s.channel); len(public) > 0 {
		t.Fatalf("nobody pressed Share, and this is public:\n%s", public[0].Text)
	}
	s.press(report, "Share as a file")
	shared := s.WaitMessage(t, "Report on prod-east", "Shared by @"+labslack.Approver)
	s.Wait(t, "the report's file", func() bool { return len(s.Thread(shared)) > 0 })
	file := s.Thread(shared)[0].File
	for _, want := range []string{"spec.paused", "owned by Mozilla", "approved by approver.", "Snooze ended by approver.", "Upgrade completed"} {
		if !strings.HasSuffix(file.Name, ".md") || !strings.Contains(file.Content, want) {
			t.Errorf("%q is missing from %s:\n%s", want, file.Name, file.Content)
		}
	}

	s.press(status, "Share")
	s.WaitMessage(t, "2 clusters", "Shared by @"+labslack.Approver)
	s.Wait(t, "the private answer goes", func() bool { return s.Current(status).Text == "" })

	// A digest that fell due while the bot was down.
	run.AwaitDelivered()
	run.Stop()
	clock.Advance(2 * time.Hour)
	run = b.Start()
	digest := s.WaitMessage(t, "Upgrade digest", "Sent late", "Finished", "Resume master pool", "approved by @"+labslack.Approver, "Versions")
	if digest.Contains("last polled") {
		t.Errorf("the digest describes the fleet as it was before the outage:\n%s", digest.Text)
	}
	if digest.Channel != labslack.PrivateChannel || len(digest.Links) == 0 {
		t.Errorf("the digest is in %s, with links %q", digest.Channel, digest.Links)
	}
	run.AwaitPolls(2)
	run.AwaitDelivered()
	if n := len(s.Messages(labslack.PrivateChannel)); n != 1 {
		t.Errorf("%d digests were sent, want 1", n)
	}
}

func TestARenamedCommandGivesItsOwnName(t *testing.T) {
	b := bottest.New(t, bottest.Options{
		Slack:    labslack.New(t, labslack.Options{Command: "/ocp"}),
		Clusters: map[string]*rest.Config{"prod-east": kube.Serving(t, scenario.Healthy(time.Now())).Config()},
		Config:   "slack: {command: /ocp}",
	})
	b.Start()
	s := seat{b.Slack, t, labslack.Channel}
	s.WaitConnected(t, 2)
	s.ask("/ocp hlep", "Did you mean /ocp help?")
	if help := s.ask("/ocp help", "/ocp why <cluster>"); help.Contains("/upgrade") {
		t.Errorf("the old name shows:\n%s", help.Text)
	}
}
