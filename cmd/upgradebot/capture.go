package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

func newCaptureCommand() *cobra.Command {
	var flags diagnoseFlags
	var file string
	cmd := &cobra.Command{
		Use:   "capture [PATH...]",
		Short: "Save what a diagnosis reads, so that anyone can replay it",
		Long: `Diagnose a cluster, or the captures at PATH, and save exactly what was read in one JSON file.
"triage" and "check" give the same diagnosis from that file, and "triage --before" compares with it.

Credentials, environment values and the contents of MachineConfigs are masked.
Names, addresses, messages and the log lines that were read are not.`,
		Example: `  upgradebot capture --context prod-east -o prod-east.json
  upgradebot triage prod-east.json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			s, err := flags.open(cmd, paths)
			if err != nil {
				return err
			}
			recorder := dump.NewRecorder(s.source)
			s.source, s.options.Checklist = recorder, playbooks.Checklist()
			s.readAsForComparison(cmd.Context())
			d, err := s.diagnose(cmd.Context())
			if err != nil {
				return err
			}
			var saved bytes.Buffer
			if err := recorder.Save(&saved, s.options); err != nil {
				return err
			}
			if err := saveCapture(cmd, file, saved.Bytes(), d); err != nil || d.Verdict != triage.Unknown {
				return err
			}
			return exitFor(d, false)
		},
	}
	flags.register(cmd)
	flags.registerTarget(cmd)
	cmd.Flags().StringVarP(&file, "output", "o", "", "the new `file` to write, or - for standard output (default: upgradebot-TIME.json)")
	return cmd
}

// saveCapture never replaces a file: an earlier capture shows a moment that will not come again.
func saveCapture(cmd *cobra.Command, name string, data []byte, d *triage.Diagnosis) error {
	if name == "-" {
		_, err := cmd.OutOrStdout().Write(data)
		return err
	}
	if name == "" {
		name = d.ObservedAt.Format("upgradebot-20060102-150405.json")
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists: remove it, or name another file with -o", name)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	cmd.PrintErrf("Saved %s (%d KiB; verdict: %s). Replay it with:\n  %s\n", name, len(data)>>10+1, d.Verdict, triage.Command("upgradebot", "triage", name))
	return nil
}
