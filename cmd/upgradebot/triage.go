package main

import (
	"github.com/spf13/cobra"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/report"
)

func newTriageCommand() *cobra.Command {
	var flags diagnoseFlags
	var output reportFlags
	var fleet fleetFlags
	cmd := &cobra.Command{
		Use:   "triage [PATH...]",
		Short: "Say why an upgrade is stuck",
		Long: `Say why an upgrade is stuck, with the evidence and what to do. It changes nothing.

With no PATH it reads the cluster that kubectl would. A PATH is a must-gather (folder or archive),
"oc adm inspect" output, an Insights archive, a file from "upgradebot capture", any YAML or JSON
from "oc get", or "-" for standard input.

Exit code 0: nothing blocks. 1: something blocks. 2: could not tell.`,
		Example: `  upgradebot triage --context prod-east
  upgradebot triage must-gather.tar.gz -o markdown
  upgradebot triage --before yesterday.json
  upgradebot triage --config config.yaml --clusters env=prod
  oc get clusterversion,co,mcp,nodes -o yaml | upgradebot triage -`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if fleet.given() {
				return fleet.triage(cmd, paths)
			}
			d, err := flags.diagnose(cmd, paths)
			if err != nil {
				return err
			}
			output.forFix = flags.before.words()
			if err := output.write(cmd.OutOrStdout(), d, flags.clusterFlags(paths), report.Triage); err != nil {
				return err
			}
			return exitForVerdict(d)
		},
	}
	flags.register(cmd)
	flags.before.register(cmd)
	output.register(cmd)
	fleet.register(cmd, &flags, &output)
	return cmd
}

func exitForVerdict(d *triage.Diagnosis) error {
	if d.Verdict == triage.Progressing {
		// A young install progresses before it has pools or nodes to read.
		return nil
	}
	return exitFor(d, d.Verdict == triage.Stuck || d.Verdict == triage.Degraded)
}
