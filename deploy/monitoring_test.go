package deploy

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

func TestTheAlertsUseOnlyMetricsThatTheBotExports(t *testing.T) {
	var metrics []string
	for _, object := range build(t, "monitoring") {
		text, err := object.MarshalJSON()
		must(t, err)
		metrics = append(metrics, regexp.MustCompile(`upgradebot_\w+`).FindAllString(string(text), -1)...)
	}
	if len(metrics) == 0 {
		t.Fatal("the alerts name no metric")
	}
	s := kube.Serving(t, scenario.PausedMaster(time.Now()))
	receiver := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(receiver.Close)
	b := bottest.New(t, bottest.Options{Clusters: map[string]*rest.Config{"prod-east": s.Config()}, Config: "webhooks: [{url: " + receiver.URL + "}]"})
	run := b.Start()
	for _, metric := range metrics {
		run.Await("the metric "+metric, func() bool {
			_, page := run.Get("/metrics")
			return regexp.MustCompile(`(?m)^` + metric + `\b`).MatchString(page)
		})
	}

	const acknowledged = `upgradebot_cluster_acknowledged{cluster="prod-east"}`
	thread := b.Slack.WaitMessage(t, "[Acknowledge]")
	if run.Metric(acknowledged) != 0 {
		t.Error("a blocker that nobody has counts as acknowledged")
	}
	b.Slack.WaitConnected(t, 2)
	_, err := b.Slack.Click(labslack.Member, thread, "Acknowledge")
	must(t, err)
	run.Await("the blocker counts as acknowledged", func() bool { return run.Metric(acknowledged) == 1 })
}
