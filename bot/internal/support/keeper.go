// Package support keeps a capture from when each incident opened, and sends it to an approver with all else that a support case needs.
package support

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
)

const (
	// maxCaptureBytes is before compression.
	maxCaptureBytes = 10 << 20
	// capturesAtOnce bounds the memory and the requests when a whole fleet fails together.
	capturesAtOnce = 2
)

// Keeper takes and stores the captures. Every exported field must be set.
type Keeper struct {
	Store   *store.Store
	Capture func(ctx context.Context, cluster string) (file []byte, platform string, err error)
	Now     func() time.Time
	Log     *slog.Logger

	mu sync.Mutex
	// taking holds the clusters that are being captured, and captured each cluster's incidents that are known to have one.
	taking   map[string]bool
	captured map[string][]string
	work     sync.WaitGroup
}

// Wait returns once no capture is being taken.
func (k *Keeper) Wait() { k.work.Wait() }

// Opened starts a capture, which ends with ctx, for those of a cluster's open incidents that lack one.
// It never waits for its turn: the next poll tries again.
func (k *Keeper) Opened(ctx context.Context, cluster string, incidents []store.Incident) {
	var ids []string
	for _, inc := range incidents {
		if inc.Kind == store.IncidentBlind {
			return // there is nothing to read, for the others too
		}
		ids = append(ids, inc.ID)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.taking == nil {
		k.taking, k.captured = map[string]bool{}, map[string][]string{}
	}
	if k.taking[cluster] || len(k.taking) == capturesAtOnce || containsAll(k.captured[cluster], ids) {
		return
	}
	k.taking[cluster] = true
	k.work.Go(func() {
		err := k.keep(ctx, cluster, ids)
		k.mu.Lock()
		defer k.mu.Unlock()
		delete(k.taking, cluster)
		if err == nil {
			k.captured[cluster] = ids
		} else if ctx.Err() == nil {
			k.Log.Warn("cannot keep a capture for a support case", "cluster", cluster, "error", err)
		}
	})
}

func containsAll(known, ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(known, id) })
}

func (k *Keeper) keep(ctx context.Context, cluster string, incidents []string) error {
	stored, err := store.Read(ctx, k.Store, func(tx *store.Tx) ([]string, error) { return tx.CapturedIncidents(cluster) })
	if err != nil || containsAll(stored, incidents) {
		return err
	}
	began := k.Now()
	file, platform, err := k.Capture(ctx, cluster)
	if err != nil {
		return err
	}
	capture := store.Capture{TakenAt: began, Platform: platform, Size: len(file)}
	if len(file) <= maxCaptureBytes {
		if capture.Gzipped, err = compress(file); err != nil {
			return err
		}
	}
	return k.Store.Update(ctx, func(tx *store.Tx) error { return tx.AddCapture(capture, incidents) })
}

func compress(file []byte) ([]byte, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(file)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}
