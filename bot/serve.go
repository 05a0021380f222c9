// Package bot is the Slack bot: it polls a fleet, tells Slack what it finds, and takes commands and clicks.
package bot

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/approval"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/bot/internal/fleetcheck"
	"github.com/upgradebot/upgradebot/bot/internal/health"
	"github.com/upgradebot/upgradebot/bot/internal/replica"
	"github.com/upgradebot/upgradebot/bot/internal/slack"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/support"
	"github.com/upgradebot/upgradebot/bot/internal/watch"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/playbooks/site"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
)

// Options are what Serve needs. Only Config is required.
type Options struct {
	// Config is the path of the config file.
	Config string
	Log    *slog.Logger
	// Reload has the config read again at once.
	Reload <-chan os.Signal
	// Now is the clock of diagnoses, grace periods and digests. Polls and leases keep real time.
	Now func() time.Time
}

// bot is the running parts.
type bot struct {
	Options
	fleet   *fleet.Fleet
	store   *store.Store
	slack   *slack.Client
	watcher *watch.Watcher
	desk    *approval.Desk
	checks  *fleetcheck.Checker
	keeper  *support.Keeper
	monitor *health.Monitor
	polls   *polls
	leading atomic.Bool
}

// Serve runs the bot until ctx ends, and returns once all its work has stopped.
// It fails only on what waiting cannot mend, such as a bad config or token.
func Serve(ctx context.Context, options Options) (err error) {
	b := &bot{Options: options}
	if b.Log == nil {
		b.Log = slog.Default()
	}
	if b.Now == nil {
		b.Now = time.Now
	}
	if b.fleet, err = fleet.Open(ctx, b.Config, b.Log); err != nil {
		return err
	}
	defer b.restoreRules(ctx, time.Tick(restoreEvery))()
	cfg := b.fleet.Config()
	books, err := allPlaybooks(cfg)
	if err != nil {
		return err
	}
	if b.slack, err = connectSlack(cfg.Slack, b.Log); err != nil {
		return err
	}
	defer b.slack.Close()
	if b.store, err = store.Open(ctx, cfg.Store); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.store.Close()) }()
	b.wire(books)
	return b.run(ctx)
}

func allPlaybooks(cfg *config.Config) ([]*triage.Playbook, error) {
	if cfg.Playbooks == "" {
		return playbooks.All(), nil
	}
	own, err := site.Load(cfg.Playbooks)
	return slices.Concat(playbooks.All(), own), err
}

func connectSlack(cfg config.Slack, log *slog.Logger) (*slack.Client, error) {
	botToken, appToken, err := cfg.Tokens()
	if err != nil {
		return nil, err
	}
	return slack.New(slack.Options{BotToken: botToken, AppToken: appToken, APIURL: cfg.APIURL, Proxy: cfg.Proxy, CAFile: cfg.CAFile, Log: log})
}

func (b *bot) wire(books []*triage.Playbook) {
	b.watcher = &watch.Watcher{
		Store: b.store, Fleet: b.fleet, Playbooks: books, Offers: b.offers, Now: b.Now,
		Connect: func(config *rest.Config) (watch.Source, error) {
			source, err := live.New(config)
			return live.NewCache(source), err
		},
	}
	b.monitor = health.NewMonitor(health.Vitals{
		Store: b.store, Now: b.Now, Connected: b.slack.Connected, Leading: b.leading.Load,
		ConfigOK: func() bool { return b.fleet.Err() == nil },
	})
	b.polls = newPolls(b, replica.NewID())
	b.desk, b.checks = b.newDesk(), b.newChecker()
	b.keeper = &support.Keeper{Store: b.store, Capture: b.watcher.Capture, Now: b.Now, Log: b.Log}
	b.watcher.Review, b.watcher.Opened = b.desk.Review, b.keeper.Opened
}

func (b *bot) run(ctx context.Context) error {
	parts, ctx := errgroup.WithContext(ctx)
	if address := b.fleet.Config().Listen; address != "" {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return fmt.Errorf("serve metrics and health: %w", err)
		}
		b.Log.Info("serving metrics and health", "address", listener.Addr().String())
		parts.Go(func() error { return b.monitor.Serve(ctx, listener) })
	}
	self := &replica.Replica{ID: b.polls.replica, Store: b.store, TTL: replica.DefaultTTL, Log: b.Log, Regroup: b.polls.regroup, Lead: b.lead}
	b.Log.Info("started", "replica", self.ID, "store", b.store.String())
	inbox := b.newInbox()
	for _, run := range []func(context.Context){self.Run, b.polls.run, b.fleet.Run, b.reloadOnRequest, b.logUnmatchedSelectors, b.watchStore, inbox.Run} {
		parts.Go(func() error {
			run(ctx)
			return nil
		})
	}
	parts.Go(func() error { return b.checkToken(ctx) })
	parts.Go(func() error { return b.slack.Listen(ctx, inbox) })
	err := parts.Wait()
	b.keeper.Wait()
	b.watcher.Disconnect(func(string) bool { return false })
	b.Log.Info("stopped")
	return err
}

// checkToken stops a bot that could never post. Slack being away is no reason to: messages wait in the outbox.
func (b *bot) checkToken(ctx context.Context) error {
	if _, err := b.slack.Identity(ctx); errors.Is(err, chat.ErrBadToken) {
		return err
	}
	return nil
}

func (b *bot) reloadOnRequest(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-b.Reload:
			_ = b.fleet.Reload(ctx) // it logs what went wrong
		}
	}
}
