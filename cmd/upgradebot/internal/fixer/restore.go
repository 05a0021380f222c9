package fixer

import (
	"context"
	"crypto/rand"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// restoreRules puts back each rule that a killed run left out. It comes before the diagnosis, the question and the
// journal, so that none of them can stop it.
func (s *Session) restoreRules(ctx context.Context, id string) (restored bool, err error) {
	if id != triage.LiftFix || s.DryRun {
		s.warnOfLiftedRules(ctx)
		return false, nil
	}
	lifted, err := s.Cluster.LiftedRules(ctx)
	for _, rule := range lifted {
		changes, err := s.Cluster.RestoreRule(ctx, rule.Operator)
		if err != nil {
			return false, err
		}
		s.say("An earlier run did not finish. The rule of %s is back in place.", rule.Operator.CRD())
		entry := remedy.Entry{Stage: remedy.Written, Step: 2, Changes: changes}
		if err := s.Journal.add(record{Job: strings.ToLower(rand.Text()), Action: ruleRestored, Detail: rule.Operator.CRD().String(), Entry: &entry}); err != nil {
			s.say("That could not be written to the journal: %v", err)
		}
	}
	return len(lifted) > 0, err
}

func (s *Session) warnOfLiftedRules(ctx context.Context) {
	lifted, _ := s.Cluster.LiftedRules(ctx) // whoever may not read CRDs could not put a rule back either
	for _, rule := range lifted {
		s.say("A run of %s has not finished with %s. This puts the rule back:\n%s\n",
			triage.LiftFix, rule.Operator.CRD(), indent(s.command("fix", triage.LiftFix)))
	}
}

// holdSignals keeps the process alive until release, through a second Ctrl-C, a closed terminal or a closed pipe.
func holdSignals(ctx context.Context) (_ context.Context, release func()) {
	signal.Ignore(syscall.SIGPIPE)
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
