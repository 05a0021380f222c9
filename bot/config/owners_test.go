package config

import (
	"slices"
	"strings"
	"testing"
)

func TestATeamMustBeReachable(t *testing.T) {
	const base = "slack: {channel: C0MAIN}\nclusters: [{name: a, kubeconfig: a}]\n"
	for text, want := range map[string]string{
		"owners: {teams: [{name: a, channel: C0A}]}":                                                                `"key" is missing`,
		"owners: {key: team, teams: [{name: a}]}":                                                                   "needs a channel, or somebody to mention",
		"owners: {key: team, teams: [{name: a, mention: '@here'}]}":                                                 "will not do",
		"owners: {key: team, teams: [{name: a, channel: C0A}, {name: A, channel: C0B}]}":                            `"A" is listed twice`,
		"owners: {key: team, teams: [{name: a, channel: C0A}]}\nvisibility: [{channels: [C0B], clusters: [env=a]}]": "C0A may see no cluster",
		"digests: [{schedule: '@daily', target: 4.20}]":                                                             "write a whole version",
	} {
		if _, err := Parse([]byte(base+text), "config.yaml"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	// These are the channels that doctor checks.
	c := parse(t, base+"owners: {key: team, teams: [{name: a, channel: C0A}, {name: b, mention: S0B}]}")
	if got := c.Channels(); !slices.Equal(got, []string{"C0A", "C0MAIN"}) {
		t.Errorf("got %q", got)
	}
}
