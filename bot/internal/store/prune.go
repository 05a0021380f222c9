package store

import "time"

// Prune deletes the history that ended before a time. What is still open, or still to be sent, stays.
func (tx *Tx) Prune(before time.Time) error {
	for _, statement := range []string{
		`DELETE FROM events WHERE happened_at < $1`,
		`DELETE FROM incidents WHERE resolved_at > 0 AND resolved_at < $1`,
		`DELETE FROM upgrades WHERE ended_at > 0 AND ended_at < $1`,
		`DELETE FROM planned_pauses WHERE ends_at < $1`,
		`DELETE FROM clicks WHERE clicked_at < $1`,
		// A thread goes as a whole.
		`DELETE FROM outbox WHERE ` + threadOf + ` IN (
			SELECT ` + threadOf + ` FROM outbox GROUP BY 1
			HAVING MAX(queued_at) < $1 AND MAX(version - sent_version) = 0
			EXCEPT SELECT thread FROM incidents
			EXCEPT SELECT thread FROM upgrades)`,
	} {
		if err := tx.exec(statement, before); err != nil {
			return err
		}
	}
	return nil
}
