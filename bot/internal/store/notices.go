package store

import "time"

// A Notice records that a team was told of one of its objects.
type Notice struct {
	Team string
	// Release is the update that it was about.
	Release string
	// Holding tells a drain that is held now from an update that will be.
	Holding bool
	Object  string
	// Thread is the key of the first message to that team about that cluster and update.
	Thread string
}

// Notices returns what teams were told about one update of a cluster.
func (tx *Tx) Notices(cluster, release string) ([]Notice, error) {
	return all(tx, func(n *Notice) []any { return []any{&n.Team, &n.Release, &n.Holding, &n.Object, &n.Thread} },
		`SELECT team, version, holding, object, thread FROM notices WHERE cluster = $1 AND version = $2 ORDER BY told_at`, cluster, release)
}

// AddNotice belongs in the transaction that enqueues the message.
func (tx *Tx) AddNotice(cluster string, n Notice, at time.Time) error {
	return tx.exec(`INSERT INTO notices VALUES ($1, $2, $3, $4, $5, $6, $7)`, cluster, n.Release, n.Team, n.Holding, n.Object, n.Thread, at)
}

// ForgetHolds lets teams be told again when they hold a cluster's drain.
func (tx *Tx) ForgetHolds(cluster string) error {
	return tx.exec(`DELETE FROM notices WHERE cluster = $1 AND holding`, cluster)
}

// PruneNotices deletes those from before a time.
func (tx *Tx) PruneNotices(before time.Time) error {
	return tx.exec(`DELETE FROM notices WHERE told_at < $1`, before)
}
