package fixer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// A task is the fix that a session is to apply.
type task struct {
	ID       string          `json:"-"`
	Finding  string          `json:"finding"`
	Fix      triage.Fix      `json:"fix"`
	Undoes   bool            `json:"undoes,omitempty"`
	Position remedy.Position `json:"position"`
	// stopped is set once it has been refused, and so is not to be finished.
	stopped bool
}

// List prints each fix that the cluster's findings offer or withhold.
func (s *Session) List(ctx context.Context) error {
	d, err := s.Diagnose(ctx)
	if err != nil {
		return err
	}
	s.warnOfLiftedRules(ctx)
	tasks := offered(d)
	if len(tasks) == 0 {
		s.say("No fix is on offer: %s is %s. \"upgradebot triage\" has the findings.", d.Cluster, d.Verdict)
	}
	for _, t := range tasks {
		if reason := t.Fix.Obstacle(s.AllowGitOps); reason != "" {
			s.say("%s (not offered)\n%s\n", t.Fix.Title, indent(reason))
		} else {
			s.say("%s on %s (%s)\n%s\n%s\n", t.Fix.Title, d.Cluster, t.Fix.Risk, indent("If you approve: "+t.Fix.Effect), indent(s.invocation(t, tasks)))
		}
	}
	return nil
}

func offered(d *triage.Diagnosis) []*task {
	var tasks []*task
	for _, f := range d.Findings {
		for _, fix := range f.AllFixes() {
			if !slices.ContainsFunc(tasks, func(t *task) bool { return t.Fix.Title == fix.Title && t.Fix.Subject == fix.Subject }) {
				tasks = append(tasks, &task{Finding: f.Key, Fix: fix})
			}
		}
	}
	return tasks
}

// names lists what a user may call a task's subject. The last tells apart the fixes to one object, such as two gates.
func (t *task) names() []string {
	subject := t.Fix.Subject
	names := []string{subject.Path(), subject.Name, subject.String(), subject.Kind}
	if steps := t.Fix.Steps; len(steps) > 0 && len(steps[0].Edits) > 0 {
		path := steps[0].Edits[0].Path
		names = append(names, path[len(path)-1])
	}
	return names
}

func (t *task) matches(id, subject string) bool {
	return t.Fix.ID == id && (subject == "" || slices.ContainsFunc(t.names(), func(name string) bool { return strings.EqualFold(name, subject) }))
}

// invocation is the command line that picks one task among others.
func (s *Session) invocation(t *task, others []*task) string {
	names := t.names()
	unique := slices.IndexFunc(names, func(name string) bool {
		return !slices.ContainsFunc(others, func(other *task) bool { return other != t && other.matches(t.Fix.ID, name) })
	})
	return s.command("fix", t.Fix.ID, names[max(unique, 0)])
}

func (s *Session) choose(d *triage.Diagnosis, id, subject string) (*task, error) {
	other := func(t *task) bool { return !t.matches(id, subject) || t.Fix.ClusterID != d.ClusterID }
	earlier, err := s.Journal.tasks()
	if err != nil && s.Undo {
		return nil, err
	}
	earlier = slices.DeleteFunc(earlier, func(t *task) bool { return other(t) || !t.Position.Begun() })
	if s.Undo {
		return undoOf(earlier, s.Journal)
	}
	if n := len(earlier); n > 0 && earlier[n-1].unfinished() {
		return earlier[n-1], nil
	}
	tasks := slices.DeleteFunc(offered(d), other)
	switch {
	case len(tasks) == 0:
		return nil, remedy.Refuse("No finding on %s offers %s. To list what is on offer: %s", d.Cluster, strings.TrimSpace(id+" "+subject), s.command("fix"))
	case len(tasks) > 1:
		var choices []string
		for _, t := range tasks {
			choices = append(choices, s.invocation(t, tasks))
		}
		return nil, fmt.Errorf("more than one fix matches; choose from:\n%s", indent(strings.Join(choices, "\n")))
	}
	if fix := &tasks[0].Fix; fix.Obstacle(s.AllowGitOps) != "" {
		if fix.GovernedBy != "" {
			return nil, remedy.Refuse("%s --allow-gitops applies it all the same.", fix.Withheld)
		}
		return nil, remedy.Refuse("%s", fix.Withheld)
	}
	return tasks[0], nil
}

// unfinished reports a fix of several steps that stopped between them. For one step, a fresh diagnosis knows better,
// and so it does for a lift, of which the cluster itself says what is left to do.
func (t *task) unfinished() bool {
	return !t.stopped && !remedy.Lifts(&t.Fix) && len(t.Fix.Steps) > 1 && t.Position.Step < len(t.Fix.Steps)
}

func undoOf(applied []*task, journal Journal) (*task, error) {
	if len(applied) == 0 {
		return nil, remedy.Refuse("There is nothing to undo: %s has no such fix to this cluster.", journal)
	}
	switch last := applied[len(applied)-1]; {
	case last.Undoes:
		return nil, remedy.Refuse("That fix has already been undone.")
	case last.Fix.Undo == nil:
		return nil, remedy.Refuse("%s cannot be undone.", last.Fix.Title)
	default:
		return &task{Finding: last.Finding, Fix: *last.Fix.Undo, Undoes: true}, nil
	}
}
