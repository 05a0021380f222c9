package store

import (
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// EventKind says what happened.
type EventKind string

// What can happen to an incident.
const (
	EventOpened       EventKind = "opened"
	EventCauseChanged EventKind = "cause-changed"
	EventEscalated    EventKind = "escalated" // a warning became a blocker
	EventSpread       EventKind = "spread"    // a blocker gained an object
	EventResolved     EventKind = "resolved"
	EventClosed       EventKind = "closed" // its cluster is no longer watched, so the outcome is not known
	EventListed       EventKind = "listed" // it gave up its thread, and is in the cluster's summary
	EventReopened     EventKind = "reopened"
	EventAcknowledged EventKind = "acknowledged"
	EventTaken        EventKind = "taken"   // it acknowledges too
	EventSnoozed      EventKind = "snoozed" // a zero Until ends the snooze
	EventSnoozeBroken EventKind = "snooze-broken"
	EventPausePlanned EventKind = "pause-planned" // a zero Until ends the plan
	EventReminder     EventKind = "reminder"
)

// What can happen to an upgrade.
const (
	EventUpgradeStarted   EventKind = "upgrade-started"
	EventUpgradeCompleted EventKind = "upgrade-completed"
	EventUpgradeAbandoned EventKind = "upgrade-abandoned"
	EventUpgradeUnwatched EventKind = "upgrade-unwatched"
)

// EventClusterReplaced says that the name has come to lead to another clusterID.
const EventClusterReplaced EventKind = "cluster-replaced"

// EventNote is what somebody wrote about a cluster. Its Summary is the text.
const EventNote EventKind = "note"

// Event is one line of a cluster's history.
type Event struct {
	Cluster string    `json:"cluster"`
	At      time.Time `json:"at"`
	Kind    EventKind `json:"kind"`
	// Summary is the incident's cause, what broke a snooze, or an upgrade's "FROM → TO".
	Summary  string    `json:"summary"`
	User     string    `json:"user,omitempty"`     // the Slack id of who did it
	UserName string    `json:"userName,omitempty"` // and the name that Slack had for them then, if it is known
	Until    time.Time `json:"until,omitzero"`
	Thread   string    `json:"thread,omitempty"`
	// SilencesBlocker marks the acknowledgement, snooze or plan of a blocker.
	SilencesBlocker bool `json:"silencesBlocker,omitempty"`
	// Verdict marks the end of a blind incident, and is what the cluster was found to be.
	Verdict triage.Verdict `json:"verdict,omitempty"`
	// Harm marks the end of an upgrade that left something broken.
	Harm bool `json:"harm,omitempty"`
	// Cause keeps the evidence as it was when an incident opened, changed cause, escalated or spread.
	Cause *Cause `json:"cause,omitempty"`
}

// AddEvent appends to a cluster's history.
func (tx *Tx) AddEvent(e Event) error {
	if e.Cause != nil {
		e.Cause = new(e.Cause.trimmed())
	}
	return tx.exec(`INSERT INTO events (cluster, happened_at, record) VALUES ($1, $2, $3)`, e.Cluster, e.At, asJSON(e))
}

// Events returns the latest limit events since a time, of one cluster or, for "", of all, oldest first.
func (tx *Tx) Events(cluster string, since time.Time, limit int) ([]Event, error) {
	events, err := all(tx, document[Event], `SELECT record FROM events
		WHERE `+inCluster(cluster)+` AND happened_at >= $2 ORDER BY happened_at DESC, id DESC LIMIT $3`, cluster, since, limit)
	slices.Reverse(events)
	return events, err
}
