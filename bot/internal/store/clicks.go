package store

import (
	"errors"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
)

// ErrClickFinished means that a click has had its effect already.
var ErrClickFinished = errors.New("the click was already carried out")

// AddClick stores a click for a replica to carry out, and reports whether it is new.
func (tx *Tx) AddClick(c chat.Click, replica string) (bool, error) {
	return tx.changed(`INSERT INTO clicks VALUES ($1, $2, $3, FALSE, $4) ON CONFLICT (id) DO NOTHING`, c.ID, replica, c.At, asJSON(c))
}

// FinishClick belongs in the transaction that holds a click's effect, so that it has one only.
// A second call gives ErrClickFinished. A click that was never stored is no error.
func (tx *Tx) FinishClick(id string) error {
	finished, err := one(tx, scalar[bool], `SELECT finished FROM clicks WHERE id = $1`, id)
	switch {
	case errors.Is(err, ErrNotFound):
		return nil
	case err != nil:
		return err
	case finished:
		return ErrClickFinished
	}
	return tx.exec(`UPDATE clicks SET finished = TRUE WHERE id = $1`, id)
}

// OrphanedClicks returns the unfinished clicks of replicas that are gone, oldest first. The one that asks is alive.
func (tx *Tx) OrphanedClicks(asker string) ([]chat.Click, error) {
	return all(tx, document[chat.Click], `SELECT record FROM clicks WHERE NOT finished AND replica <> $1
		AND replica NOT IN (SELECT id FROM replicas WHERE expires_at > `+tx.dialect.clock+`) ORDER BY clicked_at, id`, asker)
}

// AdoptClicks is OrphanedClicks, and makes them the replica's own.
func (tx *Tx) AdoptClicks(replica string) ([]chat.Click, error) {
	clicks, err := tx.OrphanedClicks(replica)
	for _, c := range clicks {
		if err := tx.exec(`UPDATE clicks SET replica = $2 WHERE id = $1`, c.ID, replica); err != nil {
			return nil, err
		}
	}
	return clicks, err
}
