package store

import (
	"math"
	"slices"
	"time"
)

// AuditAction is what an audit record says happened.
type AuditAction string

// The actions, in the order that they can happen.
const (
	AuditRequested  AuditAction = "requested"
	AuditRefused    AuditAction = "refused"
	AuditPreviewed  AuditAction = "previewed"
	AuditApproved   AuditAction = "approved"
	AuditRejected   AuditAction = "rejected"
	AuditLapsed     AuditAction = "lapsed"
	AuditWriting    AuditAction = "writing"
	AuditWritten    AuditAction = "written"
	AuditNotWritten AuditAction = "not-written"
	AuditSkipped    AuditAction = "skipped"
	AuditFailed     AuditAction = "failed" // stopped halfway, or with a write in doubt
	AuditWorked     AuditAction = "worked"
	AuditDidNotWork AuditAction = "did-not-work"
	AuditPutBack    AuditAction = "put-back"
	AuditUndone     AuditAction = "undone"
)

// AuditRecord is one thing that happened to a fix.
type AuditRecord struct {
	ID      int64       `json:"id"`
	At      time.Time   `json:"at"`
	Cluster string      `json:"cluster"`
	Action  AuditAction `json:"action"`
	// Offer ties together the records of one fix.
	Offer   string `json:"offer"`
	Fix     string `json:"fix"`
	Subject string `json:"subject"`
	// Title is the fix's. An earlier release has it only in the Detail of a request.
	Title string `json:"title,omitempty"`
	// User is the Slack id of who clicked or, for what the bot then did, of the last approver.
	User     string `json:"user"`
	UserName string `json:"userName"`
	Detail   string `json:"detail"`
	Before   string `json:"before"`
	After    string `json:"after"`
}

// AuditFilter chooses records. Its zero value chooses all.
type AuditFilter struct {
	Cluster string
	Since   time.Time
	// Limit keeps only the newest so many.
	Limit int
}

// AddAudit appends a record.
func (tx *Tx) AddAudit(r AuditRecord) error {
	r.At = r.At.UTC()
	return tx.exec(`INSERT INTO fix_audit (cluster, happened_at, record) VALUES ($1, $2, $3)`, r.Cluster, r.At, asJSON(r))
}

// Audit returns records, oldest first. A click on a button that the bot does not know has no cluster.
func (tx *Tx) Audit(f AuditFilter) ([]AuditRecord, error) {
	if f.Limit <= 0 {
		f.Limit = math.MaxInt32
	}
	// The id comes second, to replace the zero in the document.
	records, err := all(tx, func(r *AuditRecord) []any { return []any{asJSON(r), &r.ID} }, `SELECT record, id FROM fix_audit
		WHERE ($1 = '' OR cluster = $1) AND happened_at >= $2 ORDER BY id DESC LIMIT $3`, f.Cluster, f.Since, f.Limit)
	slices.Reverse(records)
	return records, err
}
