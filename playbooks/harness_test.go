package playbooks

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

var now = time.Date(2026, 6, 12, 12, 0, 0, 0, time.UTC)

const (
	minute = time.Minute
	hour   = time.Hour
	day    = 24 * time.Hour
)

func healthy() *scenario.Cluster { return scenario.Healthy(now) }

// waitingOn is a cluster three hours into a patch update, at one operator's turn.
func waitingOn(operator string) *scenario.Cluster {
	return healthy().Updating(scenario.NextPatch, 3*hour).WaitingOn(operator)
}

// named returns the catalogue's scenario for a playbook.
func named(playbook string) *scenario.Cluster {
	all := scenario.All()
	return all[slices.IndexFunc(all, func(s scenario.Scenario) bool { return s.Playbook == playbook })].Build(now)
}

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

// diagnose fails the test if a playbook crashes, or reads what it does not declare.
func diagnose(t fataler, source triage.Source, opts triage.Options) *triage.Diagnosis {
	t.Helper()
	if opts.Now.IsZero() {
		opts.Now = now
	}
	d := triage.Diagnose(context.Background(), source, All(), opts)
	for _, spot := range d.BlindSpots {
		if strings.HasPrefix(spot.What, "playbook ") {
			t.Fatalf("%s: %s", spot.What, spot.Why)
		}
	}
	for _, f := range d.Findings {
		for _, step := range f.NextSteps {
			if format := strayFormat.FindStringSubmatch(step.Command); format != nil && format[1] != "-o" {
				t.Fatalf("%s prints a command whose output format follows %s: %s", f.Playbook, format[1], step.Command)
			}
		}
	}
	return d
}

// strayFormat finds the flag before one of oc's output formats. oc takes "-h wide" and "-n wide" without an error.
var strayFormat = regexp.MustCompile(`^oc get .* (-\w) (?:wide|yaml|json)(?: |$)`)

// A want is the right answer for one cluster.
type want struct {
	verdict triage.Verdict
	// roots holds "severity playbook Kind/namespace/name" for every finding, in order, the unexplained last.
	roots []string
	// says holds fragments of what a person reads first in the first root: its summary, details and next steps.
	says []string
	// evidence holds fragments of its evidence, as JSON.
	evidence []string
	// fields holds fragments of its JSON apart from the evidence, such as its key or a consequence.
	fields []string
	// never holds fragments that it must not have anywhere.
	never []string
	// explains holds objects that the first root must explain.
	explains []string
	// fixes holds the id and risk of each fix that the first root offers with a button.
	fixes []string
}

// A kase is a cluster and its right answer.
type kase struct {
	name    string
	cluster *scenario.Cluster
	want    want
}

func run(t *testing.T, cases ...kase) {
	t.Helper()
	for _, k := range cases {
		t.Run(k.name, func(t *testing.T) { k.want.check(t, diagnose(t, k.cluster.Source(), triage.Options{Deep: true})) })
	}
}

func roots(d *triage.Diagnosis) []string {
	return lists.Map(slices.Concat(d.Findings, d.Unexplained), func(f triage.Finding) string {
		return string(f.Severity) + " " + f.Playbook + " " + f.Subject.String()
	})
}

func (w want) check(t *testing.T, d *triage.Diagnosis) {
	t.Helper()
	all := slices.Concat(d.Findings, d.Unexplained)
	if got := roots(d); d.Verdict != w.verdict || !slices.Equal(got, w.roots) {
		t.Fatalf("got %s %q\nwant %s %q\n%s", d.Verdict, got, w.verdict, w.roots, strings.Join(lists.Map(all, func(f triage.Finding) string { return f.Summary }), "\n"))
	}
	if len(all) == 0 {
		return
	}
	first, withoutEvidence := all[0], all[0]
	withoutEvidence.Evidence = nil
	mustHold(t, "summary, details and next steps", prose(first), w.says)
	mustHold(t, "evidence", asJSON(t, first.Evidence), w.evidence)
	mustHold(t, "fields", asJSON(t, withoutEvidence), w.fields)
	for _, fragment := range w.never {
		if text := asJSON(t, first); strings.Contains(text, fragment) {
			t.Errorf("the finding says %q:\n%s", fragment, text)
		}
	}
	for _, object := range w.explains {
		if explains := lists.Map(all[0].Explains, triage.Ref.String); !slices.Contains(explains, object) {
			t.Errorf("the finding explains %q, and not %s", explains, object)
		}
	}
	offered := lists.Map(lists.Filter(all[0].Fixes, func(f triage.Fix) bool { return f.Withheld == "" && f.GovernedBy == "" }), func(f triage.Fix) string { return f.ID + " " + string(f.Risk) })
	if !slices.Equal(offered, w.fixes) {
		t.Errorf("the finding offers %q, want %q", offered, w.fixes)
	}
}

// prose is what a person reads first. Evidence is left out, since it echoes the input whatever the playbook understood.
func prose(f triage.Finding) string {
	steps := lists.Map(f.NextSteps, func(step triage.NextStep) string { return step.Text + "\n" + step.Command })
	return strings.Join(slices.Concat([]string{f.Summary}, f.Details, steps), "\n")
}

func mustHold(t *testing.T, where, text string, fragments []string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("%q is not in the finding's %s:\n%s", fragment, where, text)
		}
	}
}

func asJSON[T any](t *testing.T, value T) string {
	t.Helper()
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// one is the answer with a single root.
func one(verdict triage.Verdict, root string, says ...string) want {
	return want{verdict: verdict, roots: []string{root}, says: says}
}

func (w want) explaining(objects ...string) want { w.explains = objects; return w }

func (w want) withEvidence(fragments ...string) want { w.evidence = fragments; return w }

func (w want) withFields(fragments ...string) want { w.fields = fragments; return w }

func (w want) offering(fixes ...string) want { w.fixes = fixes; return w }

func (w want) without(fragments ...string) want { w.never = fragments; return w }

func (w want) and(roots ...string) want { w.roots = append(slices.Clone(w.roots), roots...); return w }

func quiet(verdict triage.Verdict) want { return want{verdict: verdict} }
