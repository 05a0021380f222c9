package tour

import (
	"context"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/mco"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/lab/slack"
)

const (
	cause  = "master pool is paused"
	resume = "Resume master pool"
	reload = "polling: {reload: 1s}\n"
)

func TestEachKindOfMessageLeadsWithWhatMatters(t *testing.T) { badNight(t) }

// badNight returns the workspace, with all that the bot said on the way.
func badNight(t *testing.T) *slack.Server {
	now := time.Now()
	east := kube.Serving(t, scenario.PausedMaster(now))
	bot := bottest.New(t, bottest.Options{Config: reload, Clusters: map[string]*rest.Config{
		"prod-east": east.Config(),
		"staging": another(t, scenario.Healthy(now).UpdatingNodes(scenario.NextPatch, 30*time.Minute).
			Updated(4*time.Minute, "master-0", "worker-0", "worker-1").Rebooting("master-1", 2*time.Minute).Draining("worker-2", time.Minute)),
		"dev": another(t, scenario.Healthy(now).Paused("worker", "kubectl-patch", 72*time.Hour).Rendered("worker", 48*time.Hour)),
	}})
	run, s := bot.Start(), bot.Slack
	s.WaitConnected(t, 2)
	incident := s.WaitMessage(t, "prod-east", "["+resume+"]")
	paused := s.WaitMessage(t, "dev", "[Resume worker pool]")
	upgrade := s.WaitMessage(t, "staging", "upgrading")
	run.AwaitDelivered()

	r := newReader(t, s)
	r.open(incident).sees("prod-east", cause, resume).keep("thread")
	r.open(upgrade).sees("staging", "operators", "master-1").keep("upgrade")
	r.open(r.ask("status")).sees("prod-east", cause, "staging").keep("status")
	r.open(r.ask("why prod-east")).sees(cause, resume).keep("why")
	r.open(r.ask("check dev")).sees("would be blocked", "worker pool is paused")

	// By its address, since after a click the channel, which has the same words, shows for a moment longer.
	r.page.Go(t, s.URL()+"#channel=home")
	r.sees("prod-east", cause).keep("home")

	bot.Configure(reload + `digests: [{name: morning, channel: ` + slack.SecondChannel + `, schedule: "@every 5s"}]`)
	s.Wait(t, "a digest", func() bool { return len(s.Messages(slack.SecondChannel)) > 0 })
	bot.Configure(reload)
	r.open(s.Messages(slack.SecondChannel)[0]).sees("prod-east", cause).keep("digest")

	r.open(paused).page.Click(t, "Resume worker pool")
	r.page.WaitText(t, "On dev.")
	r.keep("confirm")

	playOperator(t, east)
	r.open(incident).page.Click(t, resume)
	progress := s.WaitReply(t, incident, slack.Approver, "spec.paused")
	r.page.Become(t, slack.Approver) // closes the popup, which would be in every later picture
	summary := s.WaitMessage(t, "prod-east", "upgraded")
	run.AwaitDelivered()
	r.open(progress).sees(resume, "It worked", "spec.paused").keep("fix")
	r.open(summary).sees("upgraded", cause).keep("upgraded")
	r.open(r.ask("history prod-east")).sees("upgraded").keep("history")
	return s
}

func another(t *testing.T, cluster *scenario.Cluster) *rest.Config {
	server := kube.New(t)
	if err := server.Apply(t.Context(), cluster); err != nil {
		t.Fatal(err)
	}
	return server.Config()
}

func playOperator(t *testing.T, server *kube.Server) {
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- mco.Run(ctx, server.Client(), 500*time.Millisecond) }()
	t.Cleanup(func() {
		stop()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
}
