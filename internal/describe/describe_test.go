package describe

import (
	"slices"
	"testing"

	"github.com/upgradebot/upgradebot/triage"
)

func TestHeadline(t *testing.T) {
	for want, d := range map[string]triage.Diagnosis{
		"upgrade to 4.19.2 is stuck":                           {Verdict: triage.Stuck, Upgrade: &triage.Upgrade{From: "4.19.1", To: "4.19.2"}},
		"install of 4.19.2 is progressing":                     {Verdict: triage.Progressing, Upgrade: &triage.Upgrade{To: "4.19.2"}},
		"replacement of nodes is stuck":                        {Verdict: triage.Stuck, Findings: []triage.Finding{{Rollout: true}}},
		"config rollout is held by a pause that looks planned": {Verdict: triage.Held},
		"healthy at 4.19.1":                                    {Verdict: triage.Healthy, Version: "4.19.1"},
		"degraded":                                             {Verdict: triage.Degraded},
	} {
		if got := Headline(&d); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnUnexplainedBlockerLeadsAWarning(t *testing.T) {
	d := &triage.Diagnosis{
		Findings:    []triage.Finding{{Key: "a", Severity: triage.Blocker}, {Key: "b", Severity: triage.Warning}},
		Unexplained: []triage.Finding{{Key: "c", Severity: triage.Blocker}},
	}
	var tags []string
	for _, f := range Findings(d) {
		tags = append(tags, Tag(d, f))
	}
	if want := []string{Cause, Unexplained, Warning}; !slices.Equal(tags, want) {
		t.Errorf("got %v", tags)
	}
}

func TestAReleaseThatIsOnlyRequestedHasUpdatedNothing(t *testing.T) {
	p, atWork := Progress(&triage.Diagnosis{
		Upgrade:  &triage.Upgrade{Phase: triage.PhaseRequested},
		Progress: triage.Progress{OperatorsDone: 33, OperatorsTotal: 33, Pools: []triage.PoolProgress{{Name: "empty"}, {Name: "master", Total: 3}}},
	})
	if !atWork || p.OperatorsDone != 0 || len(p.Pools) != 1 || p.Pools[0].Name != "master" {
		t.Errorf("got %+v, %v", p, atWork)
	}
}

func TestOnlyAPauseNamesItsPools(t *testing.T) {
	a, b := triage.Pools.Ref("", "a"), triage.Pools.Ref("", "b")
	f := &triage.Finding{Subject: a, AlsoAffects: []triage.Ref{b}, Evidence: []triage.Evidence{{Object: a, Field: "spec.maxUnavailable", Value: "0"}}}
	if got := PausedPools(f); got != nil {
		t.Errorf("another fault of a pool gives %v", got)
	}
	f.Evidence[0].Field, f.Evidence[0].Value = "spec.paused", "true"
	if got := PausedPools(f); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %v", got)
	}
}
