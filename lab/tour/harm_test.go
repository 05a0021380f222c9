package tour

import (
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
)

func TestEachKindOfMessageAboutHarmFitsAPhone(t *testing.T) {
	server := kube.Serving(t, scenario.HarmedWorkers(time.Now()))
	bot := bottest.New(t, bottest.Options{Clusters: map[string]*rest.Config{"prod-west": server.Config()}})
	run := bot.Start()
	incident := bot.Slack.WaitMessage(t, "prod-west", "[Pause worker pool]")
	run.AwaitDelivered()

	newReader(t, bot.Slack).open(incident).sees("prod-west", "security/agent", "worker-0 and worker-1", "Pause worker pool").keep("harm")
}
