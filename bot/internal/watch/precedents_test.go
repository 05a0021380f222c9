package watch

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/triage"
)

// happenedBefore returns the waiting replies of that name, and checks that they mention nobody.
func (r *rig) happenedBefore() (replies []store.Queued) {
	for _, due := range storetest.Get(r.t, r.Store, (*store.Tx).Due) {
		if strings.Contains(due.Key, "/evidence/before/") {
			reply := storetest.Get(r.t, r.Store, func(tx *store.Tx) (store.Queued, error) { return tx.Message(due.Key) })
			if replies = append(replies, reply); strings.Contains(reply.Message.String(), "@") {
				r.t.Errorf("somebody is mentioned in:\n%s", reply.Message)
			}
		}
	}
	return replies
}

func TestAThreadSaysWhatEndedItsCauseElsewhere(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		r := newRig(t, s, "grace: 0s")
		// had gives a cluster the cause, and does something about it before it ends.
		had := func(cluster string, act func(store.Incident, triage.Fix)) {
			r.poll(paused, cluster)
			inc := storetest.Get(t, s, func(tx *store.Tx) ([]store.Incident, error) { return tx.OpenIncidents(cluster) })[0]
			act(inc, inc.Finding.Fixes[0])
			r.poll(healthy, cluster)
			r.deliver()
			storetest.Update(t, s, func(tx *store.Tx) error { return tx.MarkPosted(inc.Thread, "1", "https://slack.example.com/"+cluster) })
			r.now = r.now.Add(2 * time.Hour)
		}
		had("oldest", func(store.Incident, triage.Fix) { r.expect(r.happenedBefore()) })
		had("slack", func(inc store.Incident, fix triage.Fix) { r.applied(inc.Cluster, inc.Key, fix, store.AuditWorked) })
		had("terminal", func(inc store.Incident, fix triage.Fix) {
			storetest.Update(t, s, func(tx *store.Tx) error {
				return tx.AddAudit(store.AuditRecord{At: r.now, Cluster: inc.Cluster, Action: store.AuditApproved, Fix: fix.ID, Subject: fix.Subject.String()})
			})
		})
		had("hand", func(inc store.Incident, fix triage.Fix) {
			r.applied(inc.Cluster, inc.Key, fix, store.AuditDidNotWork)
			storetest.Update(t, s, func(tx *store.Tx) error {
				return tx.AddNote(store.Event{Cluster: inc.Cluster, At: r.now, User: "U1", UserName: "ana", Summary: "Changed it in Git."})
			})
		})
		r.pollFor(2, paused)
		replies := r.happenedBefore()
		r.expect(replies, "• hand, 2 Mar 2026 09:20 UTC: resolved after 8h 47m, with no fix by the bot. (thread)\nLast note, by ana: Changed it in Git.\n"+
			"• terminal, 2 Mar 2026 09:20 UTC: resolved after 6h 45m, by the fix “Resume master pool” from a terminal. (thread)\n"+
			"• slack, 2 Mar 2026 09:20 UTC: resolved after 4h 43m, by the fix “Resume master pool”. (thread)")
		if got := fmt.Sprintf("%#v", replies[0].Message); strings.Contains(got, "oldest") || !strings.Contains(got, "https://slack.example.com/hand") {
			t.Errorf("got %s", got)
		}
	})
}

func TestAThreadNamesOnlyClustersThatItsChannelMaySee(t *testing.T) {
	r := newRig(t, storetest.New(t), `
grace: 0s
routes: [{clusters: env=prod, channel: C0PROD}]
visibility: [{channels: [C0PROD], clusters: env=prod}]`)
	f := blocker("a", "x", web)
	f.Severity = triage.Warning
	r.finds(f)
	r.poll(healthy, "prod-west", "secret-1")
	r.deliver()
	r.finds(blocker("a", "x", web))
	r.pollFor(1, healthy)
	replies := r.happenedBefore()
	if r.expect(replies, "prod-west, 2 Mar 2026 12:00 UTC: still open"); strings.Contains(replies[0].Message.String(), "secret") {
		t.Errorf("got %s", replies[0].Message)
	}
}

func TestAThreadNamesTheRisksThatTheClusterWasExposedTo(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.amends(func(d *triage.Diagnosis) {
		d.KnownRisks = []triage.UpdateRisk{
			{Name: "Maybe", Message: "Routes may fail.", URL: "https://example.com/1", Exposure: triage.ExposureUnknown},
			{Name: "Never", Exposure: triage.NotExposed},
			{Name: "Surely", Message: "Pods crash.", URL: "https://issues.redhat.com/2", Exposure: triage.Exposed},
		}
	})
	r.pollFor(2, paused)
	replies := r.happenedBefore()
	r.expect(replies, "\n• Surely (prod-east was exposed). Pods crash. https://issues.redhat.com/2\n"+
		"• Maybe (prod-east may have been exposed). Routes may fail. https://example.com/1")
	if strings.Contains(replies[0].Message.String(), "Never") {
		t.Errorf("got %s", replies[0].Message)
	}
}
