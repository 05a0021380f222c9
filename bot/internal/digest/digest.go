// Package digest sends the scheduled summaries of the fleet.
//
// A digest's messages and the mark of how far it has reported are stored in one transaction, so it
// goes out once whatever restarts. It is due when its schedule has a turn between that mark and now.
package digest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/fleetcheck"
	"github.com/upgradebot/upgradebot/bot/internal/owners"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/internal/rollup"
)

const (
	// The clock is read afresh this often: a long timer would not notice it being set.
	tick = time.Second
	// A mark further ahead than this came from a clock that was wrong, and would silence the digest until then.
	farAhead = 25 * time.Hour
	// After an outage, the first polls get this long to replace what is older.
	catchUp = 2 * time.Minute
)

// Sender sends every digest in the config. Every field must be set.
type Sender struct {
	Store  *store.Store
	Config func() *config.Config
	Checks *fleetcheck.Checker
	Now    func() time.Time
	Log    *slog.Logger
}

// Run sends digests as they fall due, until the context ends or the lease is lost.
func (s *Sender) Run(ctx context.Context, lease store.Lease) error {
	s.awaitPolls(ctx)
	for {
		pause := tick
		if err := s.sendDue(ctx, lease); errors.Is(err, store.ErrLeaseLost) {
			return err
		} else if err != nil && ctx.Err() == nil {
			s.Log.Error("cannot send a digest; it will be tried again", "error", err)
			pause = 10 * tick
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
	}
}

// awaitPolls keeps a digest that was missed from describing the fleet as it stood before the outage.
func (s *Sender) awaitPolls(ctx context.Context) {
	// Its only error is that the time ran out, and then a digest of old polls, which says so, is better than none.
	_ = wait.PollUntilContextTimeout(ctx, tick, catchUp, true, func(ctx context.Context) (bool, error) {
		clusters, err := store.Read(ctx, s.Store, (*store.Tx).Clusters)
		old := func(c store.Cluster) bool { return s.Now().Sub(c.PolledAt) > view.StaleAfter }
		return err == nil && !slices.ContainsFunc(clusters, old), nil
	})
}

// sendDue sends the digests that need no check first, since a check takes a while.
func (s *Sender) sendDue(ctx context.Context, lease store.Lease) error {
	cfg, now := s.Config(), s.Now()
	marks, err := store.Read(ctx, s.Store, (*store.Tx).DigestMarks)
	if err == nil && len(chores(cfg, marks, now, nil)) > 0 {
		err = s.doChores(ctx, lease, cfg, now, nil)
	}
	for _, digest := range cfg.Digests {
		if mark, known := marks[digest.Name]; err == nil && known && digest.Target != "" && !dueAt(digest, mark, now).IsZero() {
			err = s.checkAndSend(ctx, lease, cfg, digest)
		}
	}
	return err
}

// checkAndSend runs the checklist outside any transaction.
func (s *Sender) checkAndSend(ctx context.Context, lease store.Lease, cfg *config.Config, digest config.Digest) error {
	checked, err := s.Checks.Check(ctx, fleetcheck.Request{Selector: digest.Clusters, Channel: digest.Channel, Target: digest.Target})
	if err != nil {
		return fmt.Errorf("digest %q: %w", digest.Name, err)
	}
	return s.doChores(ctx, lease, cfg, s.Now(), map[string]*rollup.Fleet{digest.Name: &checked})
}

// doChores takes the writer's turn, and looks again.
func (s *Sender) doChores(ctx context.Context, lease store.Lease, cfg *config.Config, now time.Time, checks map[string]*rollup.Fleet) error {
	return s.Store.Update(ctx, func(tx *store.Tx) error {
		if err := tx.Holds(lease); err != nil {
			return err
		}
		marks, err := tx.DigestMarks()
		if err != nil {
			return err
		}
		for _, chore := range chores(cfg, marks, now, checks) {
			if err := chore(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

// chores compares the config with the marks, and lists the writes that are called for now.
// A digest that names a target waits until its check is among checks.
func chores(cfg *config.Config, marks map[string]store.DigestMark, now time.Time, checks map[string]*rollup.Fleet) []func(*store.Tx) error {
	var list []func(*store.Tx) error
	for _, digest := range cfg.Digests {
		mark, known := marks[digest.Name]
		if !known {
			list = append(list, func(tx *store.Tx) error { return tx.MarkDigest(digest.Name, now) })
		} else if mark.CoveredTo.Sub(now) > farAhead {
			list = append(list, func(tx *store.Tx) error { return tx.RewindDigest(digest.Name, now) })
		} else if checked := checks[digest.Name]; !dueAt(digest, mark, now).IsZero() && (digest.Target == "" || checked != nil) {
			list = append(list, func(tx *store.Tx) error { return send(tx, cfg, digest, mark, checked, now) })
		}
	}
	for name := range marks {
		if !slices.ContainsFunc(cfg.Digests, func(d config.Digest) bool { return d.Name == name }) {
			list = append(list, func(tx *store.Tx) error { return tx.ForgetDigest(name) })
		}
	}
	return list
}

// dueAt returns the first turn that a digest has yet to take, or the zero time if that is still to come.
func dueAt(digest config.Digest, mark store.DigestMark, now time.Time) time.Time {
	if due := nextAfter(digest.Schedule.Schedule, mark.CoveredTo); !due.After(now) {
		return due
	}
	return time.Time{}
}

// send covers every turn that was missed with one digest.
func send(tx *store.Tx, cfg *config.Config, digest config.Digest, mark store.DigestMark, checked *rollup.Fleet, now time.Time) error {
	period, err := readPeriod(tx, mark, now, func(c store.Cluster) bool {
		return digest.Clusters.Matches(c.Name, c.Labels) && cfg.Visible(digest.Channel, c.Name, c.Labels)
	})
	if err != nil {
		return fmt.Errorf("digest %q: %w", digest.Name, err)
	}
	period.Due, period.Checked = dueAt(digest, mark, now), checked
	if digest.Name != digest.Channel+" "+digest.Schedule.String() { // the name that config makes up is not for people
		period.Name = digest.Name
	}
	if err := tx.EnqueueAll(view.Digest(period, now).Outgoing("digest/"+store.NewID(), digest.Channel, store.PriorityRoutine)); err != nil {
		return err
	}
	if checked != nil {
		for _, c := range checked.Clusters {
			if err := (owners.Teller{Tx: tx, Config: cfg, Cluster: c.Name, Labels: c.Labels, Now: now}).TellOfCheck(c, digest.Target); err != nil {
				return err
			}
		}
	}
	return tx.MarkDigest(digest.Name, now)
}
