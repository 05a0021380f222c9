package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/upgradebot/upgradebot/cmd/upgradebot/internal/fixer"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
	"github.com/upgradebot/upgradebot/triage/report"
)

func newFixCommand() *cobra.Command {
	var flags diagnoseFlags
	var session fixer.Session
	cmd := &cobra.Command{
		Use:   "fix [FIX [SUBJECT]]",
		Short: "Apply a fix that the diagnosis offers",
		Long: `Apply a fix that the diagnosis offers, with your own kubeconfig and the same checks as the bot.
With no FIX it lists what is on offer. It shows the server's dry run and asks before it writes.

Exit code 0: it worked, or is still under way when --wait ends. 1: refused, did not work, or was put back.
2: bad usage, or the cluster could not be read.`,
		Example: `  upgradebot fix
  upgradebot fix resume-pool master --dry-run
  upgradebot fix resume-pool master --yes --wait 2h
  upgradebot fix resume-pool master --undo`,
		Args: cobra.MatchAll(cobra.MaximumNArgs(2), knownFix),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return fixIDs(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && triage.Withdrawn(args[0]) != "" {
				return exitForFix(remedy.Refuse("%s Nothing was changed.", triage.Withdrawn(args[0])))
			}
			if err := connectSession(cmd, &flags, &session); err != nil {
				return err
			}
			if len(args) == 0 {
				return exitForFix(session.List(cmd.Context()))
			}
			return exitForFix(session.Fix(cmd.Context(), args[0], strings.Join(args[1:], "")))
		},
	}
	flags.register(cmd)
	flags.before.register(cmd)
	cmd.Flags().BoolVar(&session.DryRun, "dry-run", false, "show the server's dry run and change nothing")
	cmd.Flags().BoolVarP(&session.Yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&session.Undo, "undo", false, "take back the last such fix in the journal")
	cmd.Flags().BoolVar(&session.AllowDangerous, "allow-dangerous", false, "allow a fix that touches etcd's CRD or a leader lock")
	cmd.Flags().BoolVar(&session.AllowGitOps, "allow-gitops", false, "change a field that Argo CD, Flux or an ACM policy governs")
	cmd.Flags().DurationVar(&session.Wait, "wait", 15*time.Second, "how long to watch for the outcome")
	cmd.Flags().StringVar((*string)(&session.Journal), "journal", string(fixer.DefaultJournal()), "the `file` that records each fix before it is written")
	return cmd
}

func connectSession(cmd *cobra.Command, flags *diagnoseFlags, session *fixer.Session) error {
	config, _, err := flags.kube.load()
	if err != nil {
		return err
	}
	session.In, session.Out, session.Flags = cmd.InOrStdin(), cmd.OutOrStdout(), flags.kube.clusterFlags()
	session.Before = flags.before.words()
	session.Diagnose = func(context.Context) (*triage.Diagnosis, error) {
		d, err := flags.diagnose(cmd, nil)
		if err != nil {
			return nil, err
		}
		return d, exitFor(d, false)
	}
	session.Cluster, err = remedy.Connect(config)
	return err
}

func knownFix(cmd *cobra.Command, args []string) error {
	if len(args) == 0 && (cmd.Flags().Changed("yes") || cmd.Flags().Changed("undo")) {
		return fmt.Errorf("name the fix, one of %s", strings.Join(fixIDs(), ", "))
	}
	if len(args) > 0 && !slices.Contains(fixIDs(), args[0]) && triage.Withdrawn(args[0]) == "" {
		return fmt.Errorf("there is no fix %q; want one of %s", args[0], strings.Join(fixIDs(), ", "))
	}
	return nil
}

func fixIDs() []string {
	var ids []string
	for _, playbook := range playbooks.All() {
		for _, kind := range playbook.Fixes {
			ids = append(ids, kind.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func exitForFix(err error) error {
	var refusal *remedy.Refusal
	if errors.As(err, &refusal) {
		return exitError{code: exitBlocked, cause: errors.New(report.Inert(err.Error()))}
	}
	return err
}
