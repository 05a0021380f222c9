package watch

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

// updating has been under way for an hour at noon, with nothing wrong.
func (r *rig) updating(minutes int) {
	r.t.Helper()
	for range minutes {
		r.pollFor(1, healthyUpgrade(r.now, 60+int(r.now.Sub(noon).Minutes())))
	}
}

func (r *rig) finish() { r.pollFor(1, healthyUpgrade(r.now, upgradeMinutes)) }

// alsoFinds adds findings to those of the real playbooks.
func (r *rig) alsoFinds(findings ...triage.Finding) {
	r.finds(findings...)
	r.Playbooks = append(r.Playbooks, playbooks.All()...)
}

func (r *rig) expectUpgrade(texts ...string) store.Queued {
	r.t.Helper()
	parents, replies := r.said("upgrade")
	r.expect(replies)
	for _, text := range texts {
		if unwanted, ok := strings.CutPrefix(text, "!"); !ok {
			r.expect(parents, text)
		} else if got := parents[0].Message.String(); strings.Contains(got, unwanted) {
			r.t.Fatalf("%q should not be in:\n%s", unwanted, got)
		}
	}
	return parents[0]
}

func since(at time.Time, f triage.Finding) triage.Finding {
	f.Since = at
	return f
}

func TestAnIncidentHasOneDurationWhateverHappensToIt(t *testing.T) {
	for _, release := range []string{"this", "earlier"} {
		r := newRig(t, storetest.New(t), "grace: 0s")
		r.alsoFinds(since(noon.Add(-40*time.Minute), blocker("a", "x", web)))
		r.updating(5)
		if release == "earlier" {
			inc := r.open()[0]
			inc.BeganAt = time.Time{}
			storetest.Update(t, r.Store, func(tx *store.Tx) error { return tx.SaveIncident(inc) })
		} else {
			r.alsoFinds()
		}
		r.updating(1)
		r.alsoFinds(since(r.now, blocker("a", "x", web)))
		r.updating(4)
		r.expectIncidents("is stuck for 45m")
		r.alsoFinds(since(r.now, blocker("b", "y", triage.Nodes.Ref("", "other"))))
		r.updating(2)
		r.expectUpgrade("Blocked: b y.")
		r.alsoFinds()
		r.updating(1)
		r.expectIncidents("resolved after 52m")
		_, replies := r.said("incident")
		r.expect(replies[len(replies)-1:], "Resolved after 52m")
		r.finish()
		r.expectUpgrade("how long:\n• 52m: b y. Before that: a x.\nThere was nothing to compare with")
	}
}

func TestAnOldWarningIsStuckFromWhenItBecameABlocker(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 2m")
	f := since(noon.Add(-50*time.Minute), blocker("a", "x", web))
	f.Severity = triage.Warning
	r.alsoFinds(f)
	r.updating(10)
	f.Severity = triage.Blocker
	r.alsoFinds(f)
	r.updating(7)
	r.alsoFinds()
	r.finish()
	r.expectIncidents("resolved after 7m")
	r.expectUpgrade("• 7m: a x.")
}

func TestAnEarlierReleasesHoldupsOfOneIncidentAreJoined(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.alsoFinds()
	r.updating(1)
	up := r.upgrade()
	up.Holdups = []store.Holdup{
		{Incident: "i", Summary: "First.", From: noon.Add(-30 * time.Minute), Until: noon.Add(-time.Minute), FixedBy: []string{"U1"}},
		{Incident: "i", Summary: "Second.", From: noon.Add(-time.Minute), Until: noon},
	}
	storetest.Update(t, r.Store, func(tx *store.Tx) error { return tx.SaveUpgrade(up) })
	r.finish()
	r.expectUpgrade("how long:\n• 30m: Second. Before that: First. Fix approved by @U1\nThere")
}

func TestAnAgeInsideACauseMovesInStepsOfFiveMinutes(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	state := scenario.Healthy(noon).Updating(scenario.NextPatch, 0).WaitingOn("etcd").Source()
	says := func(nodes int) {
		f := blocker("a", "x", web)
		f.Summary = fmt.Sprintf("%d nodes went down %s ago.", nodes, triage.Age(r.now.Sub(noon)+52*time.Minute))
		f.Details = []string{f.Summary}
		r.finds(f)
		r.pollFor(1, state)
	}
	for range 9 {
		says(2)
	}
	parent, upgrade := r.expectIncidents("2 nodes went down 57m ago")[0], r.expectUpgrade("Blocked: 2 nodes went down 57m ago")
	if parent.Version != 2 || upgrade.Version != 2 {
		t.Errorf("in nine minutes the parent had %d versions, and the upgrade %d", parent.Version, upgrade.Version)
	}
	says(3)
	r.expectIncidents("3 nodes went down 1h 1m ago")
	r.expectUpgrade("Blocked: 3 nodes went down 1h 1m ago")
}
