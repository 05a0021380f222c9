package store

import (
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// UpgradeOutcome says how an upgrade ended.
type UpgradeOutcome string

// The outcomes. An upgrade under way has none.
const (
	UpgradeCompleted UpgradeOutcome = "completed"
	UpgradeAbandoned UpgradeOutcome = "abandoned" // cancelled, or sent to another version
	UpgradeUnwatched UpgradeOutcome = "unwatched" // the cluster left the fleet
	UpgradeReplaced  UpgradeOutcome = "replaced"  // its name came to lead to another cluster
)

// Upgrade is the story of one cluster's move to one version.
type Upgrade struct {
	ID      string `json:"id"`
	Cluster string `json:"cluster"`
	From    string `json:"from"`
	To      string `json:"to"`
	// Thread is the key of its message.
	Thread    string         `json:"thread"`
	StartedAt time.Time      `json:"startedAt"`
	EndedAt   time.Time      `json:"endedAt,omitzero"`
	Outcome   UpgradeOutcome `json:"outcome,omitempty"`

	// Verdict is the last poll's. The rest is from SeenAt, the last poll that was not blind.
	Verdict  triage.Verdict  `json:"verdict"`
	SeenAt   time.Time       `json:"seenAt"`
	Phase    triage.Phase    `json:"phase"`
	Progress triage.Progress `json:"progress"`
	Percent  int             `json:"percent"`
	// Estimate is when it should end at the pace so far. It is zero while there is no telling.
	Estimate time.Time `json:"estimate,omitzero"`
	// Idle is the time spent stuck or held, which the pace leaves out.
	Idle time.Duration `json:"idle,omitempty"`
	// The pace is measured from PaceFrom, when the share of the work done was PaceDone.
	PaceFrom time.Time `json:"paceFrom"`
	PaceDone float64   `json:"paceDone"`
	Holdups  []Holdup  `json:"holdups,omitempty"`

	// Harm is the cause of an open incident about what it broke, while it runs.
	Harm string `json:"harm,omitempty"`
	// Comparison is the last one with the cluster before it, and Mended what it broke that is well again.
	Comparison *triage.Comparison `json:"comparison,omitempty"`
	Mended     []triage.Ref       `json:"mended,omitempty"`
}

// Broken returns what the upgrade broke, and was not seen to be mended.
func (u Upgrade) Broken() []triage.Ref {
	if u.Comparison == nil {
		return nil
	}
	return u.Comparison.Broken
}

// Holdup is an incident that blocked an upgrade.
type Holdup struct {
	Incident string    `json:"incident"`
	Cause    string    `json:"cause"` // its key
	Thread   string    `json:"thread"`
	Summary  string    `json:"summary"`
	Earlier  string    `json:"earlier,omitempty"` // the summary of the cause before this one
	From     time.Time `json:"from"`
	Until    time.Time `json:"until,omitzero"` // zero while it lasts
	FixedBy  []string  `json:"fixedBy,omitempty"`
}

// SaveUpgrade adds or replaces an upgrade.
func (tx *Tx) SaveUpgrade(u Upgrade) error {
	return tx.exec(`INSERT INTO upgrades VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (id) DO UPDATE SET thread = excluded.thread, ended_at = excluded.ended_at, record = excluded.record`,
		u.ID, u.Cluster, u.Thread, u.StartedAt, u.EndedAt, asJSON(u))
}

// Upgrades returns those under way or ended since a time, of one cluster or, for "", of all, oldest first.
func (tx *Tx) Upgrades(cluster string, endedSince time.Time) ([]Upgrade, error) {
	return all(tx, document[Upgrade], `SELECT record FROM upgrades
		WHERE `+inCluster(cluster)+` AND (ended_at = 0 OR ended_at >= $2) ORDER BY started_at, id`, cluster, endedSince)
}
