package store

import (
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// Cluster is the little that a list of the fleet shows of one cluster.
type Cluster struct {
	Name     string            `json:"name"`
	Labels   map[string]string `json:"labels,omitempty"`
	Verdict  triage.Verdict    `json:"verdict"`
	Since    time.Time         `json:"since"` // when the verdict was first given
	PolledAt time.Time         `json:"polledAt"`
	// ID is the clusterID last seen. If the name once led to another, what ended before KnownFrom was that one's.
	ID        string    `json:"id,omitempty"`
	KnownFrom time.Time `json:"knownFrom,omitzero"`
	// Headline is the first cause, or why the cluster cannot be read.
	Headline string `json:"headline,omitempty"`

	// The rest is as of SeenAt, the last poll that was not blind. It is zero if there was none.
	SeenAt  time.Time `json:"seenAt,omitzero"`
	Version string    `json:"version,omitempty"` // the last version that was fully installed
	Target  string    `json:"target,omitempty"`  // the version it is going to, if any
	Percent int       `json:"percent,omitempty"`
	// Updating is true during an update or a rollout, moving or stuck.
	Updating bool `json:"updating,omitempty"`
	// Moving is true if it was getting on with that, so that its API server may be restarting.
	Moving      bool     `json:"moving,omitempty"`
	Blockers    int      `json:"blockers,omitempty"`
	Warnings    int      `json:"warnings,omitempty"`
	PausedPools []string `json:"pausedPools,omitempty"`
	// NextUpdate says what will hold up the next update.
	NextUpdate []string `json:"nextUpdate,omitempty"`
	// DeepAt is when the last deep pass ran, and DeepDue when the next should.
	DeepAt  time.Time `json:"deepAt,omitzero"`
	DeepDue time.Time `json:"deepDue,omitzero"`
}

// SaveCluster replaces a cluster's summary and diagnosis.
func (tx *Tx) SaveCluster(summary Cluster, diagnosis *triage.Diagnosis) error {
	err := tx.exec(`INSERT INTO clusters VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET summary = excluded.summary`,
		summary.Name, asJSON(summary))
	if err != nil {
		return err
	}
	return tx.exec(`INSERT INTO diagnoses VALUES ($1, $2) ON CONFLICT (cluster) DO UPDATE SET diagnosis = excluded.diagnosis`,
		summary.Name, asJSON(diagnosis))
}

// Clusters returns the summary of every cluster that has been polled, by name.
func (tx *Tx) Clusters() ([]Cluster, error) {
	return all(tx, document[Cluster], `SELECT summary FROM clusters ORDER BY name`)
}

// ClusterNames is Clusters for a caller that needs no summary.
func (tx *Tx) ClusterNames() ([]string, error) {
	return all(tx, scalar[string], `SELECT name FROM clusters ORDER BY name`)
}

// Cluster returns one summary.
func (tx *Tx) Cluster(name string) (Cluster, error) {
	return one(tx, document[Cluster], `SELECT summary FROM clusters WHERE name = $1`, name)
}

// Diagnosis returns a cluster's latest diagnosis.
func (tx *Tx) Diagnosis(cluster string) (*triage.Diagnosis, error) {
	return one(tx, document[*triage.Diagnosis], `SELECT diagnosis FROM diagnoses WHERE cluster = $1`, cluster)
}

// ForgetCluster takes a cluster off the fleet. Its history stays until it is pruned.
func (tx *Tx) ForgetCluster(name string) error {
	if err := tx.exec(`DELETE FROM clusters WHERE name = $1`, name); err != nil {
		return err
	}
	return tx.exec(`DELETE FROM diagnoses WHERE cluster = $1`, name)
}

// PlannedPause says that a pool is paused on purpose, until a date.
type PlannedPause struct {
	Cluster, Pool string
	Until         time.Time
	By            string // a Slack user id
}

// PlanPause records a planned pause, in place of any other for that pool.
func (tx *Tx) PlanPause(p PlannedPause) error {
	return tx.exec(`INSERT INTO planned_pauses VALUES ($1, $2, $3, $4)
		ON CONFLICT (cluster, pool) DO UPDATE SET ends_at = excluded.ends_at, planned_by = excluded.planned_by`,
		p.Cluster, p.Pool, p.Until, p.By)
}

// ForgetPlannedPauses ends all of a cluster's planned pauses.
func (tx *Tx) ForgetPlannedPauses(cluster string) error {
	return tx.exec(`DELETE FROM planned_pauses WHERE cluster = $1`, cluster)
}

// PlannedPauses returns the pauses that have not run out, of one cluster or, for "", of all.
func (tx *Tx) PlannedPauses(cluster string, now time.Time) ([]PlannedPause, error) {
	return all(tx, func(p *PlannedPause) []any { return []any{&p.Cluster, &p.Pool, instant(&p.Until), &p.By} },
		`SELECT cluster, pool, ends_at, planned_by FROM planned_pauses WHERE `+inCluster(cluster)+` AND ends_at > $2 ORDER BY cluster, pool`,
		cluster, now)
}

// inCluster is a condition on $1 that matches every cluster when it is empty, and uses the index when it is not.
func inCluster(cluster string) string {
	if cluster == "" {
		return `cluster <> $1`
	}
	return `cluster = $1`
}
