package store

import "time"

// EventSupportCase says that its User was sent an incident's support case.
const EventSupportCase EventKind = "support-case"

// A Capture is all that one diagnosis read, kept for a support case.
type Capture struct {
	TakenAt  time.Time
	Platform string
	// Size is the file's length before compression. Gzipped is empty if that was too much to keep.
	Size    int
	Gzipped []byte
}

// AddCapture keeps one capture for those of the incidents that have none.
func (tx *Tx) AddCapture(c Capture, incidents []string) error {
	id, wanted := NewID(), false
	for _, incident := range incidents {
		added, err := tx.changed(`INSERT INTO incident_captures VALUES ($1, $2) ON CONFLICT (incident) DO NOTHING`, incident, id)
		if err != nil {
			return err
		}
		wanted = wanted || added
	}
	if !wanted {
		return nil
	}
	return tx.exec(`INSERT INTO captures VALUES ($1, $2, $3, $4, $5)`, id, c.TakenAt, c.Platform, c.Size, c.Gzipped)
}

// Capture returns an incident's capture.
func (tx *Tx) Capture(incident string) (Capture, error) {
	return one(tx, func(c *Capture) []any { return []any{instant(&c.TakenAt), &c.Platform, &c.Size, &c.Gzipped} },
		`SELECT taken_at, platform, size, gzipped FROM captures JOIN incident_captures ON capture = id WHERE incident = $1`, incident)
}

// CapturedIncidents returns the ids of a cluster's unresolved incidents that have a capture.
func (tx *Tx) CapturedIncidents(cluster string) ([]string, error) {
	return all(tx, scalar[string], `SELECT id FROM incidents JOIN incident_captures ON incident = id WHERE cluster = $1 AND resolved_at = 0`, cluster)
}

// PruneCaptures deletes those whose incidents are all gone, or ended before a time.
func (tx *Tx) PruneCaptures(before time.Time) error {
	err := tx.exec(`DELETE FROM incident_captures WHERE NOT EXISTS
		(SELECT 1 FROM incidents WHERE id = incident AND (resolved_at = 0 OR resolved_at >= $1))`, before)
	if err != nil {
		return err
	}
	return tx.exec(`DELETE FROM captures WHERE id NOT IN (SELECT capture FROM incident_captures)`)
}
