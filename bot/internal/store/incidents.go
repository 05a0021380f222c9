package store

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// IncidentKind says which field of a Cause holds its details.
type IncidentKind string

// The kinds of incident.
const (
	IncidentFinding     IncidentKind = "finding"     // Finding
	IncidentUnexplained IncidentKind = "unexplained" // Unexplained: all of a cluster's unexplained blockers
	IncidentBlind       IncidentKind = "blind"       // BlindSpots: the cluster cannot be read
	IncidentSummary     IncidentKind = "summary"     // the incident's Listed: the causes for which there is no thread
)

// Cause is what an incident is about, as last seen.
type Cause struct {
	Kind IncidentKind `json:"kind"`
	// Key names the cause from poll to poll, and is the same on every cluster that has it.
	Key         string           `json:"key"`
	Severity    triage.Severity  `json:"severity"`
	Summary     string           `json:"summary"`
	Finding     *triage.Finding  `json:"finding,omitempty"`
	Unexplained []triage.Finding `json:"unexplained,omitempty"`
	// Edition tells apart the releases that give one fault different keys.
	Edition int `json:"edition,omitempty"`
	// BlindSpots is what could not be read when the cause was last seen.
	BlindSpots []triage.BlindSpot `json:"blindSpots,omitempty"`
}

// Findings returns the finding, or the unexplained blockers. A blind cause has none.
func (c Cause) Findings() []triage.Finding {
	if c.Finding != nil {
		return []triage.Finding{*c.Finding}
	}
	return c.Unexplained
}

// Identity tells causes apart: the same fault as a warning and as a blocker are two pieces of news.
func (c Cause) Identity() string { return c.Key + "@" + string(c.Severity) }

// likeness is what clusters must share to share a thread. A lost network is one event, whatever each was doing.
// A key may name only a kind of fault, and in another namespace that is somebody else's to mend.
func (c Cause) likeness() string {
	if c.Kind == IncidentBlind {
		return c.Key
	}
	if c.Finding != nil && c.Finding.Subject.Namespace != "" {
		return c.Identity() + " in " + c.Finding.Subject.Namespace
	}
	return c.Identity()
}

// Incident is the life of one thread. It waits out the grace period, opens, and is resolved.
type Incident struct {
	ID string `json:"id"`
	// Cluster is empty for an incident that stands for its Members.
	Cluster string `json:"cluster,omitempty"`
	Cause
	// PastCauses are the identities that it had before the present one.
	PastCauses []string `json:"pastCauses,omitempty"`
	// PastObjects are those that its blockers had and the present cause has not.
	PastObjects []triage.Ref `json:"pastObjects,omitempty"`
	// Retold counts the replies with new evidence that added nothing to PastCauses.
	Retold int `json:"retold,omitempty"`
	// Verdict, Version, Target and Updating are the cluster's, when the cause was last seen.
	// Once a blind incident is resolved, Verdict is what the cluster was then found to be.
	Verdict  triage.Verdict `json:"verdict"`
	Version  string         `json:"version,omitempty"`
	Target   string         `json:"target,omitempty"`
	Updating bool           `json:"updating,omitempty"`
	// UpgradeStartedAt is when the upgrade that it holds up began, if that is known.
	UpgradeStartedAt time.Time `json:"upgradeStartedAt,omitzero"`

	Channel string `json:"channel"`
	// Thread is the key of the parent message, once there is one.
	Thread string `json:"thread,omitempty"`
	// Members are the clusters that share this cause, and so this thread.
	Members []Member `json:"members,omitempty"`
	// Group is the incident among whose Members this one is.
	Group string `json:"group,omitempty"`
	// Listed are the causes of a summary, worst first.
	Listed []Listed `json:"listed,omitempty"`

	FirstSeen  time.Time `json:"firstSeen"`
	OpenedAt   time.Time `json:"openedAt,omitzero"`
	BeganAt    time.Time `json:"beganAt,omitzero"`    // read it through Began
	ClearSince time.Time `json:"clearSince,omitzero"` // the cause is gone, but may only be flapping
	// ChangingSince is when another cause, or a worse one, was first seen. It waits out a grace period too.
	ChangingSince time.Time `json:"changingSince,omitzero"`
	ResolvedAt    time.Time `json:"resolvedAt,omitzero"`
	// Unwatched is true if it ended because the cluster left the fleet, not because it was mended.
	Unwatched bool `json:"unwatched,omitempty"`
	// InSummary is true if it ended because its cause moved to the cluster's summary, and so was not mended either.
	InSummary bool `json:"inSummary,omitempty"`
	// Replaced is set beside Unwatched if the name came to lead to another cluster.
	Replaced bool     `json:"replaced,omitempty"`
	FixedBy  []string `json:"fixedBy,omitempty"` // Slack ids of those who approved a fix for it
	Flaps    int      `json:"flaps,omitempty"`   // how often it came back

	// TakenBy is the Slack id of who is working on it. Unlike an acknowledgement, that outlasts a change of cause.
	TakenBy string `json:"takenBy,omitempty"`
	// Paged holds the receivers outside Slack that have been told of it.
	Paged map[string]bool `json:"paged,omitempty"`

	AckedBy      string    `json:"ackedBy,omitempty"`
	AckedAt      time.Time `json:"ackedAt,omitzero"`
	SnoozedBy    string    `json:"snoozedBy,omitempty"`
	SnoozedUntil time.Time `json:"snoozedUntil,omitzero"`
	PlannedBy    string    `json:"plannedBy,omitempty"`
	PlannedUntil time.Time `json:"plannedUntil,omitzero"` // the pause is a plan until then
	NotifiedAt   time.Time `json:"notifiedAt,omitzero"`   // when the channel was last told or reminded
	Reminders    int       `json:"reminders,omitempty"`
	// ShownAge is the step of its age at which the parent was last drawn.
	ShownAge time.Duration `json:"shownAge,omitempty"`
}

// Member is one cluster of an incident that covers many.
type Member struct {
	Cluster  string `json:"cluster"`
	Resolved bool   `json:"resolved,omitempty"`
	// Unwell is set if it can be read again, and was found stuck or degraded.
	Unwell bool `json:"unwell,omitempty"`
}

// Listed is the little that a summary keeps of a cause.
type Listed struct {
	Key      string          `json:"key"`
	Severity triage.Severity `json:"severity"`
	Summary  string          `json:"summary"`
	Subject  triage.Ref      `json:"subject"`
	Harm     bool            `json:"harm,omitempty"`
	// Since is when it was first seen with this severity, and Told the severity with which it has outlasted a grace period, if any.
	Since time.Time       `json:"since"`
	Told  triage.Severity `json:"told,omitempty"`
	// These say which polls would see it: whether it takes a deep pass, the kinds that it drew on, and what it was seen without.
	Deep   bool     `json:"deep,omitempty"`
	Kinds  []string `json:"kinds,omitempty"`
	Unread []string `json:"unread,omitempty"`
}

// ShownAs is the severity that people see.
func (l Listed) ShownAs() triage.Severity { return cmp.Or(l.Told, l.Severity) }

// Began is the start from which each of the incident's durations is counted. It is fixed when the incident opens,
// and may be before the bot looked. An old fault holds up an upgrade only from the upgrade's start.
func (i Incident) Began() time.Time {
	if !i.BeganAt.IsZero() {
		return i.BeganAt
	}
	findings := i.Findings()
	if len(findings) == 0 || findings[0].Since.IsZero() || len(i.Members) > 0 || i.Updating && i.UpgradeStartedAt.IsZero() {
		return i.FirstSeen
	}
	if since := triage.Latest(findings[0].Since, i.UpgradeStartedAt); since.Before(i.FirstSeen) {
		return since
	}
	return i.FirstSeen
}

// Opened reports whether the incident has outlasted the grace period.
func (i Incident) Opened() bool { return !i.OpenedAt.IsZero() }

// Resolved reports whether the incident is over.
func (i Incident) Resolved() bool { return !i.ResolvedAt.IsZero() }

// WasBlocker reports whether any of its past causes was a blocker.
func (i Incident) WasBlocker() bool {
	return slices.ContainsFunc(i.PastCauses, func(identity string) bool {
		return strings.HasSuffix(identity, Cause{Severity: triage.Blocker}.Identity())
	})
}

// Harm reports whether the incident is about what an update broke, and not about what holds one up.
func (i Incident) Harm() bool {
	if i.Kind == IncidentSummary {
		return len(i.Listed) > 0 && !slices.ContainsFunc(i.Listed, func(l Listed) bool { return l.Told == i.Severity && !l.Harm })
	}
	return i.Finding != nil && i.Finding.Harm
}

// ReadAgain reports whether the incident is a blind one that ended because the cluster answered.
func (i Incident) ReadAgain() bool { return i.Kind == IncidentBlind && i.Resolved() && !i.Unwatched }

// Snoozed reports whether the incident is to stay quiet.
func (i Incident) Snoozed(now time.Time) bool { return now.Before(i.SnoozedUntil) }

// Planned reports whether the incident is a pause that somebody has marked as planned.
func (i Incident) Planned(now time.Time) bool { return now.Before(i.PlannedUntil) }

// PausedPools names the pools whose pause is the cause, on one cluster.
func (i Incident) PausedPools() []string {
	if i.Cluster == "" {
		return nil
	}
	return describe.PausedPools(i.Finding)
}

// SaveIncident adds or replaces an incident.
func (tx *Tx) SaveIncident(i Incident) error {
	i.Cause = i.trimmed()
	return tx.exec(`INSERT INTO incidents VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (id) DO UPDATE SET channel = excluded.channel, cause = excluded.cause, thread = excluded.thread,
			first_seen = excluded.first_seen, opened_at = excluded.opened_at, resolved_at = excluded.resolved_at, record = excluded.record`,
		i.ID, i.Cluster, i.Channel, i.likeness(), i.Thread, i.FirstSeen, i.OpenedAt, i.ResolvedAt, asJSON(i))
}

// DeleteIncident forgets an incident that never opened.
func (tx *Tx) DeleteIncident(id string) error {
	return tx.exec(`DELETE FROM incidents WHERE id = $1`, id)
}

// Incident returns one incident.
func (tx *Tx) Incident(id string) (Incident, error) {
	return one(tx, document[Incident], `SELECT record FROM incidents WHERE id = $1`, id)
}

// OpenIncidents returns what is opened and unresolved on one cluster or, for "", on all, oldest first.
func (tx *Tx) OpenIncidents(cluster string) ([]Incident, error) {
	return all(tx, document[Incident], `SELECT record FROM incidents
		WHERE `+inCluster(cluster)+` AND resolved_at = 0 AND opened_at > 0 ORDER BY first_seen, cause, id`, cluster)
}

// Incidents is OpenIncidents with those still in their grace period, and those resolved since a time.
func (tx *Tx) Incidents(cluster string, resolvedSince time.Time) ([]Incident, error) {
	return all(tx, document[Incident], `SELECT record FROM incidents
		WHERE `+inCluster(cluster)+` AND (resolved_at = 0 OR resolved_at >= $2) ORDER BY first_seen, cause, id`, cluster, resolvedSince)
}

// Alike returns the other clusters' unresolved incidents with the same cause and channel that appeared since a time.
func (tx *Tx) Alike(i Incident, since time.Time) ([]Incident, error) {
	return all(tx, document[Incident], `SELECT record FROM incidents
		WHERE cause = $1 AND channel = $2 AND first_seen >= $3 AND resolved_at = 0 AND cluster NOT IN ('', $4) ORDER BY cluster`,
		i.likeness(), i.Channel, since, i.Cluster)
}

// OpenGroup returns the unresolved incident that covers many clusters with this cause.
func (tx *Tx) OpenGroup(cause Cause, channel string) (Incident, error) {
	return one(tx, document[Incident], `SELECT record FROM incidents
		WHERE cluster = '' AND resolved_at = 0 AND cause = $1 AND channel = $2 ORDER BY first_seen DESC`, cause.likeness(), channel)
}
