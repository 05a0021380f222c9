package bot_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

func TestASecondBotOnOneFileIsToldAndADeletedFileIsNotReady(t *testing.T) {
	b := bottest.New(t, bottest.Options{Clusters: prodEast(kube.Serving(t, scenario.PausedMaster(time.Now())))})
	first := b.Start()
	b.Slack.WaitMessage(t, "[Acknowledge]")
	first.AwaitDelivered()
	second := b.Start()
	second.Await("it is told", func() bool { return strings.Contains(second.Log(), "another process is using this SQLite file") })
	first.Stop()
	second.AwaitPolls(1)
	second.AwaitDelivered()
	if status, body := second.Get("/readyz"); status != http.StatusOK || len(b.Slack.Messages(labslack.Channel)) != 2 {
		t.Fatalf("after a rolling restart, /readyz says %q, and Slack has:\n%s", body, b.Slack.Transcript())
	}

	if err := os.Remove(filepath.Join(b.Dir, "upgradebot.db")); err != nil {
		t.Fatal(err)
	}
	if status, body := second.Get("/readyz"); status != http.StatusServiceUnavailable {
		t.Errorf("without its file, /readyz says %d %q", status, body)
	}
}
