package support

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/approval"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/bot/internal/watch"
	"github.com/upgradebot/upgradebot/triage/dump"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// Button takes the clicks on Support case. Every field must be set.
type Button struct {
	Store *store.Store
	Fleet watch.Fleet
	// Report makes a cluster's report, from a day on, for somebody who may see it.
	Report func(ctx context.Context, asker chat.Origin, cluster string, since time.Time) (chat.File, error)
	Slack  chat.Service
	Now    func() time.Time
	Log    *slog.Logger
}

// Click sends an approver the incident's support case by direct message, and answers where the click was made.
func (b *Button) Click(ctx context.Context, c chat.Click) {
	c.Origin = b.Slack.Popup(ctx, c.Origin, chat.Say("One moment…"))
	answer, err := b.press(ctx, c)
	if err != nil {
		b.Log.Error("cannot send a support case", "user", c.User, "error", err)
		answer = view.SupportCaseFailed(err)
	}
	if err := b.Slack.Respond(ctx, c.Origin, answer); err != nil {
		b.Log.Warn("cannot answer a click", "error", err)
	}
}

func (b *Button) press(ctx context.Context, c chat.Click) (answer chat.Message, err error) {
	cfg := b.Fleet.Config()
	inc, err := store.Read(ctx, b.Store, func(tx *store.Tx) (store.Incident, error) { return tx.Incident(c.Value) })
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return answer, err
	}
	cluster, watched := b.Fleet.Cluster(inc.Cluster)
	if len(inc.Members) > 0 && c.Channel == inc.Channel {
		return chat.Say("A support case is about one cluster. Type " + cfg.Slack.Command + " why CLUSTER, and press Support case there."), nil
	}
	if !watched || inc.Unwatched || !cfg.Visible(c.Channel, cluster.Name, cluster.Labels) {
		return chat.Say("That incident is no longer on record, or its cluster is not watched from this channel."), nil
	}
	policy := cfg.FixPolicy(cluster.Name, cluster.Labels, "", "")
	who, err := approval.Approver(ctx, b.Slack, c.User, policy)
	if _, refused := errors.AsType[*remedy.Refusal](err); refused {
		return view.SupportCaseRefused(cluster.Name, slices.Concat(policy.Users, policy.Groups)), nil
	} else if err != nil {
		return answer, err
	}

	sc, files, err := b.gather(ctx, cfg, c.Origin, inc)
	if err != nil {
		return answer, err
	}
	whole, err := b.send(ctx, c.User, sc, files)
	if err != nil {
		return answer, err
	}
	sent := store.Event{Cluster: inc.Cluster, At: b.Now(), Kind: store.EventSupportCase, Summary: inc.Summary, User: who.ID, UserName: who.Name, Thread: inc.Thread}
	err = b.Store.Update(ctx, func(tx *store.Tx) error { return errors.Join(tx.FinishClick(c.ID), tx.AddEvent(sent)) })
	if err != nil && !errors.Is(err, store.ErrClickFinished) {
		b.Log.Error("cannot record that a support case was sent", "cluster", inc.Cluster, "user", c.User, "error", err)
	}
	return view.SupportCaseSent(cluster.Name, whole), nil
}

func (b *Button) gather(ctx context.Context, cfg *config.Config, asker chat.Origin, inc store.Incident) (sc view.SupportCase, files []chat.File, err error) {
	sc = view.SupportCase{Incident: inc, Limit: maxCaptureBytes, HideLogs: cfg.Slack.HideLogs}
	err = b.Store.View(ctx, func(tx *store.Tx) (err error) {
		if sc.Cluster, err = tx.Cluster(inc.Cluster); err != nil {
			return err
		}
		if sc.Capture, err = tx.Capture(inc.ID); errors.Is(err, store.ErrNotFound) {
			return nil
		}
		return err
	})
	if err != nil {
		return sc, nil, err
	}
	since := inc.Began()
	if !inc.UpgradeStartedAt.IsZero() && inc.UpgradeStartedAt.Before(since) {
		since = inc.UpgradeStartedAt
	}
	report, err := b.Report(ctx, asker, inc.Cluster, since)
	if err != nil || len(sc.Capture.Gzipped) == 0 {
		return sc, []chat.File{report}, err
	}
	capture, err := gunzip(sc.Capture.Gzipped)
	if err == nil && sc.HideLogs {
		capture, err = dump.WithoutLogs(capture)
	}
	return sc, []chat.File{report, {Name: sc.CaptureName(), Content: capture}}, err
}

func gunzip(packed []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

// send reports whether all the files went too. A file needs the conversation's id, which only the post gives.
func (b *Button) send(ctx context.Context, user string, sc view.SupportCase, files []chat.File) (whole bool, err error) {
	direct, err := b.Slack.Post(ctx, chat.Post{Channel: user, Message: sc.Message()})
	if err != nil {
		return false, err
	}
	for i, file := range files {
		if failure := b.Slack.Upload(ctx, direct.Channel, "", file); failure != nil {
			_, err := b.Slack.Post(ctx, chat.Post{Channel: user, Message: view.FilesMissing(files[i:], failure)})
			b.Log.Warn("a support case lacks files", "cluster", sc.Cluster.Name, "error", errors.Join(failure, err))
			return false, nil
		}
	}
	return true, nil
}
