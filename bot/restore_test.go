package bot

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/fleet"
	"github.com/upgradebot/upgradebot/internal/lifttest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
)

func TestARunningBotPutsBackARuleThatIsOverdue(t *testing.T) {
	for name, c := range map[string]struct {
		allowed string
		dueIn   time.Duration
		putBack bool
	}{
		"overdue":                          {"lift-status-rule", -time.Second, true},
		"due at a time from a wrong clock": {"lift-status-rule", 24 * time.Hour, true},
		"another run is still at work":     {"lift-status-rule", 2 * time.Minute, false},
		"the config never named the fix":   {"", -time.Second, false},
	} {
		t.Run(name, func(t *testing.T) {
			server := kube.Serving(t, scenario.EtcdDeadlock(time.Now()))
			etcd := lifttest.New(t, server)
			awaitRound := startRestoring(t, server, c.allowed)
			awaitRound()
			etcd.WantAsItBegan()

			etcd.LeaveOut(etcd.UID(), time.Now().Add(c.dueIn))
			awaitRound()
			if c.putBack {
				etcd.WantAsItBegan()
			} else if !etcd.RuleOut() {
				t.Error("the rule was put back")
			}
		})
	}
}

// startRestoring runs only the check for lifted rules, with no store and no Slack.
// awaitRound returns once a round that began after the call has ended.
func startRestoring(t *testing.T, server *kube.Server, allowed string) (awaitRound func()) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	config := fmt.Sprintf("slack: {channel: C1}\nclusters: [{name: prod-east, kubeconfig: %q}]\nfixes: {allowDangerous: [%s]}", kube.Kubeconfig(t, server.Config()), allowed)
	err := os.WriteFile(path, []byte(config), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	b := &bot{Options: Options{Log: slog.New(slog.NewTextHandler(t.Output(), nil))}}
	if b.fleet, err = fleet.Open(t.Context(), path, b.Log); err != nil {
		t.Fatal(err)
	}
	nextRound := make(chan time.Time)
	t.Cleanup(b.restoreRules(t.Context(), nextRound))
	return func() {
		nextRound <- time.Now()
		nextRound <- time.Now() // taken only when the round before has ended
	}
}
