package bot

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/upgradebot/upgradebot/bot/internal/digest"
	"github.com/upgradebot/upgradebot/bot/internal/outbox"
	"github.com/upgradebot/upgradebot/bot/internal/pager"
	"github.com/upgradebot/upgradebot/bot/internal/store"
)

// lead does all that only one replica may do at a time.
func (b *bot) lead(ctx context.Context, lease store.Lease) {
	b.leading.Store(true)
	defer b.leading.Store(false)
	sender := &outbox.Sender{Store: b.store, Slack: b.slack, Pace: outbox.SlackPace, Log: b.Log, Tried: b.monitor.Delivered}
	digests := &digest.Sender{Store: b.store, Config: b.fleet.Config, Checks: b.checks, Now: b.Now, Log: b.Log}

	receivers := func() []pager.Receiver { return pager.Receivers(b.fleet.Config()) }
	pages := &pager.Sender{Store: b.store, Receivers: receivers, Pace: pager.UsualPace, Log: b.Log}
	defer b.monitor.ReportReceivers(receivers)()

	work, ctx := errgroup.WithContext(ctx)
	for _, run := range []func(context.Context, store.Lease) error{sender.Run, pages.Run, b.desk.Run, digests.Run} {
		work.Go(func() error { return run(ctx, lease) })
	}
	for _, c := range []chore{
		{"cannot drop the clusters that left the fleet", 15 * time.Second, b.sweep},
		{"cannot prune the history", time.Hour, b.prune},
		{"not pinging the dead-man URL", time.Minute, b.ping},
	} {
		work.Go(func() error { return b.repeat(ctx, c) })
	}
	if err := work.Wait(); err != nil && !errors.Is(err, context.Canceled) {
		b.Log.Error("stopped leading", "error", err)
	}
}

// A chore is done at the start, after each period, and when the config changes. One that fails is soon tried again.
type chore struct {
	failure string
	period  time.Duration
	do      func(context.Context) error
}

func (b *bot) repeat(ctx context.Context, c chore) error {
	const firstRetry = 2 * time.Second
	for retry := firstRetry; ; {
		changed, wait := b.fleet.Changed(), c.period
		if err := c.do(ctx); err == nil {
			retry = firstRetry
		} else if ctx.Err() == nil {
			b.Log.Warn(c.failure, "error", err)
			wait, retry = retry, min(2*retry, c.period)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		case <-time.After(wait):
		}
	}
}

func (b *bot) sweep(ctx context.Context) error {
	if !b.fleet.Complete() {
		return nil
	}
	var unpolledFor time.Duration
	if b.store.Shared() {
		// Another replica may have a newer config, and be polling a cluster that this one has yet to hear of.
		unpolledFor = 10 * time.Minute
	}
	return b.watcher.Sweep(ctx, unpolledFor)
}

func (b *bot) prune(ctx context.Context) error {
	cfg, now := b.fleet.Config(), b.Now()
	return b.store.Update(ctx, func(tx *store.Tx) error {
		if cfg.AuditRetention > 0 {
			if err := tx.PruneFixes(now.Add(-cfg.AuditRetention)); err != nil {
				return err
			}
		}
		for _, prune := range []func(before time.Time) error{tx.PruneNotices, tx.PruneNotes, tx.PruneCaptures, tx.PruneDeliveries, tx.Prune} {
			if err := prune(now.Add(-cfg.Retention)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *bot) ping(ctx context.Context) error {
	if cfg := b.fleet.Config(); cfg.DeadManURL != "" {
		return b.monitor.Ping(ctx, cfg, b.slack)
	}
	return nil
}
