package incident

import "github.com/upgradebot/upgradebot/bot/internal/store"

// page tells the receivers what has become of a cluster's incident, which is about to be saved.
func (t Tracker) page(inc store.Incident, _ []store.Event) (store.Incident, error) {
	return inc, nil
}
