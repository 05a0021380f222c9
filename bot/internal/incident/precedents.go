package incident

import (
	"errors"
	"slices"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/triage"
)

// mostPrecedents is how many other clusters a thread names.
const mostPrecedents = 3

// precedentsPrefix starts the keys of a thread's replies about what has happened before.
func precedentsPrefix(inc store.Incident) string { return inc.Thread + "/evidence/before/" }

// showPrecedents names the update's known risks and the other clusters that had the cause, if there are any.
// It says so once for each cause in each channel.
func (t Tracker) showPrecedents(inc store.Incident) (err error) {
	var precedents []store.Precedent
	if inc.Kind == store.IncidentFinding {
		precedents, err = t.Tx.Precedents(inc.Cause, mostPrecedents, func(cluster string) (bool, error) {
			if cluster == inc.Cluster || slices.ContainsFunc(inc.Members, func(m store.Member) bool { return m.Cluster == cluster }) {
				return false, nil
			}
			return t.sees(inc.Channel, cluster)
		})
	}
	var risks []triage.UpdateRisk
	if t.Diagnosis != nil {
		risks = t.Diagnosis.KnownRisks
	}
	message := view.HappenedBefore(t.Cluster.Name, risks, precedents)
	if err != nil || len(message.Blocks) == 0 {
		return err
	}
	return t.Tx.Enqueue(store.Outgoing{Key: precedentsPrefix(inc) + inc.Channel + "/" + inc.Key, Parent: inc.Thread, Message: message})
}

// sees reports whether a channel may see another cluster. One that has left the fleet has no labels to judge it by.
func (t Tracker) sees(channel, name string) (bool, error) {
	if len(t.Config.Visibility) == 0 {
		return true, nil
	}
	cluster, err := t.Tx.Cluster(name)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return err == nil && t.Config.Visible(channel, name, cluster.Labels), err
}
