package watch

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/incident"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

const noReminders = "\nincidents: {remindAfter: 0}"

// faults returns distinct causes, numbered from first up to end.
func faults(severity triage.Severity, first, end int) (findings []triage.Finding) {
	for i := first; i < end; i++ {
		name := fmt.Sprintf("app-%04d", i)
		// The engine would gather findings that differ only in names and numbers.
		summary := fmt.Sprintf("%s is broken. It lacks %c%c.", name, 'a'+i/26, 'a'+i%26)
		findings = append(findings, triage.Finding{Severity: severity, Subject: triage.Deployments.Ref("ns", name), Summary: summary})
	}
	return findings
}

// has makes one playbook report all of the findings.
func (r *rig) has(findings ...[]triage.Finding) {
	r.Playbooks = []*triage.Playbook{{ID: "fault", Run: func(*triage.Cluster) []triage.Finding { return slices.Concat(findings...) }}}
}

// expectThreads checks how many open incidents' parents show each text, and that there are no others.
func (r *rig) expectThreads(want map[string]int) {
	r.t.Helper()
	open, total := r.open(), 0
	for text, n := range want {
		total += n
		var all, matching []string
		for _, inc := range open {
			if all = append(all, r.parent(inc)); strings.Contains(r.parent(inc), text) {
				matching = append(matching, r.parent(inc))
			}
		}
		if len(matching) != n {
			r.t.Fatalf("want %d threads with %q, got %d among:\n%s", n, text, len(matching), strings.Join(all, "\n---\n"))
		}
	}
	if len(open) != total {
		r.t.Fatalf("%d threads are open, want %d", len(open), total)
	}
}

func (r *rig) parent(inc store.Incident) string {
	return storetest.Get(r.t, r.Store, func(tx *store.Tx) (store.Queued, error) { return tx.Message(inc.Thread) }).Message.String()
}

func (r *rig) openSummary() store.Incident {
	open := r.open()
	return open[slices.IndexFunc(open, func(inc store.Incident) bool { return inc.Kind == store.IncidentSummary })]
}

func TestHundredsOfCausesAreEightThreadsAndASummary(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		r := newRig(t, s, "grace: 2m"+noReminders)
		r.has(faults(triage.Warning, 0, 200), faults(triage.Blocker, 200, 300))
		r.pollFor(2, healthy)
		r.expectIncidents()
		r.pollFor(3, healthy)
		r.expectThreads(map[string]int{"degraded": 8, "🔴 prod-east: 92 more blockers and 200 more warnings\n• 🔴 app-0208 is broken.": 1})
		if parents, _ := r.said("incident"); len(parents) != 9 || !parents[8].Message.Fits() {
			t.Errorf("%d threads were started, or the summary is cut", len(parents))
		}
		if c := r.summary(); c.Blockers != 100 || c.Warnings != 200 {
			t.Errorf("the fleet's status has %+v", c)
		}
		d := storetest.Get(t, s, func(tx *store.Tx) (*triage.Diagnosis, error) { return tx.Diagnosis("prod-east") })
		status := fmt.Sprint(view.ClusterStatus(view.Cluster{Diagnosis: d, Incidents: r.open()}, r.now).Pages(chat.InMessage))
		if all, listed := strings.Count(status, "is broken."), strings.Count(status, "In the summary"); all != 300 || listed != 292 {
			t.Errorf("status shows %d causes, %d of them in the summary", all, listed)
		}

		r.has(faults(triage.Warning, 0, 2), faults(triage.Blocker, 200, 208))
		r.pollFor(1, healthy)
		r.expectThreads(map[string]int{"degraded": 8, "🟡 prod-east: 2 more warnings": 1})
		r.expectReplies()
		r.has()
		r.pollFor(1, healthy)
		r.expectIncidents(slices.Repeat([]string{"resolved"}, 9)...)
	})
}

func TestABlockerTakesAWarningsThreadAndTheWarningStaysListed(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 2m"+noReminders)
	warnings := faults(triage.Warning, 0, 8)
	r.has(warnings)
	r.pollFor(3, healthy)

	r.has(warnings, faults(triage.Blocker, 8, 9))
	r.pollFor(2, healthy)
	r.has(warnings)
	r.pollFor(1, healthy)
	r.expectThreads(map[string]int{"needs a look": 8})

	r.has(warnings, faults(triage.Blocker, 8, 9))
	r.pollFor(3, healthy)
	r.expectThreads(map[string]int{"needs a look": 7, "Cause: app-0008": 1, "1 more warning": 1})
	r.has(warnings)
	r.pollFor(5, healthy)
	r.expectThreads(map[string]int{"needs a look": 7, "1 more warning": 1})
	r.expectReplies("Resolved")
	if parents, _ := r.said("incident"); len(parents) != 10 || strings.Count(fmt.Sprint(parents), "still there, and now in the cluster's summary") != 1 {
		t.Errorf("got %v", parents)
	}
}

func TestAFurtherBlockerInTheSummaryIsNewsAndGetsTheNextFreeThread(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 1m"+noReminders)
	acknowledge := func() {
		summary := r.openSummary()
		if err := r.Track(t.Context(), "prod-east", func(t incident.Tracker) error { return t.Acknowledge(summary, "U1") }); err != nil {
			t.Fatal(err)
		}
	}
	r.has(faults(triage.Blocker, 0, 9))
	r.pollFor(2, healthy)
	acknowledge()
	r.has(faults(triage.Blocker, 0, 10))
	r.pollFor(3, healthy)
	r.expectReplies("Acknowledged", "now on Deployment ns/app-0009")
	if r.openSummary().AckedBy != "" {
		t.Error("the acknowledgement covers a blocker that came after it")
	}

	acknowledge()
	r.has(faults(triage.Blocker, 2, 10))
	r.pollFor(1, healthy)
	r.expectThreads(map[string]int{"[Acknowledge]": 6, "[Acknowledged]": 2})
	r.expectReplies("Acknowledged", "spread", "Acknowledged", "Resolved", "Resolved", "is gone, or has a thread of its own")
}

func TestTheSummaryDropsNothingThatAPollCouldNotSee(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s"+noReminders)
	r.has(faults(triage.Warning, 0, 10))
	r.Playbooks[0].When = triage.DeepOnly
	r.pollFor(3, healthy)
	r.has()
	want := map[string]int{"needs a look": 8, "2 more warnings": 1}
	r.pollFor(1, healthy)
	r.expectThreads(want)

	want["cannot be read"] = 1
	r.pollFor(1, dark)
	r.expectThreads(want)
	r.pollFor(2, scenario.Healthy(noon).Unread(triage.Pools.Resource).Source())
	if listed := r.openSummary().Listed; len(listed) != 2 {
		t.Errorf("with the pools unread it lists %v", listed)
	}
	r.pollFor(2, healthy)
	r.expectThreads(nil)
}

func TestSummariesOfManyClustersShareNoThreadAndAMovedMemberIsNotCleared(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 1m"+noReminders)
	all := append(clusters(4), "prod-east")
	r.has(faults(triage.Warning, 0, 9))
	r.poll(healthy, all...)
	r.poll(healthy, all...)
	r.has(faults(triage.Warning, 0, 9), faults(triage.Blocker, 10, 18))
	r.poll(healthy, all...)
	r.poll(healthy, all...)
	parents, _ := r.said("incident")
	text := fmt.Sprint(parents)
	if strings.Count(text, ": 9 more warnings") != 5 || strings.Count(text, "now in the cluster's summary") != 8 || strings.Contains(text, "resolved") {
		t.Errorf("got %s", text)
	}
	r.expectReplies()
}

func TestThreadsOpenedBeforeTheCapMoveToTheSummary(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	findings := faults(triage.Warning, 0, 12)
	for _, f := range findings {
		f.Playbook, f.Key = "fault", "fault/"+f.Subject.Path()
		inc := store.Incident{
			ID: f.Key, Cluster: "prod-east", Channel: "C0MAIN", Thread: "incident/" + f.Key, FirstSeen: noon, OpenedAt: noon,
			Cause: store.Cause{Kind: store.IncidentFinding, Key: f.Key, Severity: f.Severity, Finding: &f},
		}
		storetest.Update(t, r.Store, func(tx *store.Tx) error { return tx.SaveIncident(inc) })
	}
	r.has(findings)
	r.pollFor(2, healthy)
	r.expectThreads(map[string]int{"needs a look": 8, "4 more warnings": 1})
	r.expectReplies()
}

func TestWhateverComesAndGoesEachCauseIsInOnePlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	r := newRig(t, storetest.New(t), "grace: 0s"+noReminders)
	severities := make([]triage.Severity, 20)
	for range 150 {
		for range 3 {
			severities[random.IntN(len(severities))] = []triage.Severity{"", triage.Warning, triage.Blocker}[random.IntN(3)]
		}
		var findings []triage.Finding
		for i, severity := range severities {
			if severity != "" {
				findings = append(findings, faults(severity, i, i+1)...)
			}
		}
		r.has(findings)
		r.pollFor(1, healthy)

		open, places := r.open(), map[string]int{}
		warningHasThread, blockerIsListed := false, false
		for _, inc := range open {
			if inc.Kind != store.IncidentSummary {
				places[inc.Key]++
				warningHasThread = warningHasThread || inc.Severity == triage.Warning
			}
			for _, entry := range inc.Listed {
				places[entry.Key]++
				blockerIsListed = blockerIsListed || entry.Severity == triage.Blocker
			}
		}
		if len(open) > 9 || warningHasThread && blockerIsListed || len(places) != len(findings) ||
			slices.ContainsFunc(findings, func(f triage.Finding) bool { return places["fault/"+f.Subject.Path()] != 1 }) {
			t.Fatalf("after %s the causes are %q, and %d threads have %v", r.now.Sub(noon), severities, len(open), places)
		}
	}
}

func TestAFindingWithHundredsOfObjectsIsAShortThreadAndASmallRecord(t *testing.T) {
	f := triage.Finding{Key: "strict", Severity: triage.Blocker, Subject: web, Summary: "500 workloads cannot be evicted."}
	for _, one := range faults(triage.Blocker, 1, 500) {
		f.AlsoAffects, f.Details = append(f.AlsoAffects, one.Subject), append(f.Details, one.Summary)
		f.Evidence = append(f.Evidence, triage.Evidence{Object: one.Subject, Field: "status", Value: strings.Repeat("x", 200)})
		f.NextSteps = append(f.NextSteps, triage.NextStep{Text: "Scale it up.", Command: one.Subject.OC("scale", "--replicas=2")})
	}
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.has([]triage.Finding{f})
	r.pollFor(2, healthy)
	r.expectIncidents("Deployment ns/app-0001, ns/app-0002 and 497 more")
	due := storetest.Get(t, r.Store, (*store.Tx).Due)
	if record, _ := json.Marshal(r.open()[0]); len(record) > 50_000 || len(due) > 4 {
		t.Errorf("the record has %d bytes, and the thread %d messages", len(record), len(due))
	}
	f.AlsoAffects = append(f.AlsoAffects, db)
	r.has([]triage.Finding{f})
	r.pollFor(1, healthy)
	r.expectReplies("now on Deployment ns/db.")
}

func TestAFindingOfSeveralPausedPoolsIsPlannedOnlyWhenAllAre(t *testing.T) {
	a, b := triage.Pools.Ref("", "a"), triage.Pools.Ref("", "b")
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.has([]triage.Finding{{Severity: triage.Warning, Subject: a, AlsoAffects: []triage.Ref{b}, Evidence: []triage.Evidence{{Object: a, Field: "spec.paused", Value: "true"}}}})
	r.pollFor(1, healthy)
	for _, step := range [][2]string{{"a", "needs a look"}, {"b", "2 pools are paused as planned"}} {
		if err := r.PlanPause(t.Context(), "prod-east", step[0], r.now.Add(time.Hour), "U1"); err != nil {
			t.Fatal(err)
		}
		r.pollFor(1, healthy)
		r.expectIncidents(step[1])
	}
}

func TestAThreadGoesOnAsItsCauseBecomesOneOfManyAndBack(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	one, many := faults(triage.Warning, 0, 2), faults(triage.Warning, 0, 1)
	many[0].Key, many[0].AlsoAffects, many[0].Summary = "many/1f", []triage.Ref{one[1].Subject, web, db}, "4 apps are broken."
	r.has(one)
	r.pollFor(1, healthy)
	r.has(many)
	r.pollFor(1, healthy)
	r.expectIncidents("4 apps", "4 apps")
	r.has(one)
	r.pollFor(1, healthy)
	r.expectThreads(map[string]int{"app-0000 is broken": 1, "app-0001 is broken": 1})
	r.expectReplies()
}

func TestOneKindOfFaultInDifferentNamespacesIsNotOneCause(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	for _, name := range clusters(6) {
		r.has([]triage.Finding{{Key: "too-strict", Severity: triage.Blocker, Subject: triage.Deployments.Ref(name, "web")}})
		r.poll(healthy, name)
	}
	r.expectIncidents(clusters(6)...)
}
