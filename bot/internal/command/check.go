package command

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/fleetcheck"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/internal/rollup"
)

// progressPauses come before each word of progress. A command's answer cannot be edited, and its URL takes five.
var progressPauses = []time.Duration{2 * time.Second, 8 * time.Second, 30 * time.Second, 90 * time.Second}

// check takes a cluster's name or a selector, and then perhaps a release.
func (r *request) check(ctx context.Context, args []string) (*view.Document, error) {
	if picksMany(args[0]) {
		return r.checkFleet(ctx, args)
	}
	cluster, err := r.cluster(ctx, args[0])
	if err != nil {
		return nil, err
	}
	target, err := parseRelease(args[1:])
	if err != nil {
		return nil, err
	}
	d, err := r.Actions.Check(ctx, cluster.Name, target)
	if err != nil {
		return nil, err
	}
	teams := r.Actions.Teams(ctx, d)
	return view.Check(d, r.Now()).WithOwners(rollup.WithOwners(rollup.Problems(d), teams)), nil
}

func (r *request) checkFleet(ctx context.Context, args []string) (*view.Document, error) {
	terms := slices.IndexFunc(args, func(word string) bool { return !picksMany(word) || release.MatchString(strings.ToLower(word)) })
	if terms < 0 {
		terms = len(args)
	}
	selector, err := parseSelector(args[:terms])
	if err != nil {
		return nil, err
	}
	target, err := parseRelease(args[terms:])
	if err != nil {
		return nil, err
	}
	progress, stop := r.reportProgress(ctx)
	defer stop()
	checked, err := r.Checks.Check(ctx, fleetcheck.Request{Selector: selector, Channel: r.from.Channel, Target: target, Again: r.occasion != typed, Progress: progress})
	if err != nil {
		return nil, err
	}
	if len(checked.Clusters) == 0 {
		return nil, r.noMatch(args[:terms])
	}
	return view.FleetCheck(checked, r.Now()), nil
}

// reportProgress tells the asker now and then how far a check is. Nothing is said once stop has returned.
func (r *request) reportProgress(ctx context.Context) (progress func(done, total int), stop func()) {
	var done, total atomic.Int64
	finished := make(chan struct{})
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for _, pause := range progressPauses {
			select {
			case <-finished:
				return
			case <-time.After(pause):
				r.logFailure(r.Slack.Respond(ctx, r.from, view.FleetCheckProgress(int(done.Load()), int(total.Load()))))
			}
		}
	})
	progress = func(d, t int) {
		done.Store(int64(d))
		total.Store(int64(t))
	}
	return progress, func() { close(finished); reporting.Wait() }
}

var release = regexp.MustCompile(`^(?:-*to[ =])?v?(\d+\.\d+[\w.+-]*)$`)

// parseRelease reads the words after a check's clusters. With none, the release is "".
func parseRelease(words []string) (string, error) {
	text := strings.ToLower(strings.Join(words, " "))
	if found := release.FindStringSubmatch(text); found != nil {
		return found[1], nil
	} else if text != "" {
		return "", mistake(fmt.Sprintf("%q is not a version. Write one like 4.17.3.", text))
	}
	return "", nil
}
