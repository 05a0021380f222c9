package tour

import (
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
)

func TestEachKindOfCheckFitsAPhone(t *testing.T) {
	server := kube.Serving(t, scenario.Unready(time.Now()))
	bot := bottest.New(t, bottest.Options{Clusters: map[string]*rest.Config{"staging": server.Config()}})
	bot.Start()
	bot.Slack.WaitConnected(t, 2)
	r := newReader(t, bot.Slack)

	r.open(r.ask("check staging "+scenario.NextMinor)).
		sees("the update to 4.20.2 would be blocked", "LocalnetRoutes applies", "worker-1", "shop/checkout", "MachineHealthCheck workers", "6 reboots").keep("check")
	r.open(r.ask("check staging 4.21.1")).sees("must pass through 4.20", "is next").keep("plan")
	r.open(r.ask("check * "+scenario.NextMinor)).sees("1 blocked", "LocalnetRoutes").keep("fleet-check")
}
