package health

import (
	"errors"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/triage"
)

func TestWhenPollsCountAsWorking(t *testing.T) {
	cfg, err := config.Parse([]byte("slack: {channel: C0MAIN}\nclusters: [{name: x, kubeconfig: x}]"), "config.yaml")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Now()
	well := store.Cluster{Name: "well", Verdict: triage.Stuck, PolledAt: now}
	blind := store.Cluster{Name: "blind", Verdict: triage.Unknown, PolledAt: now.Add(-5 * time.Minute)}
	forgotten := store.Cluster{Name: "forgotten", Verdict: triage.Healthy, PolledAt: now.Add(-time.Hour)}
	for name, test := range map[string]struct {
		clusters []store.Cluster
		works    bool
	}{
		"one of two is blind":   {[]store.Cluster{well, blind}, true},
		"all are blind":         {[]store.Cluster{blind}, false},
		"none has been polled":  {nil, false},
		"one is no longer read": {[]store.Cluster{well, forgotten}, false},
	} {
		storetest.Update(t, storetest.New(t), func(tx *store.Tx) error {
			for _, c := range test.clusters {
				if err := tx.SaveCluster(c, nil); err != nil {
					return err
				}
			}
			if err := pollsWork(tx, cfg, now); (err == nil) != test.works {
				t.Errorf("%s: got %v", name, err)
			}
			return nil
		})
	}
}

func TestABacklogStopsThePingOnlyIfItStandsStill(t *testing.T) {
	s := storetest.New(t)
	storetest.Update(t, s, func(tx *store.Tx) error { return tx.Enqueue(store.Outgoing{Channel: "C1", Message: chat.Say("hello")}) })
	later := time.Now().Add(deliverySlack)
	for name, test := range map[string]struct {
		tried store.Due
		err   error
		works bool
	}{
		"its channel takes posts":   {store.Due{Channel: "C1"}, nil, true},
		"its channel refuses them":  {store.Due{Channel: "C1"}, errors.New("refused"), false},
		"only another channel does": {store.Due{Channel: "C2"}, nil, false},
		"only edits get through":    {store.Due{Channel: "C1", Posted: true}, nil, false},
	} {
		m := NewMonitor(Vitals{Store: s})
		m.Delivered(test.tried, test.err)
		if err := s.View(t.Context(), func(tx *store.Tx) error { return m.deliveryWorks(tx, later) }); (err == nil) != test.works {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
