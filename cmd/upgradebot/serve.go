package main

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/upgradebot/upgradebot/bot"
)

func newServeCommand() *cobra.Command {
	var configPath, format, level string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the Slack bot",
		Long: "Poll the clusters in the config, post what blocks them to Slack, and take commands and clicks.\n" +
			"Edits to the config apply without a restart. SIGTERM or Ctrl-C stops it cleanly.",
		Example: "  SLACK_BOT_TOKEN=xoxb-… SLACK_APP_TOKEN=xapp-… upgradebot serve --config config.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			log, err := newLogger(cmd.ErrOrStderr(), format, level)
			if err != nil {
				return err
			}
			klog.SetSlogLogger(log)
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(140) // as seldom as leaves 1,000 clusters safely inside 512 MiB
			}
			log.Info("upgradebot", "version", currentBuild().Version)
			reload := make(chan os.Signal, 1)
			signal.Notify(reload, syscall.SIGHUP)
			defer signal.Stop(reload)
			return bot.Serve(cmd.Context(), bot.Options{Config: configPath, Log: log, Reload: reload})
		},
	}
	cmd.Flags().StringVar(&configPath, "config", "config.yaml", "the config file")
	cmd.Flags().StringVar(&format, "log-format", "text", "text or json")
	cmd.Flags().StringVar(&level, "log-level", "info", "debug, info, warn or error")
	return cmd
}

func newLogger(w io.Writer, format, level string) (*slog.Logger, error) {
	var least slog.Level
	if err := least.UnmarshalText([]byte(level)); err != nil {
		return nil, fmt.Errorf("--log-level is %q; it must be debug, info, warn or error", level)
	}
	options := &slog.HandlerOptions{Level: least}
	switch format {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, fmt.Errorf("--log-format is %q; it must be text or json", format)
}
