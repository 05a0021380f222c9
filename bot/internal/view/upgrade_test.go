package view

import (
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

func runningUpgrade() store.Upgrade {
	return store.Upgrade{
		Cluster: "prod-east", From: "4.16.1", To: "4.16.9", StartedAt: ago(time.Hour), SeenAt: ago(2 * time.Minute),
		Verdict: triage.Progressing, Phase: triage.PhaseControlPlane, Percent: 62, Estimate: now.Add(38 * time.Minute),
		Progress: triage.Progress{
			OperatorsDone: 32, OperatorsTotal: 33, OperatorsBehind: []string{"machine-config"},
			Pools: []triage.PoolProgress{{Name: "master", Updated: 3, Total: 3}, {Name: "worker", Updated: 1, Total: 50}, {Name: "gpu", Total: 2, Paused: true}},
			Nodes: []triage.NodeProgress{{Name: "worker-1", Step: "draining", Since: ago(5 * time.Minute)}},
		},
	}
}

func TestUpgrade(t *testing.T) {
	holdup := store.Holdup{Summary: "The master pool is paused.", From: ago(40 * time.Minute)}
	for name, test := range map[string]struct {
		change func(*store.Upgrade)
		want   []string
	}{
		"moving": {func(*store.Upgrade) {}, []string{
			"🔵 prod-east: upgrading 4.16.1 → 4.16.9", "Updating the control plane · 62%",
			"▰▰▰▰▰▰▰▰▰▱ operators: 32 of 33", "▰▰▰▰▰▰▰▰▰▰ master nodes: 3 of 3", "▰▱▱▱▱▱▱▱▱▱ worker nodes: 1 of 50", "▱▱▱▱▱▱▱▱▱▱ gpu nodes: 0 of 2 (paused)",
			"worker-1 draining since 11:55 UTC", "machine-config", "running for 1h", "done about 12:40 UTC",
		}},
		"a blocker within its grace is no alarm": {func(u *store.Upgrade) { u.Verdict = triage.Stuck }, []string{"🔵", "!Blocked"}},
		"blocked": {
			func(u *store.Upgrade) { u.Verdict, u.Holdups = triage.Stuck, []store.Holdup{holdup} },
			[]string{"🔴", "Blocked: The master pool is paused.", "!done about"},
		},
		"dark": {func(u *store.Upgrade) { u.Verdict = triage.Unknown }, []string{"not answering", "11:58 UTC", "!done about"}},
		"completed cleanly": {
			func(u *store.Upgrade) { u.EndedAt, u.Outcome = now, store.UpgradeCompleted },
			[]string{"✅ prod-east: upgraded 4.16.1 → 4.16.9 in 1h", "Nothing blocked it.", "nothing to compare with", "!▰", "!watched until"},
		},
		"completed after a fix": {func(u *store.Upgrade) {
			u.EndedAt, u.Outcome, u.Holdups = now, store.UpgradeCompleted, []store.Holdup{holdup}
			u.Holdups[0].Until, u.Holdups[0].FixedBy = ago(15*time.Minute), []string{"U1"}
		}, []string{"25m: The master pool is paused. Fix approved by @U1"}},
		"abandoned": {func(u *store.Upgrade) { u.EndedAt, u.Outcome = now, store.UpgradeAbandoned }, []string{"abandoned after 1h", "!✅", "!Nothing blocked"}},
	} {
		t.Run(name, func(t *testing.T) {
			up := runningUpgrade()
			test.change(&up)
			shows(t, Upgrade(up, now).String(), test.want...)
		})
	}
}

func TestAnInstallIsNotCalledAnUpgrade(t *testing.T) {
	up := store.Upgrade{Cluster: "edge", To: "4.19.10", StartedAt: now.Add(-time.Hour)}
	if got := Upgrade(up, now).String(); !strings.Contains(got, "edge: installing 4.19.10") {
		t.Errorf("got %s", got)
	}
	up.EndedAt, up.Outcome = now, store.UpgradeCompleted
	if got := Upgrade(up, now).String(); !strings.Contains(got, "edge: installed 4.19.10 in 1h") {
		t.Errorf("got %s", got)
	}
}
