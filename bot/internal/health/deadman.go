package health

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	// deliverySlack is how long a post may wait, with none ahead of it getting through, before delivery counts as broken.
	deliverySlack = 5 * time.Minute
	// pollSlack covers a replica's takeover and a blind cluster's back-off.
	pollSlack   = 6 * time.Minute
	pingTimeout = 10 * time.Second
)

// Ping calls the dead-man URL if the store, polls and delivery all work. Otherwise it says which does not.
func (m *Monitor) Ping(ctx context.Context, cfg *config.Config, slack chat.Inspector) error {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	err := m.vitals.Store.View(ctx, func(tx *store.Tx) error {
		return errors.Join(m.vitals.Store.Fault(), pollsWork(tx, cfg, m.vitals.Now()), m.deliveryWorks(tx, time.Now()))
	})
	if err != nil {
		return err
	}
	if !m.vitals.Connected() {
		return errors.New("not connected to Slack")
	}
	// An empty outbox proves nothing about the token.
	if _, err := slack.Identity(ctx); err != nil {
		return err
	}
	return get(ctx, cfg.DeadManURL)
}

func pollsWork(tx *store.Tx, cfg *config.Config, now time.Time) error {
	clusters, err := tx.Clusters()
	if err != nil {
		return err
	}
	for _, c := range clusters {
		if now.Sub(cfg.Poll.Next(c.PolledAt)) > pollSlack+cfg.Polling.Timeout {
			return fmt.Errorf("%s has not been polled for %s", c.Name, triage.Age(now.Sub(c.PolledAt)))
		}
	}
	if !slices.ContainsFunc(clusters, func(c store.Cluster) bool { return c.Verdict != triage.Unknown }) {
		return errors.New("no cluster can be read")
	}
	return nil
}

// deliveryWorks tells a long queue from one that stands still. Routine edits may rightly lag.
func (m *Monitor) deliveryWorks(tx *store.Tx, now time.Time) error {
	due, err := tx.Due()
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, d := range due {
		if now.Sub(triage.Latest(d.QueuedAt, m.delivered[d.Lane()])) > deliverySlack && (!d.Posted || d.Priority != store.PriorityRoutine) {
			return fmt.Errorf("a message for channel %s has waited %s for Slack", d.Channel, triage.Age(now.Sub(d.QueuedAt)))
		}
	}
	return err
}

// get keeps the URL out of its errors: whoever has it can fake the bot's pulse.
func get(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return errors.New("the URL is not valid")
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	} else if err != nil {
		return err
	}
	if response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("the URL answered %s", response.Status)
	}
	return errors.Join(err, response.Body.Close())
}
