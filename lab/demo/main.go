// Command demo runs the real bot on the local Slack, watching real API servers that are broken on purpose.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/upgradebot/upgradebot/bot"
	"github.com/upgradebot/upgradebot/lab/internal/process"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/mco"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

const badUpdate = "prod-south"

var clusters = []struct {
	name, fault string
	build       func(time.Time) *scenario.Cluster
}{
	{"prod-east", "someone paused the master pool", scenario.PausedMaster},
	{"prod-west", "a master is down, and the network operator takes the blame", scenario.DeadMaster},
	{"edge-new", "etcd crashes in an install, and its operator's typed status updates are rejected", scenario.EtcdDeadlock},
	{badUpdate, "its update breaks a DaemonSet on each worker that it reaches, and goes on", beforeBadUpdate},
	{"staging", "well today, but not ready for its next update", scenario.Unready},
}

type demo struct {
	address string
	pace    time.Duration
	files   *process.Group
	servers []*kube.Server
	built   time.Time
}

func main() {
	d := &demo{}
	flag.StringVar(&d.address, "listen", "127.0.0.1:0", "address of the local Slack")
	flag.DurationVar(&d.pace, "pace", 4*time.Second, "how long each step of a node's update takes")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := d.run(ctx)
	if ctx.Err() != nil {
		err = nil // whatever was under way has failed, as asked
	}
	err = errors.Join(err, d.close())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func (d *demo) run(ctx context.Context) (err error) {
	slack, err := labslack.Start(labslack.Options{Addr: d.address})
	if err != nil {
		return err
	}
	defer slack.Close()
	if d.files, err = process.NewGroup("demo"); err != nil {
		return err
	}
	fmt.Printf("Starting %d API servers...\n", len(clusters))
	if err := errors.Join(d.startClusters(ctx), d.writeConfig(slack)); err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	for i, server := range d.servers {
		group.Go(func() error { return d.play(ctx, clusters[i].name, server, slack) })
		group.Go(func() error { return retryTypedStatus(ctx, server.Config(), d.pace) })
	}
	group.Go(func() error {
		log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
		return bot.Serve(ctx, bot.Options{Config: d.files.Path("config.yaml"), Log: log})
	})
	group.Go(func() error { return d.welcome(ctx, slack) })
	return group.Wait()
}

// play moves a cluster's nodes. A server that hangs or dies is the bot's to report, and ends nothing.
func (d *demo) play(ctx context.Context, name string, server *kube.Server, slack *labslack.Server) error {
	pace, kubelets := d.pace, func(context.Context) error { return nil }
	if name == badUpdate {
		// The first incident is posted after the grace period, by when the bot has seen every cluster at rest.
		if err := slack.Until(ctx, func() bool { return offering(slack, resumeMaster).TS != "" }); err != nil {
			return err
		}
		var err error
		if kubelets, err = startBadUpdate(ctx, server, d.built); err != nil {
			return err
		}
		pace = max(pace, time.Second) // a node's return is dated to the second
	}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
		defer cancel()
		_ = errors.Join(mco.Step(ctx, server.Client()), kubelets(ctx)) // the next step tries again
		if name == badUpdate {                                         // once it is caught, it leaves half an hour to click
			slow, cancel := context.WithTimeout(ctx, 4*pace)
			defer cancel()
			_ = slack.Until(slow, func() bool { return offering(slack, pauseWorkers).TS == "" })
		}
	}, pace)
	return nil
}

const resumeMaster, pauseWorkers = "Resume master pool", "Pause worker pool"

// offering returns the message that has a button, or the zero one.
func offering(slack *labslack.Server, label string) labslack.Message {
	for _, m := range slack.Messages(labslack.Channel) {
		if _, has := m.Button(label); has {
			return m
		}
	}
	return labslack.Message{}
}

func (d *demo) startClusters(ctx context.Context) error {
	d.servers, d.built = make([]*kube.Server, len(clusters)), time.Now()
	group, ctx := errgroup.WithContext(ctx)
	for i, cluster := range clusters {
		group.Go(func() (err error) {
			if d.servers[i], err = kube.Start(ctx); err != nil {
				return err
			}
			if err := d.servers[i].Apply(ctx, cluster.build(d.built)); err != nil {
				return err
			}
			return kube.WriteKubeconfig(d.kubeconfig(cluster.name), cluster.name, d.servers[i].Config())
		})
	}
	return group.Wait()
}

func (d *demo) kubeconfig(cluster string) string { return d.files.Path(cluster + ".kubeconfig") }

// The grace lets the progress messages go first. The short patience stands for the five minutes that a crash must last.
const config = `slack: {channel: %s, apiURL: %q, botTokenFile: bot-token, appTokenFile: app-token}
approvers: [%s, %s]
fixes: {allowDangerous: [lift-status-rule]}
poll: "@every 2s"
grace: 4s
patience: {retry: 5s}
store: upgradebot.db
clusters:
`

func (d *demo) writeConfig(slack *labslack.Server) error {
	var text strings.Builder
	fmt.Fprintf(&text, config, labslack.Channel, slack.APIURL(), labslack.Approver, labslack.SecondApprover)
	for _, cluster := range clusters {
		fmt.Fprintf(&text, "  - {name: %s, kubeconfig: %q}\n", cluster.name, d.kubeconfig(cluster.name))
	}
	return errors.Join(
		os.WriteFile(d.files.Path("config.yaml"), []byte(text.String()), 0o600),
		os.WriteFile(d.files.Path("bot-token"), []byte(labslack.BotToken), 0o600),
		os.WriteFile(d.files.Path("app-token"), []byte(labslack.AppToken), 0o600),
	)
}

// welcome gives the address of each button's own thread, so that the button is on the screen.
func (d *demo) welcome(ctx context.Context, slack *labslack.Server) error {
	if err := slack.Until(ctx, func() bool { return offering(slack, resumeMaster).TS != "" }); err != nil {
		return err
	}
	fmt.Printf("\nOpen %s\n\n", slack.Link(offering(slack, resumeMaster)))
	for _, cluster := range clusters {
		fmt.Printf("  %-10s %s\n", cluster.name, cluster.fault)
	}
	fmt.Printf(`
Click "Resume master pool" and follow its thread.
Type /upgrade check staging %s, or /upgrade help.
The same diagnosis in another terminal:

  go run ./cmd/upgradebot triage --kubeconfig %s

Ctrl-C stops everything.
`, scenario.NextMinor, d.kubeconfig(clusters[0].name))

	if err := slack.Until(ctx, func() bool { return offering(slack, pauseWorkers).TS != "" }); err != nil {
		return err
	}
	fmt.Printf("\nThe bot has caught the bad update of %s. Click %q in\n  %s\n", badUpdate, pauseWorkers, slack.Link(offering(slack, pauseWorkers)))
	return nil
}

func (d *demo) close() (err error) {
	for _, server := range d.servers {
		if server != nil {
			err = errors.Join(err, server.Stop())
		}
	}
	if d.files != nil {
		err = errors.Join(err, d.files.Close())
	}
	return err
}
