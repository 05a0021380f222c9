package describe_test

import (
	"testing"

	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

func TestAnUnknownVerdictSaysWhatTheRestShows(t *testing.T) {
	pools, nodes := triage.BlindSpot{Kind: triage.Pools.Kind, Core: true}, triage.BlindSpot{Kind: triage.Nodes.Kind, Core: true}
	for _, tc := range []struct {
		unread  []triage.BlindSpot
		upgrade *triage.Upgrade
		want    string
	}{
		{[]triage.BlindSpot{pools, {Kind: "Pod"}}, nil, "the machine config pools could not be read; the rest is healthy at 4.18.1"},
		{[]triage.BlindSpot{nodes}, &triage.Upgrade{To: "4.18.2"}, "the nodes could not be read; the rest shows no blocker"},
		{[]triage.BlindSpot{pools, nodes}, nil, "too little could be read to tell"},
		{[]triage.BlindSpot{{Kind: triage.ClusterVersions.Kind, Core: true}}, nil, "too little could be read to tell"},
	} {
		if got := describe.Headline(&triage.Diagnosis{Verdict: triage.Unknown, Version: "4.18.1", Upgrade: tc.upgrade, BlindSpots: tc.unread}); got != tc.want {
			t.Errorf("got %q, want %q", got, tc.want)
		}
	}
}
