package main

import (
	"errors"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/upgradebot/upgradebot/internal/standing"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/report"
)

func newCheckCommand() *cobra.Command {
	var flags diagnoseFlags
	var preflight preflightFlags
	var output reportFlags
	var fleet fleetFlags
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Say what would block the next update",
		Long: `Go through the checklist for the next patch update and the next minor update, or for the one named with --to.
Each check says pass, warn, fail or unchecked. It changes nothing.

Exit code 0: no check fails. 1: one does. 2: could not tell.`,
		Example: `  upgradebot check --to 4.17.12
  upgradebot check --to 4.17.12 --strict --accept SomeKnownRisk
  upgradebot check --to 4.17.12 --config config.yaml --clusters env=prod
  upgradebot check must-gather.tar.gz`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if fleet.given() {
				return fleet.check(cmd, paths, &preflight)
			}
			s, err := flags.open(cmd, paths)
			if err != nil {
				return err
			}
			preflight.addTo(&s.options)
			// The drain rehearsal keeps something of every pod, which is too much to collect as seldom as a diagnosis does.
			debug.SetGCPercent(150)
			d, err := s.diagnose(cmd.Context())
			if err != nil {
				return err
			}
			if err := output.write(cmd.OutOrStdout(), d, flags.clusterFlags(paths), report.Check); err != nil {
				return err
			}
			return preflight.exitFor(d)
		},
	}
	flags.register(cmd)
	flags.registerTarget(cmd)
	preflight.register(cmd)
	output.register(cmd)
	fleet.register(cmd, &flags, &output)
	return cmd
}

// preflightFlags say how a checklist is judged.
type preflightFlags struct {
	accept []string
	strict bool
}

func (f *preflightFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.accept, "accept", nil, "the `names` of known risks and alerts to tolerate, with commas between")
	cmd.Flags().BoolVar(&f.strict, "strict", false, "exit 1 on a warning too, and else 2 if anything is unchecked")
}

func (f *preflightFlags) addTo(options *triage.Options) {
	options.Checklist = playbooks.Checklist()
	for _, name := range f.accept {
		options.Checklist.Accept = append(options.Checklist.Accept, strings.TrimSpace(name))
	}
}

func (f *preflightFlags) exitFor(d *triage.Diagnosis) error {
	judged := standing.Of(d, f.strict)
	if err := exitFor(d, judged == standing.Blocked); err != nil || judged == standing.Ready {
		return err
	}
	return errors.New("not checked: " + strings.Join(standing.Titles(standing.Checks(d, triage.Unchecked)), ", "))
}

func (f *diagnoseFlags) registerTarget(cmd *cobra.Command) {
	cmd.Flags().Func("to", "the `version` to update to, such as 4.17.12", func(value string) error {
		f.target = strings.TrimPrefix(strings.TrimSpace(value), "v")
		if _, _, ok := triage.Minor(f.target); !ok {
			return errors.New("want a version like 4.17.12")
		}
		return nil
	})
}
