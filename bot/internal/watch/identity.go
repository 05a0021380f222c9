package watch

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/incident"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/triage"
)

// checkIdentity starts afresh when a name leads to another cluster than before: how this one is says nothing about the last.
func checkIdentity(t incident.Tracker, seen *triage.Diagnosis) (incident.Tracker, error) {
	known := t.Cluster.ID
	if known == "" && t.Diagnosis != nil {
		known = t.Diagnosis.ClusterID // a store from before summaries held the id
	}
	t.Cluster.ID = cmp.Or(seen.ClusterID, known)
	if known == "" || known == t.Cluster.ID {
		return t, nil
	}
	name := t.Cluster.Name
	event := store.Event{
		Cluster: name, At: t.Now, Kind: store.EventClusterReplaced, Thread: "cluster/" + store.NewID(),
		Summary: fmt.Sprintf("Its clusterID was %s, and is now %s", known, t.Cluster.ID),
	}
	notice := store.Outgoing{Key: event.Thread, Channel: teller(t).Channel, Cluster: name, Message: view.ClusterReplaced(event), Priority: store.PriorityBlocker}
	// The earlier cluster's threads end where its own labels put them.
	earlier := t
	var err error
	if earlier.Cluster, err = t.Tx.Cluster(name); err != nil {
		return t, err
	}
	err = errors.Join(earlier.CloseReplaced(), teller(earlier).CloseReplaced(), t.Tx.ForgetPlannedPauses(name), t.Tx.AddEvent(event), t.Tx.Enqueue(notice))
	t.Diagnosis = nil
	t.Cluster = store.Cluster{Name: name, ID: t.Cluster.ID, Labels: t.Cluster.Labels, PolledAt: t.Cluster.PolledAt, KnownFrom: t.Now.Add(time.Microsecond)}
	return t, err
}
