package watch

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/incident"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func (r *rig) open() []store.Incident {
	return storetest.Get(r.t, r.Store, func(tx *store.Tx) ([]store.Incident, error) { return tx.OpenIncidents("prod-east") })
}

// silence acknowledges and snoozes all that is open.
func (r *rig) silence() {
	r.t.Helper()
	for _, inc := range r.open() {
		if err := r.Track(r.t.Context(), "prod-east", func(t incident.Tracker) error { return t.Acknowledge(inc, "U1") }); err != nil {
			r.t.Fatal(err)
		}
	}
	if _, err := r.Snooze(r.t.Context(), "prod-east", r.now.Add(8*time.Hour), "U1"); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) expectSilenced(want ...bool) {
	r.t.Helper()
	open := r.open()
	if !slices.EqualFunc(open, want, func(inc store.Incident, want bool) bool {
		return inc.Snoozed(r.now) == want && (inc.AckedBy != "") == want
	}) {
		r.t.Fatalf("want silenced: %v; got %+v", want, open)
	}
}

// upgradeTheBot leaves the incidents as an earlier release stored them.
func (r *rig) upgradeTheBot() {
	for _, inc := range r.open() {
		inc.Edition = 0
		storetest.Update(r.t, r.Store, func(tx *store.Tx) error { return tx.SaveIncident(inc) })
	}
}

// finds replaces the playbooks with some that report these findings.
func (r *rig) finds(findings ...triage.Finding) {
	r.Playbooks = nil
	for _, f := range findings {
		r.Playbooks = append(r.Playbooks, &triage.Playbook{ID: f.Playbook, Run: func(*triage.Cluster) []triage.Finding { return []triage.Finding{f} }})
	}
}

func blocker(playbook, key string, objects ...triage.Ref) triage.Finding {
	return triage.Finding{Playbook: playbook, Key: key, Severity: triage.Blocker, Subject: objects[0], AlsoAffects: objects[1:], Summary: playbook + " " + key + "."}
}

func explaining(f triage.Finding, objects ...triage.Ref) triage.Finding {
	f.Explains = objects
	return f
}

func down(nodes ...string) triage.Source {
	c := scenario.Healthy(noon)
	for _, node := range nodes {
		c.Down(node, 2*time.Hour)
	}
	return c.Source()
}

var (
	web, db  = triage.Deployments.Ref("ns", "web"), triage.Deployments.Ref("ns", "db")
	settings = triage.ConfigMaps.Ref("ns", "settings")
	dns      = triage.Operators.Ref("", "dns")
	degraded = scenario.Healthy(noon).Degraded("dns", "Odd", "odd", time.Hour).Degraded("storage", "Odd", "odd", time.Hour).Source()
)

func TestAThreadGoesOnWhenOneOfTwoDeadNodesReturns(t *testing.T) {
	for _, left := range []string{"worker-0", "worker-1"} {
		r := newRig(t, storetest.New(t), "grace: 1m")
		r.pollFor(2, down("worker-0", "worker-1"))
		r.silence()
		r.pollFor(3, down(left))
		r.expectIncidents("Node " + left + " has")
		r.pollFor(3, down("worker-0", "worker-1"))
		r.expectReplies("Acknowledged", "Snoozed")
		r.expectSilenced(true)
	}
}

func TestABlockerThatGainsANodeIsAnnounced(t *testing.T) {
	for _, next := range []string{"worker-0", "worker-2"} { // one takes over the key, and one does not
		r := newRig(t, storetest.New(t), "grace: 1m")
		r.pollFor(2, down("worker-1"))
		r.silence()
		r.pollFor(5, down("worker-1", next))
		r.expectReplies("Acknowledged", "Snoozed", "It has spread: now on Node "+next+".", "snooze is over")
		r.expectSilenced(false)
		due := storetest.Get(t, r.Store, (*store.Tx).Due)
		if !strings.Contains(fmt.Sprint(due), "/evidence/1/0") {
			t.Errorf("no new evidence was posted: %v", due)
		}
	}
}

func TestAClusterWhoseBlockerSpreadsLeavesItsGroup(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 1m")
	for range 2 {
		r.poll(down("worker-1"), append(clusters(5), "prod-east")...)
	}
	r.pollFor(3, down("worker-1", "worker-2"))
	r.expectIncidents("5 clusters", "worker-2")
}

func TestWhatASilencedThreadMakesOfItsNextFindings(t *testing.T) {
	pod := func(name string) triage.Ref { return triage.Pods.Ref("ns", name) }
	citing := func(f triage.Finding, object triage.Ref) triage.Finding {
		f.Evidence = []triage.Evidence{{Object: object}}
		return f
	}
	type F = []triage.Finding
	for name, test := range map[string]struct {
		before, after F
		upgraded      bool
		news          string
		silenced      []bool
	}{
		"a key reused for other objects":    {F{blocker("pull", "quay", web)}, F{blocker("pull", "quay", db)}, false, "now on Deployment ns/db", []bool{false}},
		"the same across an upgrade":        {F{blocker("pull", "quay", web)}, F{blocker("pull", "quay", db)}, true, "now on Deployment ns/db", []bool{false}},
		"objects count for more than a key": {F{blocker("pull", "quay", web)}, F{blocker("pull", "quay", db), blocker("pull", "quay/ns/web", web)}, false, "", []bool{true, false}},
		"another fault of the same object":  {F{blocker("pull", "quay", web)}, F{blocker("crash", "web", web)}, false, "cause has changed", []bool{false}},
		"another key for the same subject":  {F{blocker("pod", "pull", web)}, F{blocker("pod", "crash", web)}, false, "cause has changed", []bool{false}},
		"a pod's replacement":               {F{blocker("pod", "crash", pod("a-1"))}, F{blocker("pod", "crash", pod("a-2"))}, false, "", []bool{true}},
		"a second pod":                      {F{blocker("pod", "crash", pod("a"))}, F{blocker("pod", "crash", pod("a"), pod("b"))}, false, "now on Pod ns/b", []bool{false}},

		"an upgrade renames it":            {F{blocker("pod", "web", web)}, F{blocker("pull", "quay", web)}, true, "", []bool{true}},
		"an upgrade finds a deeper object": {F{blocker("pod", "web", web)}, F{explaining(blocker("config", "parse", settings), web)}, true, "", []bool{true}},
		"an upgrade moves the subject":     {F{blocker("pod", "web", web)}, F{citing(blocker("pod", "settings", settings), web)}, true, "", []bool{true}},
		"an upgrade keeps only the key":    {F{blocker("pod", "web", web)}, F{blocker("pod", "web", settings)}, true, "", []bool{true}},
		"an upgrade joins two":             {F{blocker("pod", "web", web), blocker("pod", "db", db)}, F{blocker("pull", "quay", web, db)}, true, "", []bool{true, true}},
		"it spreads during an upgrade":     {F{blocker("pod", "web", web)}, F{blocker("pull", "quay", web, db)}, true, "now on Deployment ns/db", []bool{false}},
		"another fault during an upgrade":  {F{blocker("pod", "web", web)}, F{blocker("pull", "quay", db)}, true, "cause has changed", []bool{false}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, storetest.New(t), "grace: 1m")
			r.finds(test.before...)
			r.pollFor(2, healthy)
			r.silence()
			if test.upgraded {
				r.upgradeTheBot()
			}
			r.finds(test.after...)
			r.pollFor(4, healthy)

			replies := slices.Concat(slices.Repeat([]string{"Acknowledged"}, len(test.before)), slices.Repeat([]string{"Snoozed"}, len(test.before)))
			if test.news != "" {
				replies = append(replies, test.news, "snooze is over")
			}
			r.expectReplies(replies...)
			r.expectSilenced(test.silenced...)
			if got, want := r.open()[0].Summary, test.after[len(test.after)-1].Summary; got != want {
				t.Errorf("the first thread says %q, want %q", got, want)
			}
		})
	}
}

func TestUnexplainedBlockersThatAnUpgradeExplainsStaySilenced(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 1m")
	r.finds()
	r.pollFor(2, degraded)
	r.silence()
	r.upgradeTheBot()
	first := explaining(blocker("config", "parse", settings), dns)
	first.NextSteps = []triage.NextStep{{Text: "Remove that field."}}
	r.finds(first, explaining(blocker("pull", "quay", web), triage.Operators.Ref("", "storage")))
	r.pollFor(10, degraded)
	thread := r.expectIncidents("Cause: config parse.")[0]
	r.expectReplies("Acknowledged", "Snoozed")
	r.expectSilenced(true)
	var evidence string
	for _, key := range []string{"/evidence/0/0", "/evidence/0/1"} {
		evidence += storetest.Get(t, r.Store, func(tx *store.Tx) (store.Queued, error) { return tx.Message(thread.Key + key) }).Message.String()
	}
	if !strings.Contains(evidence, "Remove that field.") {
		t.Errorf("the replies still say:\n%s", evidence)
	}

	r.now = r.now.Add(8 * time.Hour)
	r.pollFor(1, degraded)
	r.expectIncidents("config parse.", "pull quay.")
}

func TestAWarningThatAnUpgradeFoldsIntoABlockerIsResolvedOnlyWithIt(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	warning := blocker("pod", "db", db)
	warning.Severity = triage.Warning
	r.finds(blocker("pod", "web", web), warning)
	r.pollFor(1, healthy)
	r.upgradeTheBot()
	r.finds(explaining(blocker("memory", "full", triage.Nodes.Ref("", "worker-0")), web, db))
	r.pollFor(3, healthy)
	r.expectReplies()
	r.finds()
	r.pollFor(1, healthy)
	r.expectReplies("Resolved", "Resolved")
}

func TestAResolvedThreadsSnoozeDoesNotCoverOtherObjects(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.finds(blocker("pull", "quay", web))
	r.pollFor(1, healthy)
	r.silence()
	r.finds()
	r.pollFor(1, healthy)
	r.finds(blocker("pull", "quay", db))
	r.pollFor(1, healthy)
	r.expectIncidents("resolved", "pull quay.")
	r.expectSilenced(false)
}

func TestAnUnreadFurtherKindKeepsOpenOnlyAThreadThatDrewOnIt(t *testing.T) {
	routes := triage.Kind[struct{}]{Resource: triage.Resource{Group: "route.openshift.io", Version: "v1", Kind: "Route", Plural: "routes", Namespaced: true}}
	for subject, want := range map[triage.Ref]string{web: "resolved", routes.Ref("ns", "web"): "Cause: "} {
		r := newRig(t, storetest.New(t), "grace: 0s")
		r.finds(blocker("first", "cause", subject))
		r.pollFor(1, degraded)
		r.Playbooks = []*triage.Playbook{{ID: "reading", Reads: []triage.Readable{routes}, Run: func(c *triage.Cluster) []triage.Finding {
			routes.Get(c, "ns", "web")
			return nil
		}}}
		denied := *degraded
		denied.Forbidden = []triage.Resource{routes.Resource}
		r.pollFor(2, &denied)
		r.expectIncidents(want, "No known cause")
	}
}
