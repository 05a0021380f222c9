// Package fixer applies a fix from a terminal, where the user's own kubeconfig is the approval.
package fixer

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
	"github.com/upgradebot/upgradebot/triage/report"
)

// Options are what the user asked for.
type Options struct {
	DryRun, Yes, Undo           bool
	AllowDangerous, AllowGitOps bool
	// Wait is how long to watch for the outcome.
	Wait time.Duration
}

// A Session is one run of "upgradebot fix". What is refused, or does not work, ends in a [remedy.Refusal].
type Session struct {
	Options
	Cluster  *remedy.Cluster
	Diagnose func(context.Context) (*triage.Diagnosis, error)
	// Flags choose the cluster in each command that is printed.
	Flags oc.Flags
	// Before is each --before as it was typed, which a printed command needs to reach the same diagnosis.
	Before  []string
	Journal Journal
	In      io.Reader
	Out     io.Writer
}

// Fix applies the fix with this id and subject. The subject may be left out where there is only one.
func (s *Session) Fix(ctx context.Context, id, subject string) error {
	restored, err := s.restoreRules(ctx, id)
	if err != nil {
		return err
	}
	d, err := s.Diagnose(ctx)
	if err != nil {
		return err
	}
	if restored && !slices.ContainsFunc(offered(d), func(t *task) bool { return t.matches(id, subject) }) {
		s.say("Nothing more is to be done: no finding on %s offers %s.", d.Cluster, id)
		return nil
	}
	task, err := s.choose(d, id, subject)
	if err != nil {
		return err
	}
	if err := s.show(ctx, d, task); err != nil || s.DryRun {
		return err
	}
	if task.Fix.Risk == triage.Dangerous && !s.AllowDangerous {
		return remedy.Refuse("%s is dangerous. Add --allow-dangerous to apply it.", id)
	}
	if err := s.ask(ctx); err != nil {
		return err
	}
	if err := s.apply(ctx, task); err != nil {
		return err
	}
	return s.watch(ctx, task)
}

func (s *Session) show(ctx context.Context, d *triage.Diagnosis, t *task) error {
	s.say("%s on %s (%s)", t.Fix.Title, d.Cluster, t.Fix.Risk)
	if t.Fix.Notice != "" {
		s.say("\n%s\n", indent(t.Fix.Notice))
	}
	s.say("If you approve: %s", t.Fix.Effect)
	if t.Position.Begun() {
		s.say("\nAn earlier run stopped after %d of %d steps. This one finishes it.", t.Position.Step, len(t.Fix.Steps))
		return nil
	}
	changes, err := s.Cluster.Preview(ctx, &t.Fix)
	if err != nil {
		return err
	}
	if len(t.Fix.Steps) > 1 {
		s.say("\nThe whole change. The first step is from the server's dry run:")
	} else {
		s.say("\nThe change to %s, from the server's dry run:", t.Fix.Subject)
	}
	s.say("%s", indent(strings.Join(remedy.Describe(changes), "\n")))
	s.say("The same by hand:\n%s\n", indent(s.Flags.AddTo(t.Fix.Command)))
	if s.DryRun {
		s.say("Dry run: nothing was changed.")
	}
	return nil
}

func (s *Session) ask(ctx context.Context) error {
	if s.Yes {
		return nil
	}
	_, _ = fmt.Fprint(s.Out, "Apply it? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(s.In).ReadString('\n')
		answers <- strings.ToLower(strings.Trim(line, "\ufeff \t\r\n"))
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
		return remedy.Refuse("Not confirmed, so nothing was changed. In a script, add --yes.")
	}
}

func (s *Session) apply(ctx context.Context, t *task) error {
	t.ID = cmp.Or(t.ID, strings.ToLower(rand.Text()))
	user := cmp.Or(s.Cluster.WhoAmI(ctx), "the holder of the kubeconfig")
	job := &remedy.Job{
		ID: t.ID, Fix: t.Fix, Approver: user + " in a terminal", ApprovedAt: time.Now(), Lapse: remedy.Lapse,
		Position: t.Position, Keeper: keeper{s, t},
	}
	if err := s.Journal.add(record{Job: t.ID, Action: approved, User: user, Task: t}); err != nil {
		return remedy.Refuse("Nothing was changed, since the journal cannot be written: %v. Choose another with --journal.", err)
	}
	if remedy.Lifts(&t.Fix) {
		var release func()
		ctx, release = holdSignals(ctx)
		defer release()
	}
	err := s.Cluster.Apply(ctx, job)
	var refusal *remedy.Refusal
	switch {
	case errors.As(err, &refusal):
		if rest := remedy.Remaining(&t.Fix, job.Position); len(rest) > 0 {
			s.say("Look at the object, then finish by hand what is still missing:\n%s", indent(s.Flags.AddTo(strings.Join(rest, "\n"))))
		}
		return errors.Join(err, s.Journal.add(record{Job: t.ID, Action: refused, Detail: refusal.Reason}))
	case err != nil:
		return fmt.Errorf("%w; run the same command again, which goes on from where this one stopped", err)
	}
	s.say("Applied.")
	if describe.Halts(&t.Fix, t.Undoes) {
		if d, err := s.Diagnose(ctx); err == nil {
			s.say("%s", cmp.Or(remedy.StillRebooting(d, &t.Fix), "No node is rebooting because of it."))
		}
	}
	return nil
}

func (s *Session) watch(ctx context.Context, t *task) error {
	applied, said := time.Now(), ""
	for {
		outcome, err := s.Cluster.Observe(ctx, &t.Fix, time.Since(applied))
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			outcome.Detail = "The cluster cannot be read just now: " + err.Error()
		case outcome.Result != remedy.Pending:
			return s.conclude(t, outcome)
		}
		if outcome.Detail != said {
			said = outcome.Detail
			s.say("%s", said)
		}
		if time.Since(applied) >= s.Wait {
			s.say("The outcome is not known yet. Follow it with \"upgradebot triage\", or next time give a longer --wait.")
			return nil
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

func (s *Session) conclude(t *task, outcome remedy.Outcome) error {
	if err := s.Journal.add(record{Job: t.ID, Action: string(outcome.Result), Detail: outcome.Detail}); err != nil {
		s.say("The outcome could not be written to the journal: %v", err)
	}
	switch outcome.Result {
	case remedy.Worked:
		s.say("It worked. %s", outcome.Detail)
		return nil
	case remedy.PutBack:
		return remedy.Refuse("It was put back. %s", outcome.Detail)
	}
	return remedy.Refuse("It did not work. %s", outcome.Detail)
}

// keeper is the terminal's side of the road.
type keeper struct {
	*Session
	task *task
}

// Allow leaves the policy to the cluster's own RBAC.
func (keeper) Allow(context.Context) error { return nil }

func (k keeper) Confirm(ctx context.Context) error {
	if k.task.Undoes {
		return nil
	}
	d, err := k.Diagnose(ctx)
	if err != nil {
		return err
	}
	return remedy.Confirm(d, k.task.Finding, &k.task.Fix, k.AllowGitOps)
}

func (k keeper) Record(_ context.Context, e remedy.Entry) error {
	if err := k.Journal.add(record{Job: k.task.ID, Action: string(e.Stage), Entry: &e}); err != nil {
		return err
	}
	if e.Stage == remedy.Written && e.Note != "" {
		k.say("%s", e.Note)
	}
	if e.Stage == remedy.Written && e.Step == 1 && remedy.Lifts(&k.task.Fix) {
		k.say("The rule is out. It is put back once the zeros are gone, after a minute, or on Ctrl-C.")
	}
	return nil
}

func (s *Session) say(format string, args ...any) {
	_, _ = fmt.Fprintln(s.Out, report.Inert(fmt.Sprintf(format, args...)))
}

// command is a call of upgradebot on this session's cluster.
func (s *Session) command(args ...string) string {
	return s.Flags.AddTo(triage.Command(slices.Concat([]string{"upgradebot"}, args, s.Before)...))
}

func indent(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }
