package store

import (
	"errors"

	"github.com/upgradebot/upgradebot/triage"
)

// Memory returns what a cluster's diagnoses have left for the next, or an empty memory.
func (tx *Tx) Memory(cluster string) (*triage.Memory, error) {
	memory, err := one(tx, document[*triage.Memory], `SELECT memory FROM memories WHERE cluster = $1`, cluster)
	if errors.Is(err, ErrNotFound) {
		return &triage.Memory{}, nil
	}
	return memory, err
}

// SaveMemory replaces a cluster's memory.
func (tx *Tx) SaveMemory(cluster string, memory *triage.Memory) error {
	return tx.exec(`INSERT INTO memories VALUES ($1, $2) ON CONFLICT (cluster) DO UPDATE SET memory = excluded.memory`, cluster, asJSON(memory))
}

// ForgetMemory is for a cluster that has left the fleet.
func (tx *Tx) ForgetMemory(cluster string) error {
	return tx.exec(`DELETE FROM memories WHERE cluster = $1`, cluster)
}
