package watch

import (
	"errors"
	"testing"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	twoRoutes = `
grace: 0s
routes: [{clusters: env=prod, channel: C0OLD}, {clusters: env=secret, channel: C0NEW}]`
	twoAudiences = `
visibility: [{channels: [C0OLD], clusters: env=prod}, {channels: [C0NEW], clusters: env=secret}]`
)

// deliver empties the outbox, as if Slack had taken it all.
func (r *rig) deliver() {
	storetest.Update(r.t, r.Store, func(tx *store.Tx) error {
		due, err := tx.Due()
		for _, d := range due {
			m, err := tx.Message(d.Key)
			if err != nil || tx.MarkPosted(d.Key, "1.1", "") != nil || tx.MarkSent(d.Key, m.Version) != nil {
				r.t.Fatalf("cannot deliver %s", d.Key)
			}
		}
		return err
	})
}

func TestAChannelThatMayNoLongerSeeAClusterHearsNothingMore(t *testing.T) {
	for name, c := range map[string]struct {
		then     triage.Source
		incident []string
	}{
		"still stuck":           {paused, []string{pausedCause}},
		"mended at that moment": {healthy, []string{"resolved"}},
		"dark at that moment":   {dark, []string{pausedCause, "dark"}},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, s *store.Store) {
				r := newRig(t, s, twoRoutes+twoAudiences)
				r.pollFor(1, paused)
				r.deliver()
				r.pollFor(10, paused) // leaves edits waiting
				r.env = "secret"
				r.pollFor(10, c.then)
				for _, due := range storetest.Get(t, s, (*store.Tx).Due) {
					if due.Channel != "C0NEW" || due.Posted {
						t.Errorf("not a new message in the new channel: %+v", due)
					}
				}
				r.expectIncidents(c.incident...)
				upgrades, _ := r.said("upgrade")
				r.expect(upgrades, "prod-east")
			})
		})
	}
}

func TestAChannelThatMayStillSeeAClusterIsToldWhereItWent(t *testing.T) {
	r := newRig(t, storetest.New(t), twoRoutes)
	r.pollFor(1, paused)
	r.env = "secret"
	r.pollFor(2, paused)
	r.expectIncidents("now followed in", "is stuck")
	upgrades, _ := r.said("upgrade")
	r.expect(upgrades, "now followed in", "Blocked")
	if upgrades[1].Channel != "C0NEW" {
		t.Errorf("the upgrade goes on in %s", upgrades[1].Channel)
	}
}

func TestAFixUnderWayFollowsItsClusterToTheNewChannel(t *testing.T) {
	r := newRig(t, storetest.New(t), twoRoutes+twoAudiences)
	r.pollFor(1, healthy)
	progress := func(text string) func(*store.Tx) error {
		return func(tx *store.Tx) error {
			return tx.Enqueue(store.Outgoing{Parent: "fix/1", Key: "fix/1/progress", Message: chat.Say(text)})
		}
	}
	storetest.Update(t, r.Store, func(tx *store.Tx) error {
		return errors.Join(
			tx.SaveOffer(&store.Offer{ID: "1", Cluster: "prod-east", State: store.OfferWatching, Channel: "C0OLD", Thread: "fix/1"}),
			tx.Enqueue(store.Outgoing{Key: "fix/1", Channel: "C0OLD", Message: chat.Say("approved")}), progress("watching")(tx))
	})
	r.deliver()
	r.env = "secret"
	r.pollFor(1, healthy)
	storetest.Update(t, r.Store, progress("it worked"))
	parents, replies := r.said("fix")
	r.expect(parents, "approved")
	r.expect(replies, "it worked")
	for _, m := range append(parents, replies...) {
		if m.Channel != "C0NEW" || m.TS != "" {
			t.Errorf("%s is in %s, as %q", m.Key, m.Channel, m.TS)
		}
	}
}
