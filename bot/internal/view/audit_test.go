package view

import (
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// releasedRecords are as an earlier release wrote them: with no title, and with ids in their details.
func releasedRecords() (records []store.AuditRecord) {
	add := func(offer, user string, action store.AuditAction, detail string) {
		records = append(records, store.AuditRecord{
			At: ago(time.Hour).Add(time.Duration(len(records)) * time.Minute), Cluster: "east", Offer: offer, Fix: "resume-pool", User: user, Action: action, Detail: detail,
			Before: "spec.paused: true", After: "spec.paused: false",
		})
	}
	click := func(offer, user string, action store.AuditAction, detail string) {
		add(offer, user, store.AuditRequested, "approve: Resume "+offer+" pool")
		add(offer, user, action, detail)
	}
	click("master", "U3", store.AuditRefused, "This account is not an approver.")
	click("master", "U3", store.AuditRefused, "This account is not an approver.")
	click("master", "U1", store.AuditPreviewed, "")
	click("master", "U1", store.AuditApproved, "Expected effect: reboots.")
	add("master", "U1", store.AuditWriting, "Step 1 of 1.")
	add("master", "U1", store.AuditWritten, "Step 1 of 1.")
	add("master", "U1", store.AuditWorked, "3 of 3 nodes updated.")
	click("worker", "U1", store.AuditApproved, "")
	click("worker", "U2", store.AuditRejected, "Rejected by bob (U2).")
	click("infra", "U1", store.AuditApproved, "")
	add("infra", "U1", store.AuditRefused, "The pool has changed.")
	click("gpu", "U2", store.AuditPreviewed, "")
	return records
}

func TestAuditHasARowForEachFixAndKeepsRefusals(t *testing.T) {
	text := Audit(releasedRecords(), "", false, now).text()
	shows(t, text, "Resume gpu pool: previewed by @U2. A preview changes nothing.",
		"Resume infra pool: approved by @U1. 🚫 It was refused", "The pool has changed.",
		"Resume worker pool: approved by @U1. 🚫 It was rejected by @U2",
		"Resume master pool: approved by @U1. Changed spec.paused: true → false. ✅ It worked", "3 of 3 nodes updated.",
		"Resume master pool: a click by @U3 was refused 2 times. This account is not an approver.",
		"!resume-pool", "!requested", "!writing", "!written", "!(U2)")
	if rows := strings.Count(text, "\n- "); rows != 5 {
		t.Errorf("got %d rows, want 5:\n%s", rows, text)
	}
}

func TestReportNamesPeopleAndKeepsAValueFromItsCommand(t *testing.T) {
	cause := pausedMaster().Cause
	cause.Finding.Evidence = []triage.Evidence{{Field: "spec.paused", Value: "true", Command: "oc get mcp/master -o yaml"}}
	past := Past{Names: map[string]string{"U1": "ann"}, Events: []store.Event{
		{At: ago(2 * time.Hour), Kind: store.EventOpened, Cause: &cause},
		{At: ago(90 * time.Minute), Kind: store.EventAcknowledged, User: "U1"},
	}}
	shows(t, string(Report(past, &triage.Diagnosis{}, releasedRecords(), true, now).File().Content),
		"spec.paused\n\n    true\n\nTo see it on the cluster:\n\n    oc get mcp/master -o yaml\n",
		"Acknowledged by ann.", "a click by U3 was refused", "Resume master pool: approved by ann.", "!U1")
}
