package command_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

func TestAFleetIsCheckedAndSharedWithItsFile(t *testing.T) {
	well := kube.New(t)
	if err := well.Apply(t.Context(), scenario.Healthy(time.Now())); err != nil {
		t.Fatal(err)
	}
	paused := kube.Serving(t, scenario.PausedMaster(time.Now())).Config()
	hung := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(hung.Close)
	b := bottest.New(t, bottest.Options{
		Clusters: map[string]*rest.Config{"prod-a": well.Config(), "prod-b": paused, "prod-c": paused, "prod-hidden": paused, "dev": well.Config(), "edge": {Host: hung.URL}},
		Config:   fmt.Sprintf("poll: '@every 1h'\npolling: {timeout: 8s}\nvisibility: [{channels: [%s], clusters: ['!prod-hidden']}]", labslack.SecondChannel),
	})
	run := b.Start()
	s := seat{b.Slack, t, labslack.SecondChannel}
	s.WaitConnected(t, 2)

	s.ask("/upgrade check env=none", `No cluster here matches "env=none"`)
	s.ask("/upgrade check *-hidden", "No cluster here matches")
	s.ask("/upgrade check prod-* soon", `"soon" is not a version`)

	s.ask("/upgrade check * !dev --to="+scenario.NextPatch, "Checking 4 clusters", "done so far")
	answer := s.WaitPrivate(t, labslack.Approver, "The update to "+scenario.NextPatch+" on 4 clusters", "1 ready, 2 blocked, 1 unknown",
		"Blocks 2 clusters", "prod-b, prod-c", "master pool is paused", "no answer within 4s")
	s.press(answer, "Share with a Markdown file")
	shared := s.WaitMessage(t, "1 ready, 2 blocked, 1 unknown", "Shared by @"+labslack.Approver)
	s.Wait(t, "the file", func() bool { return len(s.Thread(shared)) > 0 })
	file := s.Thread(shared)[0].File
	for _, want := range []string{"**1 ready, 2 blocked, 1 unknown.**", "| edge | not known | unknown", "# prod-c: ", "--context prod-c"} {
		if !strings.HasSuffix(file.Name, ".md") || !strings.Contains(file.Content, want) {
			t.Errorf("%q is missing from %s", want, file.Name)
		}
	}
	if strings.Contains(answer.Text+shared.Text+file.Content, "prod-hidden") {
		t.Error("a hidden cluster shows")
	}

	s.WithholdScopes("files:write")
	if _, err := s.Command(labslack.Approver, s.channel, "/upgrade check d?v"); err != nil {
		t.Fatal(err)
	}
	s.press(s.WaitPrivate(t, labslack.Approver, "1 ready, 0 blocked, 0 unknown"), "Share with a Markdown file")
	s.WaitMessage(t, "1 ready, 0 blocked, 0 unknown")
	s.WaitPrivate(t, labslack.Approver, "lacks the scope files:write")
	run.AwaitDelivered()
}
