package approval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
	"github.com/upgradebot/upgradebot/triage/report"
)

const (
	// clockSlack allows for a cluster's clock that is a little behind the bot's.
	clockSlack = time.Minute
	// mostTerminalFixes keeps a flood of Events out of a thread.
	mostTerminalFixes = 5
)

// A terminalFix is what an Event says of a run of "upgradebot fix". Anybody who may create Events can write one,
// so it is shown as plain text, with its source, and nothing is decided on it.
type terminalFix struct {
	fix   triage.Fix
	user  string
	event triage.Ref
	at    time.Time
}

// recordTerminalFixes looks for Events only while an open incident has a fix that the cluster no longer needs.
func (d *Desk) recordTerminalFixes(ctx context.Context, cluster Cluster, diagnosis *triage.Diagnosis) error {
	incidents, err := store.Read(ctx, d.opts.Store, func(tx *store.Tx) ([]store.Incident, error) { return tx.Incidents(cluster.Name, d.opts.Now()) })
	if err != nil {
		return err
	}
	events := approvalEvents{cluster: cluster, byNamespace: map[string][]corev1.Event{}}
	for _, inc := range incidents {
		var found []terminalFix
		for _, fix := range fixesGone(inc, diagnosis) {
			candidates, err := events.about(ctx, fix.Steps[0].Target)
			if err != nil {
				return err
			}
			for _, event := range candidates {
				if applied, ok := parseTerminalFix(event, fix); ok && applied.at.After(inc.FirstSeen.Add(-clockSlack)) {
					found = append(found, applied)
				}
			}
		}
		if len(found) == 0 {
			continue
		}
		slices.SortStableFunc(found, func(a, b terminalFix) int { return a.at.Compare(b.at) })
		found = found[max(0, len(found)-mostTerminalFixes):]
		if err := d.opts.Store.Update(ctx, func(tx *store.Tx) error { return d.recordOnce(tx, cluster, inc, found) }); err != nil {
			return err
		}
	}
	return nil
}

// fixesGone returns the fixes that an open incident had at the last poll, and that this one would have seen and did not.
func fixesGone(inc store.Incident, diagnosis *triage.Diagnosis) []triage.Fix {
	if inc.Resolved() || inc.Finding == nil || inc.Finding.Deep && !diagnosis.Deep {
		return nil
	}
	var needed []triage.Fix
	for _, f := range diagnosis.Findings {
		needed = append(needed, f.AllFixes()...)
	}
	return slices.DeleteFunc(inc.Finding.AllFixes(), func(fix triage.Fix) bool {
		return len(fix.Steps) == 0 || slices.ContainsFunc(needed, func(other triage.Fix) bool {
			return other.ID == fix.ID && other.Subject == fix.Subject && other.Title == fix.Title && len(other.Steps) > 0
		})
	})
}

// approvalEvents reads each namespace's FixApproved Events once.
type approvalEvents struct {
	cluster     Cluster
	byNamespace map[string][]corev1.Event
}

func (a approvalEvents) about(ctx context.Context, target triage.Target) ([]corev1.Event, error) {
	namespace := cmp.Or(target.Namespace, metav1.NamespaceDefault)
	if events, read := a.byNamespace[namespace]; read {
		return events, nil
	}
	source, err := live.New(a.cluster.Read)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	items, err := source.Read(ctx, triage.Query{Resource: triage.Events.Resource, Namespace: namespace, Fields: "reason=FixApproved"})
	events := make([]corev1.Event, len(items))
	for i, item := range items {
		err = errors.Join(err, json.Unmarshal(item, &events[i]))
		events[i].CreationTimestamp.Time = events[i].CreationTimestamp.Add(-source.Skew()) // to the bot's clock
	}
	a.byNamespace[namespace] = events
	return events, err
}

// parseTerminalFix takes only the user's name from the message. It reports false for an approval in Slack, or of another fix.
func parseTerminalFix(event corev1.Event, fix triage.Fix) (terminalFix, bool) {
	user, ofFix := strings.CutPrefix(event.Message, fmt.Sprintf("%s (%s): approved by ", fix.Title, fix.ID))
	user, inTerminal := strings.CutSuffix(user, " in a terminal")
	user = report.Inert(triage.Clip(triage.Mask(strings.Join(strings.Fields(user), " ")), 100))
	applied := terminalFix{fix: fix, user: user, event: triage.Events.Ref(event.Namespace, event.Name), at: event.CreationTimestamp.Time}
	return applied, ofFix && inTerminal && string(event.InvolvedObject.UID) == fix.Steps[0].Target.UID
}

// recordOnce adds to the audit log, which the report quotes, and to the thread. The log also says what was recorded before.
func (d *Desk) recordOnce(tx *store.Tx, cluster Cluster, inc store.Incident, found []terminalFix) error {
	known, err := tx.Audit(store.AuditFilter{Cluster: cluster.Name, Since: inc.FirstSeen.Add(-clockSlack)})
	if err != nil {
		return err
	}
	for _, applied := range found {
		id := applied.event.String()
		if slices.ContainsFunc(known, func(r store.AuditRecord) bool { return r.Offer == id }) {
			continue
		}
		who := fmt.Sprintf(`Approved in a terminal by "%s", says Event %s.`, applied.user, applied.event.Path())
		err := tx.AddAudit(store.AuditRecord{
			At: applied.at, Cluster: cluster.Name, Action: store.AuditApproved, Offer: id,
			Fix: applied.fix.ID, Title: applied.fix.Title, Subject: applied.fix.Subject.String(), UserName: applied.user, Detail: who,
		})
		if err == nil && inc.Thread != "" && d.opts.Config().Visible(inc.Channel, cluster.Name, cluster.Labels) {
			err = tx.Enqueue(store.Outgoing{Parent: inc.Thread, Message: terminalFixMessage(cluster.Name, &applied.fix, who)})
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return nil
}

func terminalFixMessage(cluster string, fix *triage.Fix, who string) chat.Message {
	title := fmt.Sprintf("🔧 %s on %s", fix.Title, cluster)
	return chat.New(title+", from a terminal", chat.Para(chat.Bold(title), chat.Text("\n"+who)))
}
