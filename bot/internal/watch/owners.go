package watch

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/bot/internal/incident"
	"github.com/upgradebot/upgradebot/bot/internal/owners"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/rollup"
	"github.com/upgradebot/upgradebot/triage"
)

var namespaces = triage.Resource{Version: "v1", Kind: "Namespace", Plural: "namespaces"}

// mostByName is how many namespaces are read one by one. More are one list.
const mostByName = 4

// Teams returns the team of each namespace in which a check found a problem. What cannot be read becomes a blind spot of d.
func (w *Watcher) Teams(ctx context.Context, d *triage.Diagnosis) map[string]string {
	return w.teams(ctx, d, rollup.Problems(d))
}

// teams asks the cluster nothing unless there are owners in the config, and a problem in a namespace.
func (w *Watcher) teams(ctx context.Context, d *triage.Diagnosis, problems []rollup.Problem) map[string]string {
	cfg := w.Fleet.Config()
	var names []string
	for _, p := range problems {
		if p.Object.Namespace != "" {
			names = append(names, p.Object.Namespace)
		}
	}
	if cfg.Owners.Key == "" || len(names) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, cfg.Polling.Timeout)
	defer cancel()
	found, err := w.readNamespaces(ctx, d.Cluster, slices.Compact(slices.Sorted(slices.Values(names))))
	if err != nil {
		d.BlindSpots = append(d.BlindSpots, triage.BlindSpot{What: "the namespaces that name the owners", Why: triage.Mask(err.Error()), Kind: namespaces.Kind})
	}
	teams := map[string]string{}
	for _, namespace := range found {
		teams[namespace.Name] = cfg.Owners.TeamOf(namespace.Labels, namespace.Annotations)
	}
	return teams
}

func (w *Watcher) readNamespaces(ctx context.Context, clusterName string, names []string) (found []metav1.PartialObjectMetadata, err error) {
	cluster, err := w.cluster(clusterName)
	if err != nil {
		return nil, err
	}
	source, err := w.source(cluster)
	if err != nil {
		return nil, err
	}
	if len(names) > mostByName {
		names = []string{""}
	}
	for _, name := range names {
		objects, err := source.Read(ctx, triage.Query{Resource: namespaces, Name: name, Summary: true})
		if err != nil && !errors.Is(err, triage.ErrAbsent) {
			return nil, err
		}
		for _, object := range objects {
			var namespace metav1.PartialObjectMetadata
			if err := json.Unmarshal(object, &namespace); err != nil {
				return nil, err
			}
			found = append(found, namespace)
		}
	}
	return found, nil
}

func (w *Watcher) teamsInPoll(ctx context.Context, seen *triage.Diagnosis) map[string]string {
	return w.teams(ctx, seen, slices.Concat(owners.InPoll(seen)))
}

// tellOwners is a poll's part in reaching them. t holds the cluster as it is now.
func tellOwners(t incident.Tracker, before store.Cluster, teams map[string]string) error {
	if t.Diagnosis.Verdict == triage.Healthy && before.Verdict != triage.Healthy {
		return t.Tx.ForgetHolds(t.Cluster.Name)
	}
	return owners.Teller{Tx: t.Tx, Config: t.Config, Cluster: t.Cluster.Name, Labels: t.Cluster.Labels, Now: t.Now}.TellOfPoll(t.Diagnosis, teams)
}
