// Package approval takes a fix from its button to its outcome: who may click, when, and what the thread is told.
//
// Any replica takes a click, and only stores it. The holder of the lease applies what has been approved, by the
// road of package remedy, and a restart goes on from what the store says.
package approval

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// ActionPrefix starts the action of every button that [Desk.Click] takes.
const ActionPrefix = "fix."

const (
	actionApprove = ActionPrefix + "approve"
	actionReject  = ActionPrefix + "reject"
	actionPreview = ActionPrefix + "preview"
)

// Cluster is what a fix needs of a watched cluster.
type Cluster struct {
	Name   string
	Labels map[string]string
	// ID is the clusterID that the config expects, if it names one.
	ID string
	// Write is the credential for fixes, or nil if that is Read.
	Read, Write *rest.Config
	// Diagnose takes a fresh, deep look.
	Diagnose func(context.Context) (*triage.Diagnosis, error)
}

func (c Cluster) fixCredential() *rest.Config { return cmp.Or(c.Write, c.Read) }

// Slack is what a Desk asks of Slack directly. All that is public goes through the outbox.
type Slack interface {
	chat.Directory
	Respond(ctx context.Context, to chat.Origin, m chat.Message) error
	Popup(ctx context.Context, to chat.Origin, m chat.Message) chat.Origin
}

// Options are a Desk's collaborators.
type Options struct {
	Store   *store.Store
	Config  func() *config.Config
	Cluster func(name string) (Cluster, bool)
	Slack   Slack
	// Changed, if set, asks for a cluster to be polled soon.
	Changed func(cluster string)
	// Now is the clock of offers, windows and records. An approval lapses by the real one.
	Now func() time.Time
	Log *slog.Logger
}

// Desk offers fixes, takes clicks, and applies what was approved.
type Desk struct {
	opts Options
	wake chan struct{}
	// rights holds, by cluster, the map[right]bool of its last poll.
	rights sync.Map
}

// New returns a Desk. Nothing is applied until it is [Desk.Run].
func New(opts Options) *Desk {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	if opts.Log == nil {
		opts.Log = slog.Default()
	}
	if opts.Changed == nil {
		opts.Changed = func(string) {}
	}
	return &Desk{opts: opts, wake: make(chan struct{}, 1)}
}

func (d *Desk) nudge() {
	select {
	case d.wake <- struct{}{}:
	default:
	}
}
