package view

import (
	"flag"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/slack"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/triage"
)

// bait would mention, link or format if it were taken for markup.
const bait = "<!channel> <@U1> <https://evil.example.com|go> `x`"

var hostile = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"", bait, "<!here>", "@everyone", "<!subteam^S1>", "<#C1>", "https://evil.example.com", "```", "*a* _b_ ~c~", "&lt;", "\n\n", "\x00\xff", "🧨", " ",
	}))
	text := strings.Join(rapid.SliceOfN(piece, 0, 4).Draw(t, "pieces"), "")
	return strings.Repeat(text, rapid.SampledFrom([]int{1, 1, 1, 10, 300}).Draw(t, "repeats"))
})

// A world is a fleet and its records, with every text that a cluster could supply taken from a hostile few.
type world struct {
	texts []string
	next  int
	nodes int
}

func (w *world) text() string {
	w.next++
	return w.texts[w.next%len(w.texts)]
}

func (w *world) ref() triage.Ref {
	return triage.Ref{Kind: "Node", Namespace: w.text(), Name: w.text()}
}

func (w *world) finding() triage.Finding {
	f := triage.Finding{Key: w.text(), Severity: triage.Blocker, Subject: w.ref(), Summary: bait + w.text(), Details: []string{w.text(), w.text()}}
	f.Fixes = []triage.Fix{{Title: w.text(), Command: w.text(), Effect: w.text()}}
	for i := range w.nodes {
		f.AlsoAffects, f.Explains = append(f.AlsoAffects, w.ref()), append(f.Explains, w.ref())
		if i < 2*mostEvidence {
			f.Evidence = append(f.Evidence, triage.Evidence{Object: w.ref(), Field: w.text(), Value: w.text(), Manager: w.text(), Command: w.text(), Log: i%3 == 0})
			f.NextSteps = append(f.NextSteps, triage.NextStep{Text: w.text(), Command: w.text()})
			f.Consequences = append(f.Consequences, triage.Finding{Subject: w.ref(), Summary: w.text()})
		}
	}
	return f
}

func (w *world) diagnosis() *triage.Diagnosis {
	d := &triage.Diagnosis{
		Cluster: w.text(), Verdict: triage.Stuck, ObservedAt: now, Upgrade: &triage.Upgrade{From: w.text(), To: w.text()},
		Findings: []triage.Finding{w.finding()}, BlindSpots: []triage.BlindSpot{{What: w.text(), Why: w.text()}},
		Readiness: &triage.Readiness{Target: w.text(), Risks: []triage.UpdateRisk{{Name: w.text(), Message: w.text(), URL: "https://evil.example.com"}}},
	}
	for i := range w.nodes {
		d.Progress.Nodes = append(d.Progress.Nodes, triage.NodeProgress{Name: w.text(), Step: w.text(), Since: now})
		d.Progress.Pools = append(d.Progress.Pools, triage.PoolProgress{Name: w.text(), Updated: i % 7, Total: i % 5})
		d.Waiting = append(d.Waiting, triage.Symptom{Subject: w.ref(), Trouble: triage.IsNotReady})
	}
	return d
}

func tag(i int) string { return fmt.Sprintf("№%d№", i) }

func (w *world) fleet(size int) (fleet Fleet) {
	for i := range size {
		fleet.Clusters = append(fleet.Clusters, store.Cluster{
			Name: tag(i) + w.text(), Verdict: verdicts[i%len(verdicts)], Since: ago(time.Hour), PolledAt: now,
			Headline: w.text(), Version: w.text(), Target: w.text(), PausedPools: []string{w.text()}, NextUpdate: []string{w.text()},
		})
	}
	return fleet
}

// messages renders every kind of message. Of a long answer it takes the ends and one page between.
func (w *world) messages(t *rapid.T, fleet Fleet) []chat.Message {
	d := w.diagnosis()
	f := &d.Findings[0]
	inc := store.Incident{
		ID: "i", Cluster: w.text(), Verdict: triage.Stuck, Version: w.text(), Target: w.text(), FirstSeen: now,
		Cause: store.Cause{Kind: store.IncidentFinding, Severity: f.Severity, Summary: f.Summary, Finding: f, BlindSpots: d.BlindSpots},
	}
	group, resolved, dark := inc, inc, inc
	for i, c := range fleet.Clusters {
		group.Members = append(group.Members, store.Member{Cluster: c.Name, Resolved: i%2 == 1})
	}
	resolved.ResolvedAt, dark.Kind = now, store.IncidentBlind
	up := store.Upgrade{Cluster: w.text(), From: w.text(), To: w.text(), StartedAt: now, Progress: d.Progress, Holdups: []store.Holdup{{Summary: w.text(), From: now}}}
	up.Harm, up.Mended, up.Comparison = w.text(), f.Explains, &triage.Comparison{Before: now, Until: now, Broken: f.AlsoAffects}
	ended := up
	ended.EndedAt = now
	events := []store.Event{{Cluster: w.text(), At: now, Kind: store.EventCauseChanged, Summary: w.text()}}
	past := Past{Cluster: fleet.Clusters[0], Since: now, Events: events, Upgrades: []store.Upgrade{up, ended}}
	audit := []store.AuditRecord{{At: now, Cluster: w.text(), Subject: w.text(), Detail: w.text(), Before: w.text(), After: w.text()}}

	risk := triage.UpdateRisk{Name: w.text(), Message: w.text(), URL: w.text(), Exposure: triage.Exposed}
	precedent := store.Precedent{Incident: resolved, Fix: w.text(), Note: store.Event{Summary: w.text(), UserName: w.text()}}
	before := HappenedBefore(w.text(), slices.Repeat([]triage.UpdateRisk{risk}, w.nodes), slices.Repeat([]store.Precedent{precedent}, 3))

	messages := append(Proof(inc, true), Incident(inc, nil, now), Incident(group, nil, now), Incident(resolved, nil, now), Incident(dark, nil, now),
		IncidentReply(inc, events[0]), Reminder(inc, now, nil, nil), before, Checked(inc, d), Upgrade(up, now), Upgrade(ended, now))
	for _, doc := range []*Document{
		Status(fleet, w.text(), now), Why(Cluster{Diagnosis: d}, true, now), Check(d, now), History(past, now), Audit(audit, w.text(), false, now),
		Report(past, &triage.Diagnosis{Cluster: w.text(), BlindSpots: d.BlindSpots}, audit, true, now),
		Digest(Period{Since: now, Due: now, Fleet: fleet, Events: events, Fixes: []store.AppliedFix{{Cluster: w.text(), Title: w.text()}}}, now),
	} {
		pages := doc.Pages(chat.InMessage)
		messages = append(messages, pages[0], rapid.SampledFrom(pages).Draw(t, "page"), pages[len(pages)-1])
	}
	return messages
}

// The local Slack refuses a payload that is over any limit, and reports what in it is live.
func TestAnyFleetStaysTextAndInsideTheLimits(t *testing.T) {
	seeded(t, 20)
	workspace, client := localSlack(t)
	ctx := t.Context()

	rapid.Check(t, func(t *rapid.T) {
		w := &world{texts: rapid.SliceOfN(hostile, 1, 7).Draw(t, "texts"), nodes: rapid.OneOf(rapid.Just(500), rapid.IntRange(1, 500)).Draw(t, "nodes")}
		fleet := w.fleet(rapid.OneOf(rapid.Just(1000), rapid.IntRange(1, 1000)).Draw(t, "clusters"))
		everyClusterIsOnOnePage(t, fleet)

		if err := client.PublishHome(ctx, labslack.Member, Status(fleet, "", now).Pages(chat.InHome)[0]); err != nil {
			t.Fatal(err)
		}
		shown := []labslack.Message{workspace.Home(labslack.Member)}
		for _, m := range w.messages(t, fleet) {
			ref, err := client.Post(ctx, chat.Post{Channel: labslack.Channel, Message: m})
			if err != nil {
				t.Fatalf("%v:\n%s", err, m)
			}
			shown = append(shown, workspace.Current(labslack.Message{Channel: ref.Channel, TS: ref.TS}))
		}
		for _, m := range shown {
			if len(m.Mentions)+len(m.Links) > 0 || m.Text == "" || m.Channel != "" && m.Fallback == "" {
				t.Fatalf("live mentions %q, live links %q, fallback %q in:\n%s", m.Mentions, m.Links, m.Fallback, m.Text)
			}
		}
		if !slices.ContainsFunc(shown, func(m labslack.Message) bool { return m.Contains("Cause: " + bait) }) {
			t.Fatal("no message shows the cause as the cluster wrote it")
		}
	})
}

func everyClusterIsOnOnePage(t *rapid.T, fleet Fleet) {
	seen := map[string]int{}
	for _, page := range Status(fleet, "", now).Pages(chat.InMessage) {
		if !page.Fits() {
			t.Fatalf("this page would be cut:\n%s", page)
		}
		for _, block := range page.Blocks {
			for _, item := range block.Items {
				seen["№"+strings.Split(item[0].Text, "№")[1]+"№"]++
			}
		}
	}
	for i := range fleet.Clusters {
		if seen[tag(i)] != 1 {
			t.Fatalf("cluster %d is listed %d times", i, seen[tag(i)])
		}
	}
}

// seeded makes a property test quick and repeatable, unless the command line says otherwise.
func seeded(t *testing.T, checks int) {
	settings := map[string]int{"rapid.seed": 1, "rapid.checks": checks}
	flag.Visit(func(given *flag.Flag) { delete(settings, given.Name) })
	for name, value := range settings {
		if err := flag.Set(name, fmt.Sprint(value)); err != nil {
			t.Fatal(err)
		}
	}
}

func localSlack(t *testing.T) (*labslack.Server, *slack.Client) {
	workspace := labslack.New(t)
	client, err := slack.New(slack.Options{BotToken: labslack.BotToken, AppToken: labslack.AppToken, APIURL: workspace.APIURL(), Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return workspace, client
}
