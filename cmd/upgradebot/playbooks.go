package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/playbooks/site"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/report"
)

//go:generate sh -c "go run . playbooks -o markdown > ../../docs/playbooks.md"

// generatedNotice is invisible once the Markdown is rendered.
const generatedNotice = "<!-- Written by \"upgradebot playbooks -o markdown\". To refresh docs/playbooks.md: go generate ./cmd/upgradebot -->\n\n"

func newPlaybooksCommand() *cobra.Command {
	var folder siteFlag
	var output outputFlag
	cmd := &cobra.Command{
		Use:   "playbooks [ID...]",
		Short: "List the faults that upgradebot knows",
		Example: `  upgradebot playbooks
  upgradebot playbooks paused-pool
  upgradebot playbooks --playbooks ./site`,
		ValidArgsFunction: func(*cobra.Command, []string, string) (ids []string, _ cobra.ShellCompDirective) {
			for _, p := range playbooks.All() {
				ids = append(ids, cobra.CompletionWithDesc(p.ID, p.Title))
			}
			return ids, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, ids []string) error {
			books, err := folder.playbooks()
			if err == nil && len(ids) > 0 {
				books, err = pickPlaybooks(books, ids)
			}
			if err != nil {
				return err
			}
			return writePlaybooks(cmd.OutOrStdout(), books, output.format, len(ids) > 0)
		},
	}
	folder.register(cmd)
	output.register(cmd, "text", "json", "markdown")
	return cmd
}

func pickPlaybooks(all []*triage.Playbook, ids []string) (picked []*triage.Playbook, err error) {
	for _, id := range ids {
		i := slices.IndexFunc(all, func(p *triage.Playbook) bool { return p.ID == id })
		if i < 0 {
			return nil, fmt.Errorf(`there is no playbook %q; "upgradebot playbooks" lists them`, id)
		}
		picked = append(picked, all[i])
	}
	return picked, nil
}

func writePlaybooks(w io.Writer, books []*triage.Playbook, format string, inFull bool) error {
	switch {
	case format == "json":
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(report.Entries(books))
	case format == "markdown":
		if _, err := io.WriteString(w, generatedNotice); err != nil {
			return err
		}
		if err := report.Catalogue(books).Markdown(w); err != nil || inFull {
			return err
		}
		_, err := io.WriteString(w, "\n")
		return cmp.Or(err, report.Checklist(playbooks.Checklist()).Markdown(w))
	case inFull:
		return report.Catalogue(books).Text(w, terminalAt(w))
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, p := range books {
		_, _ = fmt.Fprintf(table, "%s\t%s\n", p.ID, p.Title) // Flush reports a failed write
	}
	return table.Flush()
}

// siteFlag is --playbooks, a folder of a site's own playbooks.
type siteFlag struct{ folder string }

func (f *siteFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.folder, "playbooks", "", "a `folder` of your own playbooks, to run beside the built-in ones")
	cobra.CheckErr(cmd.MarkFlagDirname("playbooks"))
}

// playbooks returns the built-in playbooks, then the site's.
func (f *siteFlag) playbooks() ([]*triage.Playbook, error) {
	if f.folder == "" {
		return playbooks.All(), nil
	}
	own, err := site.Load(f.folder)
	return slices.Concat(playbooks.All(), own), err
}
