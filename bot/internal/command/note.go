package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	noteVerb = "note"
	// longestNote is in characters.
	longestNote = 1000
)

func (r *request) note(ctx context.Context, args []string) (*view.Document, error) {
	cluster, err := r.cluster(ctx, args[0])
	if err != nil {
		return nil, err
	}
	if length := utf8.RuneCountInString(args[1]); length > longestNote {
		return nil, mistake(fmt.Sprintf("That note has %d characters, and the limit is %d, so it was not saved. Shorten it, or write two.", length, longestNote))
	}
	note := store.Event{Cluster: cluster.Name, At: r.now, Kind: store.EventNote, Summary: triage.Mask(args[1]), User: r.from.User, UserName: r.person.Name}
	var link string
	err = r.Store.Update(ctx, func(tx *store.Tx) (err error) {
		if note.Thread, err = r.threadForNote(tx, cluster); err != nil {
			return err
		}
		if err := tx.AddNote(note); err != nil || note.Thread == "" {
			return err
		}
		if link, err = tx.Link(note.Thread); err != nil {
			return err
		}
		return tx.Enqueue(store.Outgoing{Parent: note.Thread, Message: view.Note(note), Priority: store.PriorityClick})
	})
	return view.Noted(note, note.Summary != args[1], link), err
}

// threadForNote returns the most pressing open thread, or else the running upgrade's, of those whose channel may see the cluster.
// It is "" if there is none.
func (r *request) threadForNote(tx *store.Tx, cluster store.Cluster) (string, error) {
	incidents, err := tx.PressingIncidents(cluster.Name)
	if err != nil {
		return "", err
	}
	upgrades, err := runningUpgrades(tx, cluster.Name, r.now)
	if err != nil {
		return "", err
	}
	var threads []string
	for _, inc := range incidents {
		threads = append(threads, inc.Thread)
	}
	for _, up := range upgrades {
		threads = append(threads, up.Thread)
	}
	for _, thread := range threads {
		switch parent, err := tx.Message(thread); {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return "", err
		case r.config.Visible(parent.Channel, cluster.Name, cluster.Labels):
			return thread, nil
		}
	}
	return "", nil
}

func runningUpgrades(tx *store.Tx, cluster string, now time.Time) ([]store.Upgrade, error) {
	upgrades, err := tx.Upgrades(cluster, now)
	return slices.DeleteFunc(upgrades, func(up store.Upgrade) bool { return !up.EndedAt.IsZero() }), err
}
