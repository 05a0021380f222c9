package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/internal/chain"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

var severityTones = map[triage.Severity]tone{triage.Blocker: bad, triage.Warning: caution}

func (r *Report) finding(d *triage.Diagnosis, f triage.Finding, tag string) {
	r.section(severityTones[f.Severity], tag, f.Summary)
	r.add(paragraph, faint, strings.Join(slices.DeleteFunc(
		[]string{describe.Object(f.Subject), strings.TrimSpace(lasting(d, f.Since)), f.Playbook}, func(part string) bool { return part == "" }), " · "))
	for _, detail := range f.Details {
		r.add(paragraph, plain, detail)
	}
	r.add(paragraph, plain, chain.Line(&f, d.Upgrade != nil))
	r.objects("Also affected: ", f.AlsoAffects)
	r.objects("This explains: ", describe.Explained(&f))
	r.consequences(describe.Consequences(f))
	fixes, rest := few(r, describe.Fixes(f), 5)
	for _, fix := range fixes {
		r.fix(fix)
	}
	r.add(paragraph, faint, rest)
	if len(f.NextSteps) > 0 {
		r.add(label, plain, "What to do")
	}
	for _, step := range f.NextSteps {
		r.add(item, plain, step.Text)
		r.nest(command, plain, r.opts.flags().AddTo(step.Command))
	}
	if r.opts.Verbose || f.Severity == triage.Blocker {
		r.evidence(d, f.Evidence)
	}
}

func (r *Report) objects(lead string, objects []triage.Ref) {
	if len(objects) > 0 {
		r.add(paragraph, plain, lead+describe.Objects(objects, r.most(2))+".")
	}
}

func (r *Report) consequences(findings []triage.Finding) {
	if len(findings) == 0 {
		return
	}
	r.add(label, plain, "As a result")
	shown, rest := few(r, findings, 5)
	for _, f := range shown {
		r.add(item, plain, f.Summary)
	}
	r.add(item, faint, rest)
}

func (r *Report) evidence(d *triage.Diagnosis, evidence []triage.Evidence) {
	if len(evidence) == 0 {
		return
	}
	r.add(label, plain, "Evidence")
	shown, rest := few(r, evidence, 3)
	for i, e := range shown {
		fact := describe.Object(e.Object) + ", " + e.Field
		const short = 60
		inline := len(e.Value) <= short && !strings.Contains(e.Value, "\n")
		if inline {
			fact += " = " + e.Value
		}
		r.add(item, plain, fact+provenance(d, e))
		if !inline {
			r.nest(quote, plain, triage.Clip(e.Value, r.most(400)))
		}
		if !slices.ContainsFunc(shown[i+1:], func(later triage.Evidence) bool { return later.Command == e.Command }) {
			r.nest(command, plain, e.Command)
		}
	}
	r.add(item, faint, rest)
}

func provenance(d *triage.Diagnosis, e triage.Evidence) string {
	switch age := lasting(d, e.Since); {
	case e.Manager != "" && !e.Since.IsZero():
		return fmt.Sprintf(" (set by %q, at or before %s)", e.Manager, clock(e.Since))
	case e.Manager != "":
		return fmt.Sprintf(" (set by %q)", e.Manager)
	case age != "":
		return " (" + strings.TrimSpace(age) + ")"
	}
	return ""
}

func (r *Report) fix(fix triage.Fix) {
	flags := r.opts.flags()
	if fix.Withheld != "" {
		r.add(label, caution, "Not offered: "+fix.Title)
		r.add(paragraph, plain, fix.Withheld)
		if fix.Command != "" {
			r.add(paragraph, faint, "Once you have made sure, by hand:")
			r.add(command, plain, flags.AddTo(fix.Command))
		}
		return
	}
	r.add(label, good, fmt.Sprintf("Fix: %s (%s)", fix.Title, fix.Risk))
	r.add(quote, plain, fix.Notice)
	if fix.Effect != "" {
		r.add(paragraph, plain, "If you approve: "+fix.Effect)
	}
	// A fix that is not safe by hand gives its own command line.
	if strings.HasPrefix(fix.Command, "upgradebot ") {
		r.add(command, plain, flags.AddTo(fix.Command))
		return
	}
	words := append([]string{"upgradebot", "fix", fix.ID, fix.Subject.Path()}, r.opts.FixFlags...)
	if fix.Risk == triage.Dangerous {
		words = append(words, "--allow-dangerous")
	}
	r.add(command, plain, flags.AddTo(triage.Command(words...)))
	if fix.Command != "" {
		r.add(paragraph, faint, "Or by hand, without its checks:")
		r.add(command, plain, flags.AddTo(fix.Command))
	}
}
