package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/upgradebot/upgradebot/bot"
	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/internal/rollup"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/report"
)

// fleetFlags point a command at the clusters of the bot's config.
type fleetFlags struct {
	config   string
	selector config.Selector
	diagnose *diagnoseFlags
	output   *reportFlags
}

func (f *fleetFlags) register(cmd *cobra.Command, diagnose *diagnoseFlags, output *reportFlags) {
	f.diagnose, f.output = diagnose, output
	cmd.Flags().StringVar(&f.config, "config", "", "read the clusters in the bot's config `file`")
	cmd.Flags().Func("clusters", "with --config, only those that match this `selector`, such as env=prod; repeat it for more", func(text string) error {
		selector, err := config.ParseSelector(text)
		if err == nil && selector == nil {
			return errors.New("want a cluster's name, a glob like prod-* or a label like env=prod")
		}
		f.selector = append(f.selector, selector...)
		return err
	})
}

func (f *fleetFlags) given() bool { return f.config != "" || f.selector != nil }

// check sums up the fleet by cause.
func (f *fleetFlags) check(cmd *cobra.Command, paths []string, preflight *preflightFlags) error {
	options := triage.Options{Target: f.diagnose.target}
	preflight.addTo(&options)
	clusters := map[string]rollup.Cluster{}
	return f.run(cmd, paths, options, preflight.exitFor, func(s bot.Surveyed) {
		clusters[s.Diagnosis.Cluster] = rollup.Of(s.Diagnosis, rollup.Options{Strict: preflight.strict, Flags: s.ClusterFlags, Teams: s.Teams})
	}, func() string {
		checked := rollup.Fleet{Selector: f.selector.String(), Target: options.Target, Strict: preflight.strict, Clusters: byName(clusters)}
		if f.output.output.format == "markdown" {
			return checked.Markdown()
		}
		return checked.Text(f.output.verbose)
	})
}

// triage counts the verdicts, and gives each cluster's report, the worst first.
func (f *fleetFlags) triage(cmd *cobra.Command, paths []string) error {
	reports := map[triage.Verdict]map[string]string{}
	return f.run(cmd, paths, triage.Options{}, exitForVerdict, func(s bot.Surveyed) {
		d, text := s.Diagnosis, new(strings.Builder)
		_ = f.output.write(text, d, s.ClusterFlags, report.Triage) // a Builder does not fail
		if reports[d.Verdict] == nil {
			reports[d.Verdict] = map[string]string{}
		}
		reports[d.Verdict][d.Cluster] = text.String()
	}, func() string {
		var counts, texts []string
		for _, verdict := range []triage.Verdict{triage.Stuck, triage.Degraded, triage.Unknown, triage.Held, triage.Progressing, triage.Healthy} {
			if n := len(reports[verdict]); n > 0 {
				counts, texts = append(counts, fmt.Sprint(n, " ", verdict)), append(texts, byName(reports[verdict])...)
			}
		}
		return triage.Count(len(texts), "cluster") + ": " + strings.Join(counts, ", ") + "\n\n" + strings.Join(texts, "\n")
	})
}

// run hands each cluster to keep, and prints the summary. With -o json it prints a line for each cluster instead.
func (f *fleetFlags) run(cmd *cobra.Command, paths []string, options triage.Options, exit func(*triage.Diagnosis) error, keep func(bot.Surveyed), summary func() string) error {
	cfg, err := f.load(cmd, paths)
	if err != nil {
		return err
	}
	lines := map[string]string{}
	if f.output.output.format == "json" {
		keep = func(s bot.Surveyed) { lines[s.Diagnosis.Cluster] = f.jsonLine(s) }
		summary = func() string { return strings.Join(byName(lines), "") }
	}
	progress := io.Discard
	if terminalAt(cmd.ErrOrStderr()).Width > 0 {
		progress = cmd.ErrOrStderr()
	}
	done, exiting := 0, map[int][]string{}
	options.Now = f.diagnose.now.or(time.Time{})
	err = bot.Survey{Config: cfg, Selector: f.selector, Options: options, Patience: f.diagnose.patience.over}.Run(cmd.Context(), func(s bot.Surveyed) {
		keep(s)
		done++
		fmt.Fprintf(progress, "\rRead %d of %s", done, triage.Count(s.Total, "cluster"))
		if err := exit(s.Diagnosis); err != nil {
			chosen := exitError{code: exitUnknown}
			errors.As(err, &chosen)
			exiting[chosen.code] = append(exiting[chosen.code], s.Diagnosis.Cluster)
		}
	})
	fmt.Fprintf(progress, "\r%40s\r", "")
	if err != nil {
		return err
	}
	_, err = io.WriteString(cmd.OutOrStdout(), summary())
	switch unknown := exiting[exitUnknown]; {
	case err != nil:
		return err
	case len(exiting[exitBlocked]) > 0:
		return exitError{code: exitBlocked}
	case len(unknown) > 0:
		return fmt.Errorf("could not tell about %s, such as %s", triage.Count(len(unknown), "cluster"), slices.Min(unknown))
	}
	return nil
}

// load reads the config, and lays the flags over it.
func (f *fleetFlags) load(cmd *cobra.Command, paths []string) (*config.Config, error) {
	switch {
	case f.config == "":
		return nil, errors.New("--clusters picks from the bot's config; name that with --config")
	case len(f.diagnose.before.paths) > 0:
		return nil, errors.New("--before is a capture of one cluster, so it cannot go with --config")
	case len(paths) > 0, f.diagnose.kube != kubeFlags{}:
		return nil, errors.New("--config says where the clusters are, so it cannot go with files, --kubeconfig or --context")
	}
	cfg, err := config.Load(f.config)
	if err != nil {
		return nil, err
	}
	cfg.Slack.HideLogs = false
	if folder := f.diagnose.site.folder; folder != "" {
		cfg.Playbooks = folder
	}
	if cmd.Flags().Changed("timeout") {
		if cfg.Polling.Timeout = f.diagnose.timeout; cfg.Polling.Timeout <= 0 {
			return nil, errors.New("a fleet needs a --timeout above 0, or one cluster that hangs would hold the answer")
		}
	}
	return cfg, nil
}

func (f *fleetFlags) jsonLine(s bot.Surveyed) string {
	var indented, line bytes.Buffer
	// Neither can fail: a diagnosis is plain data, and a Buffer takes all.
	_ = f.output.write(&indented, s.Diagnosis, s.ClusterFlags, nil)
	_ = json.Compact(&line, indented.Bytes())
	return line.String() + "\n"
}

func byName[T any](clusters map[string]T) (sorted []T) {
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		sorted = append(sorted, clusters[name])
	}
	return sorted
}
