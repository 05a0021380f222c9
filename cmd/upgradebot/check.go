package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/report"
)

func newCheckCommand() *cobra.Command {
	var flags diagnoseFlags
	var output reportFlags
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Say what would block the next update",
		Long: `Say what would block the next patch update and the next minor update, or the one named with --to,
and which known risks they carry. It changes nothing, and reads what "triage" reads.

Exit code 0: nothing would block. 1: something would. 2: could not tell.`,
		Example: `  upgradebot check --to 4.17.12
  upgradebot check must-gather.tar.gz`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			d, err := flags.diagnose(cmd, paths)
			if err != nil {
				return err
			}
			if err := output.write(cmd.OutOrStdout(), d, flags.clusterFlags(paths), report.Check); err != nil {
				return err
			}
			return exitFor(d, d.Readiness.Blocked)
		},
	}
	flags.register(cmd)
	flags.registerTarget(cmd)
	output.register(cmd)
	return cmd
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
