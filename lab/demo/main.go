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

	"github.com/upgradebot/upgradebot/bot"
	"github.com/upgradebot/upgradebot/lab/internal/process"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/mco"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

var clusters = []struct {
	name, fault string
	build       func(time.Time) *scenario.Cluster
}{
	{"prod-east", "someone paused the master pool", scenario.PausedMaster},
	{"prod-west", "a master is down, and the network operator takes the blame", scenario.DeadMaster},
	{"edge-new", "etcd crashes in an install, and its operator's typed status updates are rejected", scenario.EtcdDeadlock},
	{"staging", "well today, but not ready for its next update", scenario.Unready},
}

type demo struct {
	address string
	pace    time.Duration
	files   *process.Group
	servers []*kube.Server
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
	for _, server := range d.servers {
		group.Go(func() error { return mco.Run(ctx, server.Client(), d.pace) })
		group.Go(func() error { return retryTypedStatus(ctx, server.Config(), d.pace) })
	}
	group.Go(func() error {
		log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
		return bot.Serve(ctx, bot.Options{Config: d.files.Path("config.yaml"), Log: log})
	})
	d.welcome(slack.URL())
	return group.Wait()
}

func (d *demo) startClusters(ctx context.Context) error {
	d.servers = make([]*kube.Server, len(clusters))
	group, ctx := errgroup.WithContext(ctx)
	for i, cluster := range clusters {
		group.Go(func() (err error) {
			if d.servers[i], err = kube.Start(ctx); err != nil {
				return err
			}
			if err := d.servers[i].Apply(ctx, cluster.build(time.Now())); err != nil {
				return err
			}
			return kube.WriteKubeconfig(d.kubeconfig(cluster.name), cluster.name, d.servers[i].Config())
		})
	}
	return group.Wait()
}

func (d *demo) kubeconfig(cluster string) string { return d.files.Path(cluster + ".kubeconfig") }

// The grace lets the progress messages go first, so that the causes and their buttons are the last in the channel.
const config = `slack: {channel: %s, apiURL: %q, botTokenFile: bot-token, appTokenFile: app-token}
approvers: [%s, %s]
fixes: {allowDangerous: [lift-status-rule]}
poll: "@every 2s"
grace: 4s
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

func (d *demo) welcome(url string) {
	fmt.Printf("\nOpen %s\n\n", url)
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
