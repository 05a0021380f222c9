package command

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/slack"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/triage"
)

const person = labslack.Member

// A desk is a Handler on the local Slack, over a store that was filled by hand. No cluster is polled.
type desk struct {
	*labslack.Server
	t       testing.TB
	store   *store.Store
	handler *Handler
}

func newDesk(t testing.TB, s *store.Store, yaml string, clusters ...store.Cluster) *desk {
	cfg, err := config.Parse([]byte("clusters: [{name: a, kubeconfig: a}]\nslack:\n  channel: "+labslack.Channel+"\n"+yaml), "config.yaml")
	if err != nil {
		t.Fatal(err)
	}
	d := &desk{Server: labslack.New(t), t: t, store: s}
	log := slog.New(slog.DiscardHandler)
	client, err := slack.New(slack.Options{BotToken: labslack.BotToken, AppToken: labslack.AppToken, APIURL: d.APIURL(), Log: log})
	if err != nil {
		t.Fatal(err)
	}
	storetest.Update(t, s, func(tx *store.Tx) (err error) {
		for _, c := range clusters {
			err = errors.Join(err, saveCluster(tx, c))
		}
		return err
	})

	d.handler = &Handler{Store: s, Config: func() *config.Config { return cfg }, Slack: client, Now: time.Now, Log: log}
	ctx, stop := context.WithCancel(context.Background())
	var listening sync.WaitGroup
	listening.Go(func() {
		if err := client.Listen(ctx, d.handler); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() { stop(); listening.Wait(); client.Close() })
	d.WaitConnected(t, 2)
	return d
}

// saveCluster gives a stuck cluster an open incident, with evidence and a thread.
func saveCluster(tx *store.Tx, c store.Cluster) error {
	c.Since, c.PolledAt = time.Now().Add(-time.Hour), time.Now().Add(-90*time.Second)
	diagnosis := &triage.Diagnosis{Cluster: c.Name, Verdict: c.Verdict, Version: c.Version, ObservedAt: c.PolledAt}
	if c.Verdict != triage.Stuck {
		return tx.SaveCluster(c, diagnosis)
	}
	evidence := triage.Evidence{Field: "status.conditions", Value: strings.Repeat("what the operator said ", 20), Log: true}
	f := triage.Finding{Key: "k", Severity: triage.Blocker, Summary: c.Headline, Evidence: slices.Repeat([]triage.Evidence{evidence}, 5)}
	diagnosis.Findings = []triage.Finding{f}
	return errors.Join(
		tx.SaveCluster(c, diagnosis),
		tx.Enqueue(store.Outgoing{Key: c.Name, Channel: labslack.Channel, Message: chat.Say("parent")}),
		tx.MarkPosted(c.Name, "1.1", "https://slack.example.com/"+c.Name), tx.MarkSent(c.Name, 1),
		tx.SaveIncident(store.Incident{
			ID: c.Name, Cluster: c.Name, Thread: c.Name, FirstSeen: c.Since, OpenedAt: c.Since,
			Cause: store.Cause{Key: f.Key, Severity: f.Severity, Finding: &f},
		}))
}

func (d *desk) ask(channel, text string) labslack.Message {
	d.t.Helper()
	return d.Ask(d.t, person, channel, "/upgrade "+text)
}

func (d *desk) click(m labslack.Message, b labslack.Button) {
	d.t.Helper()
	if _, err := d.ClickButton(person, m, b); err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) press(m labslack.Message, label string) {
	d.t.Helper()
	if _, err := d.Click(person, m, label); err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) waiting() []store.Due { return storetest.Get(d.t, d.store, (*store.Tx).Due) }

// shows fails unless the message has each text. One that starts with "!" must be absent.
func shows(t testing.TB, m labslack.Message, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); m.Contains(text) == absent {
			t.Errorf("%q should be there: %v. Got:\n%s", text, !absent, m.Text)
		}
	}
}

var smallFleet = []store.Cluster{
	{Name: "api.example.com", Verdict: triage.Healthy, Version: "4.16.9"},
	{Name: "dev", Verdict: triage.Healthy, Version: "4.17.1", Labels: map[string]string{"env": "dev"}},
	{Name: "prod-east", Verdict: triage.Stuck, Headline: "The master pool is paused.", Labels: map[string]string{"env": "prod"}},
	{Name: "prod-west", Verdict: triage.Healthy, Version: "4.16.9", Labels: map[string]string{"env": "prod"}},
}

// largeFleet has one cluster in twenty stuck, one dark and one updating.
func largeFleet(size int) []store.Cluster {
	clusters := make([]store.Cluster, size)
	for i := range clusters {
		c := store.Cluster{Name: fmt.Sprintf("edge-%04d", i), Verdict: triage.Healthy, Version: "4.16.9", Labels: map[string]string{"env": "edge", "region": "eu"}}
		if troubles := []triage.Verdict{triage.Stuck, triage.Unknown, triage.Progressing}; i%20 < len(troubles) {
			c.Verdict, c.Target, c.Headline = troubles[i%20], "4.17.1", "The budget shop/cart allows no disruption, so worker-3 cannot drain."
		}
		clusters[i] = c
	}
	return clusters
}

func TestAnswers(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		d := newDesk(t, s, "", smallFleet...)
		for text, want := range map[string][]string{
			"":                        {"/upgrade why <cluster>", "/upgrade snooze"},
			"status":                  {"4 clusters", "1 stuck", "The master pool is paused.", "1m before this message", "[Share]", "![Next]"},
			"  STATUS  “Prod-East” ":  {"prod-east: config rollout is stuck", "Cause: The master pool is paused.", "1m before this message", "!prod-west"},
			"status `prod-*`":         {"2 clusters matching prod-*", "prod-west", "!dev"},
			"status env = PROD *west": {"1 cluster", "prod-west", "!prod-east"},
			"status api.example.com":  {"api.example.com: healthy at 4.16.9"},
			"status <http://api.example.com|api.example.com>": {"api.example.com: healthy at 4.16.9"},
			"status env=prod region!=eu":                      {"2 clusters"},
			"report prod-east 7d":                             {"## Timeline", "what the operator said", "[Share as a file]"},
			"history dev since 2020-01-31":                    {"Since 31 Jan"},
			"status env=qa":                                   {`No cluster here matches "env=qa"`},
			"status dev prod-east":                            {"2 clusters matching dev prod-east", "!prod-west", "!comma"},
			"status dev, prod-east":                           {"2 clusters"},
			"status dev prod-east env=prod":                   {"1 cluster", "The master pool is paused."},
			"status dev prod-eats":                            {"Did you mean prod-east?"},
			"status env=qa prod-*":                            {`matches all of "env=qa prod-*"`, "!,"},
			"status env=qa a=b=c":                             {`"a=b=c" is not`},
			"check env=qa a=b=c":                              {`"a=b=c" is not`},
			"history dev 2999-01-01":                          {"is in the future"},
			"report dev since 2999-01-01":                     {"is in the future"},
			"note dev":                                        {"/upgrade note <cluster> <text>"},
			"handover dev":                                    {"Nothing is open"},
			"stauts dev":                                      {"Did you mean /upgrade status dev?"},
			"frobnicate":                                      {"/upgrade help lists the commands"},
			"why prod-eats":                                   {"Did you mean prod-east?"},
			"why prod":                                        {"Did you mean prod-east or prod-west?"},
			"why":                                             {"/upgrade why <cluster>"},
			"check dev soon":                                  {`"soon" is not a version`},
			"snooze dev 01/02/2027":                           {"YYYY-MM-DD"},
			"history dev":                                     {"Nothing has happened"},
			"audit":                                           {"No fix has been asked for"},
		} {
			shows(t, d.ask(labslack.Channel, text), want...)
		}
		if got := d.ask(labslack.Channel, "status").Links; !slices.Equal(got, []string{"https://slack.example.com/prod-east"}) {
			t.Errorf("status links to %q, want the stuck cluster's thread", got)
		}
		if m := d.ask(labslack.Channel, "why <!channel>"); len(m.Mentions) > 0 {
			t.Errorf("an echo of what was typed mentions %q", m.Mentions)
		}
		if public := len(d.All()) + len(d.waiting()); public > 0 {
			t.Errorf("%d messages are public, and nobody pressed Share", public)
		}
	})
}

func TestHideLogsCoversWhatWasStoredBefore(t *testing.T) {
	d := newDesk(t, storetest.New(t), "  hideLogs: true", smallFleet...)
	shows(t, d.ask(labslack.Channel, "report prod-east"), "kept out of Slack", "!what the operator said")
}

func TestPagesHoldEveryClusterOnce(t *testing.T) {
	d := newDesk(t, storetest.New(t), "", largeFleet(300)...)
	page, seen := d.ask(labslack.Channel, "status"), []string(nil)
	shows(t, page, "page 1 of", "edge-0280", "![Previous]")
	for number := 2; ; number++ {
		seen = append(seen, regexp.MustCompile(`edge-\d+`).FindAllString(page.Text, -1)...)
		if len(page.Buttons) != 3 || page.Buttons[2].Label != "Share" {
			t.Fatalf("Share has moved:\n%s", page.Text)
		}
		if _, more := page.Button("Next"); !more {
			break
		}
		d.press(page, "Next")
		page = d.WaitPrivate(t, person, fmt.Sprintf("page %d of", number), "[Previous]")
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(seen))); len(seen) != 300 || len(distinct) != 300 {
		t.Errorf("the pages list %d clusters, %d of them different; want 300", len(seen), len(distinct))
	}
	if n := len(d.Private(person)); n != 1 {
		t.Errorf("turning pages left %d messages, want 1", n)
	}
}

func TestHomeIsPaged(t *testing.T) {
	d := newDesk(t, storetest.New(t), "", largeFleet(100)...)
	if _, err := d.OpenHome(person); err != nil {
		t.Fatal(err)
	}
	d.press(d.WaitHome(t, person, "100 clusters", "page 1 of", "5 stuck"), "Next")
	d.press(d.WaitHome(t, person, "page 2 of"), "Refresh")
	d.WaitHome(t, person, "page 1 of")
}

func TestAChannelLearnsNothingOfAHiddenCluster(t *testing.T) {
	d := newDesk(t, storetest.New(t), `
visibility:
  - {channels: ["*"], clusters: [api.example.com]}
  - {channels: [`+labslack.SecondChannel+`], clusters: [env=dev]}`, smallFleet...)
	const hidden = `There is no cluster named "prod-east" here. /upgrade status lists them.`

	shows(t, d.ask(labslack.Channel, "status"), "4 clusters")
	answer := d.ask(labslack.SecondChannel, "status")
	shows(t, answer, "2 clusters", "dev", "!prod", "!stuck")
	shows(t, d.ask(labslack.SecondChannel, "why prod-eats"), "!prod-east")
	for _, text := range []string{"status", "why", "check", "history", "report", "snooze", "unsnooze", "audit", "handover"} {
		shows(t, d.ask(labslack.SecondChannel, text+" prod-east"), hidden)
	}

	storetest.Update(t, d.store, func(tx *store.Tx) error {
		return errors.Join(tx.AddAudit(store.AuditRecord{At: time.Now(), Cluster: "prod-east"}), tx.AddAudit(store.AuditRecord{At: time.Now(), Cluster: "dev"}))
	})
	shows(t, d.ask(labslack.SecondChannel, "audit"), "dev", "!prod-east")

	// A button's value comes back from outside, so it gets no more than typing would.
	for b, want := range map[labslack.Button]string{
		{Action: actionShare, Value: "status prod-east"}:  hidden,
		{Action: actionPage, Value: "0 status prod-east"}: hidden,
		{Action: actionPage, Value: "0 snooze dev"}:       "no longer works",
		{Action: actionPage, Value: "nonsense"}:           "no longer works",
	} {
		before := len(d.Private(person))
		d.click(answer, b)
		d.Wait(t, "an answer to "+b.Value, func() bool { return len(d.Private(person)) > before })
		shows(t, d.Private(person)[before], want)
	}
	if waiting := d.waiting(); len(waiting) > 0 {
		t.Errorf("this was shared: %v", waiting)
	}

	if _, err := d.OpenHome(person); err != nil {
		t.Fatal(err)
	}
	shows(t, d.WaitHome(t, person, "1 cluster"), "api.example.com", "only the clusters that every channel may see", "!dev", "!prod")
}

func TestShareTwicePostsOnce(t *testing.T) {
	d := newDesk(t, storetest.New(t), "", smallFleet...)
	click := chat.Click{
		Origin: chat.Origin{User: person, Channel: labslack.SecondChannel}, Message: chat.Ref{Channel: labslack.SecondChannel, TS: "1.1"},
		Action: actionShare, Value: "status", Private: true,
	}
	d.handler.Click(t.Context(), click)
	d.handler.Click(t.Context(), click)
	if waiting := d.waiting(); len(waiting) != 1 || waiting[0].Channel != labslack.SecondChannel {
		t.Errorf("the outbox holds %v, want one post to the channel of the click", waiting)
	}
}

func TestShareAsksForAnInviteAndKeepsTheAnswer(t *testing.T) {
	d := newDesk(t, storetest.New(t), "", smallFleet...)
	answer := d.ask(labslack.UninvitedChannel, "status")
	d.press(answer, "Share")
	d.WaitPrivate(t, person, "Invite me")
	shows(t, d.Current(answer), "4 clusters")
}

// BenchmarkStatus times /upgrade status from the typed line to the answer showing in the local Slack.
func BenchmarkStatus(b *testing.B) {
	for _, size := range []int{100, 1000} {
		b.Run(fmt.Sprint(size, "-clusters"), func(b *testing.B) {
			d := newDesk(b, storetest.New(b), "", largeFleet(size)...)
			var took []time.Duration
			for b.Loop() {
				start := time.Now()
				answer := d.ask(labslack.Channel, "status")
				took = append(took, time.Since(start))
				shows(b, answer, fmt.Sprint(size, " clusters"))
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}
