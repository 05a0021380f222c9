package command_test

import (
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/browser"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

// Slack shows the end of an answer, so all of it must fit for its start to be in sight.
func TestWhyFitsAPhone(t *testing.T) {
	for fix, build := range map[string]func(time.Time) *scenario.Cluster{
		"Resume master pool": scenario.PausedMaster, "Lift Etcd status rule": scenario.EtcdDeadlock,
	} {
		t.Run(fix, func(t *testing.T) {
			b := bottest.New(t, bottest.Options{
				Clusters: map[string]*rest.Config{"prod-east": kube.Serving(t, build(time.Now())).Config()},
				Config:   "fixes: {allowDangerous: [lift-status-rule]}",
			})
			run := b.Start()
			b.Slack.WaitConnected(t, 2)
			b.Slack.WaitMessage(t, "["+fix+"]")
			run.AwaitDelivered() // a later message would push the answer up
			phone := browser.Open(t, b.Slack.URL())
			phone.Type(t, "/upgrade why prod-east")
			phone.WaitText(t, "(page 1 of")
			for _, text := range []string{"(page 1 of", "Cause: ", fix, "Next"} {
				if !phone.OnScreen(t, text) {
					t.Errorf("%q needs scrolling:\n%s", text, b.Slack.Private(labslack.Approver))
				}
			}
		})
	}
}
