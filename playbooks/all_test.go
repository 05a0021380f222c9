package playbooks

import (
	"slices"
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestEachPlaybookFiresInItsScenario(t *testing.T) {
	for _, p := range All() {
		t.Run(p.ID, func(t *testing.T) {
			if i := slices.IndexFunc(scenario.Replays(), func(r scenario.Replay) bool { return r.Playbook == p.ID }); i >= 0 {
				r := scenario.Replays()[i]
				if d := replay(t, r.Build(now)...); d.Verdict != r.Verdict || len(d.Findings) == 0 || d.Findings[0].Playbook != p.ID || d.Findings[0].Subject != r.Subject {
					t.Fatalf("got %s with %q, want %s on %s", d.Verdict, roots(d), r.Verdict, r.Subject)
				}
				return
			}
			all := scenario.All()
			i := slices.IndexFunc(all, func(s scenario.Scenario) bool { return s.Playbook == p.ID })
			if i < 0 {
				t.Fatal("lab/scenario has no scenario for it")
			}
			d := diagnose(t, all[i].Build(now).Source(), triage.Options{Deep: true})
			if d.Verdict != all[i].Verdict || len(d.Findings) != 1 || len(d.Unexplained)+len(d.BlindSpots) > 0 {
				t.Fatalf("got %s with %q and blind spots %v, want %s with one root", d.Verdict, roots(d), d.BlindSpots, all[i].Verdict)
			}
			family := append(d.Findings, d.Findings[0].Consequences...)
			j := slices.IndexFunc(family, func(f triage.Finding) bool { return f.Playbook == p.ID && f.Subject == all[i].Subject })
			if j < 0 {
				t.Fatalf("got %q, want %s", roots(d), all[i].Subject)
			}
			if f := family[j]; len(f.Evidence) == 0 || f.Severity != triage.Note && len(f.NextSteps)+len(f.Fixes) == 0 {
				t.Errorf("the finding lacks evidence or a next step: %+v", f)
			}
			t.Log(family[j].Summary, family[j].Details)
		})
	}
}

func TestAPollSeesEveryBlocker(t *testing.T) {
	for _, s := range scenario.All() {
		if d := diagnose(t, s.Build(now).Source(), triage.Options{}); d.Verdict != s.Verdict || s.Verdict == triage.Stuck && len(d.Findings) != 1 {
			t.Errorf("%s: a shallow poll gives %s with %q", s.Name, d.Verdict, roots(d))
		}
	}
}

func TestEachPlaybookIsDocumented(t *testing.T) {
	seen := map[string]bool{}
	for _, p := range All() {
		if seen[p.ID] || p.Title == "" || strings.Count(p.Doc, "\n\n") != 2 {
			t.Errorf("%s needs an id of its own, a title, and a paragraph each on when it fires, when it is quiet and what to do", p.ID)
		}
		seen[p.ID] = true
	}
}

func TestAHealthyClusterRaisesNothing(t *testing.T) {
	run(t, kase{"at rest", healthy(), quiet(triage.Healthy)})
}
