// Package doctor checks an installation, and gives the remedy for each fault.
// It posts nothing, and changes neither a cluster nor the store.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/pager"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/playbooks/site"
	"github.com/upgradebot/upgradebot/triage"
)

// Status is how one check went.
type Status string

// The statuses.
const (
	OK   Status = "ok"
	Warn Status = "warn" // the bot works, with less than it could or more rights than it needs
	Fail Status = "fail" // the bot cannot do what the config asks
)

// Result is the answer to one check.
type Result struct {
	Status Status `json:"status"`
	// Subject is what was checked: "slack", "store", "cluster prod-east".
	Subject string `json:"subject"`
	Text    string `json:"text"`
	// Remedy is empty if all is well, or if Text already ends with it.
	Remedy string `json:"remedy,omitempty"`
}

// subject reports the results about one thing.
type subject struct {
	name   string
	report func(Result)
}

func (s subject) ok(format string, args ...any) {
	s.report(Result{OK, s.name, fmt.Sprintf(format, args...), ""})
}

func (s subject) warn(text, remedy string) { s.report(Result{Warn, s.name, text, remedy}) }
func (s subject) fail(text, remedy string) { s.report(Result{Fail, s.name, text, remedy}) }

// Run makes every check, on the clusters that the selector picks, and reports
// the results one at a time and in a fixed order.
func Run(ctx context.Context, cfg *config.Config, only config.Selector, report func(Result)) {
	all := checkPlaybooks(cfg, subject{"playbooks", report})
	checkSlack(ctx, cfg, report)
	checkStore(ctx, cfg, subject{"store", report})
	listReceivers(cfg, report)
	checkClusters(ctx, cfg, only, all, report)
}

func checkPlaybooks(cfg *config.Config, s subject) []*triage.Playbook {
	if cfg.Playbooks == "" {
		return playbooks.All()
	}
	own, err := site.Load(cfg.Playbooks)
	if err != nil {
		s.fail(err.Error(), "the bot does not start until the site's playbooks load")
		return playbooks.All()
	}
	s.ok("%d of the site's own load from %s", len(own), cfg.Playbooks)
	return slices.Concat(playbooks.All(), own)
}

// listReceivers sends nothing, since a test event would wake somebody.
func listReceivers(cfg *config.Config, report func(Result)) {
	for _, r := range pager.Receivers(cfg) {
		subject{"receiver " + r.Name, report}.ok("its settings load; nothing was sent, so it is not known to answer")
	}
}

func checkStore(ctx context.Context, cfg *config.Config, s subject) {
	name, err := store.Check(ctx, cfg.Store)
	switch {
	case err == nil:
		s.ok("%s can be written", name)
	case errors.Is(err, store.ErrCorrupt):
		s.fail(err.Error(), "stop the bot and restore a backup, or move the file away and lose its history")
	case cfg.UsesPostgres():
		s.fail(err.Error(), "check the URL, and that its user may create tables in that database")
	default:
		s.fail(err.Error(), "point store at a SQLite file, new or the bot's own, in a folder that this user may write to")
	}
}
