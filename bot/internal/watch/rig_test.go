package watch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// rig is a watcher on a clock of its own, with the real playbooks and clusters in memory.
// Nothing empties its outbox, so that holds all that was ever said.
type rig struct {
	*Watcher
	t       *testing.T
	config  *config.Config
	now     time.Time
	source  atomic.Pointer[triage.Source]
	removed string
	// env, if set, relabels every cluster.
	env string
}

func newRig(t *testing.T, s *store.Store, settings string) *rig {
	t.Helper()
	cfg, err := config.Parse([]byte("slack: {channel: C0MAIN}\nclusters: [{name: x, kubeconfig: x}]\n"+settings), "config.yaml")
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{t: t, config: cfg, now: noon}
	r.Watcher = &Watcher{
		Store: s, Fleet: r, Playbooks: playbooks.All(), Now: func() time.Time { return r.now },
		Connect: func(*rest.Config) (Source, error) { return r, nil },
		Offers:  func(*store.Tx, store.Incident, *triage.Diagnosis) ([]chat.Block, error) { return nil, nil },
	}
	return r
}

func (r *rig) Config() *config.Config { return r.config }

// Cluster labels each cluster with what comes before the dash in its name.
func (r *rig) Cluster(name string) (fleet.Cluster, bool) {
	env, _, _ := strings.Cut(name, "-")
	return fleet.Cluster{Name: name, Labels: map[string]string{"env": cmp.Or(r.env, env)}}, name != r.removed
}

func (r *rig) Read(ctx context.Context, q triage.Query) ([]json.RawMessage, error) {
	return (*r.source.Load()).Read(ctx, q)
}

func (r *rig) Logs(ctx context.Context, q triage.LogQuery) (string, error) {
	return (*r.source.Load()).Logs(ctx, q)
}

func (r *rig) Close() {}

// poll polls clusters that are all in one state, then lets a minute pass.
func (r *rig) poll(state triage.Source, clusters ...string) {
	r.t.Helper()
	r.source.Store(&state)
	for _, name := range clusters {
		if _, err := r.Poll(r.t.Context(), name); err != nil {
			r.t.Fatal(err)
		}
	}
	r.now = r.now.Add(time.Minute)
}

// pollFor polls prod-east each minute.
func (r *rig) pollFor(minutes int, state triage.Source) {
	r.t.Helper()
	for range minutes {
		r.poll(state, "prod-east")
	}
}

// said returns the messages whose thread is of a kind, "incident" or "upgrade", leaving out evidence.
func (r *rig) said(kind string) (parents, replies []store.Queued) {
	storetest.Update(r.t, r.Store, func(tx *store.Tx) error {
		due, err := tx.Due()
		for _, d := range due {
			m, err := tx.Message(d.Key)
			switch {
			case err != nil:
				return err
			case d.Parent == "" && strings.HasPrefix(d.Key, kind):
				parents = append(parents, m)
			case strings.HasPrefix(d.Parent, kind) && !strings.Contains(d.Key, "/evidence/"):
				replies = append(replies, m)
			}
		}
		return err
	})
	return parents, replies
}

// expect checks that there is one message for each text, in order, and that it has that text.
func (r *rig) expect(messages []store.Queued, texts ...string) {
	r.t.Helper()
	if !slices.EqualFunc(messages, texts, func(m store.Queued, text string) bool { return strings.Contains(m.Message.String(), text) }) {
		var got strings.Builder
		for _, m := range messages {
			fmt.Fprintf(&got, "\n--- %s\n%s", m.Channel, m.Message)
		}
		r.t.Fatalf("after %s, want %q; got %d messages:%s", r.now.Sub(noon), texts, len(messages), &got)
	}
}

func (r *rig) expectIncidents(texts ...string) []store.Queued {
	r.t.Helper()
	parents, _ := r.said("incident")
	r.expect(parents, texts...)
	return parents
}

func (r *rig) expectReplies(texts ...string) {
	r.t.Helper()
	_, replies := r.said("incident")
	r.expect(replies, texts...)
}

func (r *rig) summary() store.Cluster {
	return storetest.Get(r.t, r.Store, func(tx *store.Tx) (store.Cluster, error) { return tx.Cluster("prod-east") })
}

func clusters(n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint("edge-", i))
	}
	return names
}
