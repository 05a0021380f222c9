package command

import (
	"context"
	"strings"

	"github.com/upgradebot/upgradebot/bot/internal/approval"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/triage"
)

func (r *request) status(ctx context.Context, args []string) (*view.Document, error) {
	if len(args) == 1 && !picksMany(args[0]) {
		cluster, err := r.cluster(ctx, args[0])
		if err != nil {
			return nil, err
		}
		known, err := store.Read(ctx, r.Store, func(tx *store.Tx) (view.Cluster, error) { return readCluster(tx, cluster.Name, nil) })
		if err != nil {
			return nil, err
		}
		return view.ClusterStatus(known, r.now), nil
	}

	clusters, err := r.pick(ctx, args)
	if err != nil {
		return nil, err
	}
	fleet := view.Fleet{Clusters: clusters}
	err = r.Store.View(ctx, func(tx *store.Tx) (err error) {
		if fleet.Threads, err = tx.ClusterLinks(); err != nil {
			return err
		}
		fleet.Incidents, err = tx.PressingIncidents("")
		return err
	})
	return view.Status(fleet, strings.Join(args, " "), r.now), err
}

// readCluster takes the stored diagnosis unless it is given a fresh one.
func readCluster(tx *store.Tx, name string, fresh *triage.Diagnosis) (known view.Cluster, err error) {
	if known.Diagnosis = fresh; fresh == nil {
		if known.Diagnosis, err = tx.Diagnosis(name); err != nil {
			return known, err
		}
	}
	if known.Incidents, err = tx.PressingIncidents(name); err != nil {
		return known, err
	}
	var threads []string
	for _, inc := range known.Incidents {
		threads = append(threads, inc.Thread)
	}
	known.Links, err = tx.Links(threads)
	return known, err
}

// why polls only when it is typed. A shared copy has no buttons, since nothing would keep them up to date.
func (r *request) why(ctx context.Context, args []string) (*view.Document, error) {
	cluster, err := r.cluster(ctx, args[0])
	if err != nil {
		return nil, err
	}
	var fresh *triage.Diagnosis
	if r.occasion == typed {
		if fresh, err = r.Actions.Diagnose(ctx, cluster.Name); err != nil {
			return nil, err
		}
	}
	var known view.Cluster
	err = r.Store.Update(ctx, func(tx *store.Tx) (err error) {
		if known, err = readCluster(tx, cluster.Name, fresh); err != nil || r.occasion == sharing {
			return err
		}
		known.Fixes, err = r.offerFixes(tx, known)
		return err
	})
	if err != nil {
		return nil, err
	}
	return view.Why(known, !r.config.Slack.HideLogs, r.Now()), nil
}

// mostWithButtons bounds the offers that one answer stores, since every other writer waits meanwhile.
const mostWithButtons = 50

func (r *request) offerFixes(tx *store.Tx, known view.Cluster) (map[string][]chat.Block, error) {
	fixes := map[string][]chat.Block{}
	for i := range known.Diagnosis.Findings {
		f := &known.Diagnosis.Findings[i]
		if len(f.AllFixes()) == 0 {
			continue
		} else if len(fixes) >= mostWithButtons {
			fixes[f.Key] = []chat.Block{chat.Context(chat.Text("Its fix gets a button once some of those above are done."))}
			continue
		}
		place := approval.Place{Cluster: known.Diagnosis.Cluster}
		if inc, open := known.IncidentOf(f); open && inc.Group == "" {
			place.Thread, place.Channel = inc.Thread, inc.Channel
		}
		blocks, err := r.Fixes.Offer(tx, place, known.Diagnosis, f)
		if err != nil {
			return nil, err
		}
		fixes[f.Key] = blocks
	}
	return fixes, nil
}
