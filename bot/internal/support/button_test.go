package support

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/triage"
)

// workspace is a fleet of one cluster, and a Slack that keeps what its one approver is sent.
type workspace struct {
	chat.Service
	config *config.Config
	sent   []string
}

func (w *workspace) Config() *config.Config { return w.config }

func (w *workspace) Cluster(name string) (fleet.Cluster, bool) {
	return fleet.Cluster{Name: name}, name == "east"
}

func (w *workspace) User(_ context.Context, id string) (chat.Person, error) {
	return chat.Person{ID: id}, nil
}

func (w *workspace) Post(_ context.Context, p chat.Post) (chat.Ref, error) {
	w.sent = append(w.sent, p.Message.String())
	return chat.Ref{}, nil
}

func (w *workspace) Upload(_ context.Context, _, _ string, f chat.File) error {
	w.sent = append(w.sent, f.Name)
	return nil
}

// press stores an incident with a capture of 12 MiB, which was not kept, and presses its button.
func press(t *testing.T, inc store.Incident) (answer string, sent []string) {
	t.Helper()
	cfg, err := config.Parse([]byte("slack: {channel: C0MAIN}\napprovers: [U0APPROVER]\nclusters: [{name: east, kubeconfig: x}]"), "config.yaml")
	if err != nil {
		t.Fatal(err)
	}
	w := &workspace{config: cfg}
	b := &Button{Store: storetest.New(t), Fleet: w, Slack: w, Now: time.Now, Log: slog.New(slog.DiscardHandler)}
	b.Report = func(context.Context, chat.Origin, string, time.Time) (chat.File, error) {
		return chat.File{Name: "report.md"}, nil
	}
	inc.ID, inc.Channel = "i", "C0MAIN"
	storetest.Update(t, b.Store, func(tx *store.Tx) error {
		return errors.Join(tx.SaveCluster(store.Cluster{Name: "east"}, &triage.Diagnosis{}), tx.SaveIncident(inc),
			tx.AddCapture(store.Capture{TakenAt: time.Now(), Size: 12 << 20}, []string{inc.ID}))
	})
	message, err := b.press(t.Context(), chat.Click{Origin: chat.Origin{User: "U0APPROVER", Channel: inc.Channel}, Value: inc.ID})
	if err != nil {
		t.Fatal(err)
	}
	return message.String(), w.sent
}

func TestACaseWhoseCaptureWasTooLargeSaysSoAndHasTheReport(t *testing.T) {
	_, sent := press(t, store.Incident{Cluster: "east"})
	if len(sent) != 2 || sent[1] != "report.md" || !strings.Contains(sent[0], "it had 12.0 MiB, and the limit is 10 MiB. For the cluster as it is now: upgradebot capture --context east") {
		t.Errorf("sent %q", sent)
	}
}

func TestAThreadForManyClustersSendsNoCase(t *testing.T) {
	answer, sent := press(t, store.Incident{Members: []store.Member{{Cluster: "east"}, {Cluster: "west"}}})
	if len(sent) > 0 || !strings.Contains(answer, "/upgrade why CLUSTER") {
		t.Errorf("answered %q, and sent %q", answer, sent)
	}
}
