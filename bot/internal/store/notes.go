package store

import "time"

// AddNote stores what somebody wrote about a cluster: an EventNote with the text as its Summary.
func (tx *Tx) AddNote(note Event) error {
	note.Kind = EventNote
	return tx.exec(`INSERT INTO notes (cluster, noted_at, record) VALUES ($1, $2, $3)`, note.Cluster, note.At, asJSON(note))
}

// Notes returns the notes since a time, on one cluster or, for "", on all, oldest first.
func (tx *Tx) Notes(cluster string, since time.Time) ([]Event, error) {
	return all(tx, document[Event], `SELECT record FROM notes WHERE `+inCluster(cluster)+` AND noted_at >= $2 ORDER BY noted_at, id`, cluster, since)
}

// PruneNotes deletes those from before a time, but for those that were written during an incident that is still open.
func (tx *Tx) PruneNotes(before time.Time) error {
	return tx.exec(`DELETE FROM notes WHERE noted_at < $1 AND NOT EXISTS (
		SELECT 1 FROM incidents WHERE incidents.cluster = notes.cluster AND resolved_at = 0 AND opened_at > 0 AND first_seen <= noted_at)`, before)
}
