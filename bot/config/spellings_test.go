package config

import (
	"reflect"
	"strings"
	"testing"
)

func TestEverySpellingMeansWhatThePlainOneDoes(t *testing.T) {
	for spelled, plain := range map[string]string{
		"approvers: U1": "approvers: [U1]",
		`approvers: [" U1 ", “U2”, ‘U3’]`:                    "approvers: [U1, U2, U3]",
		"“grace”: 1m":                                        "grace: 1m",
		"grace: 1H 30M":                                      "grace: 90m",
		"grace: 1w1h":                                        "grace: 169h",
		"grace: 0":                                           "grace: 0s",
		"grace: |\n  1m\n":                                   "grace: 1m",
		"grace:\npoll: ~\nfixes: null\nlisten: ''":           "",
		"patience: {nodeDown: 1d, apiOutage: 2h}":            "patience: {nodeDown: 24h, apiOutage: 120m}",
		"poll: 2m\ngrace: !!str 1m":                          "grace: 1m\npoll: '2m'",
		"fixes: {readOnly: YES, allowGitOps: 'On'}":          "fixes: {readOnly: true, allowGitOps: true}",
		"fixes: {disruptive: {confirm: Off}}":                "fixes: {disruptive: {approvals: 1, confirm: false}}",
		"fixes: {dangerous: {approvals: '3', confirm: }}":    "fixes: {dangerous: {approvals: 3, confirm: true}}",
		"fixes: {maxPerHour: 010}":                           "fixes: {maxPerHour: 10}",
		"fixes: {maxPerHour: +7}":                            "fixes: {maxPerHour: 7}",
		"fixes: {rules: {risks: Routine, approvals: }}":      "fixes: {rules: [{risks: [routine]}]}",
		"fixes: {windows: {days: sat}}":                      "fixes: {windows: [{days: [Saturday], from: '00:00', until: '24:00'}]}",
		"fixes: {windows: [{from: 6:00, until: 22:30}]}":     "fixes: {windows: [{from: '06:00', until: '22:30'}]}",
		"fixes: {freezes: {until: 2027-01-01, reason: 1.0}}": "fixes: {freezes: [{until: '2027-01-01', reason: '1.0'}]}",
		"routes: {channel: C2, clusters: 007}":               "routes: [{channel: C2, clusters: ['007']}]",
		"approvers: &a [U1]\nonCall: *a":                     "approvers: [U1]\nonCall: [U1]",
		`polling: {"<<": {deep: 2h}}`:                        "polling: {deep: 2h}",
		"polling: {deep: 3h, <<: [{deep: 2h, reload: 1m}, {reload: 2m, timeout: 9s}]}": "polling: {deep: 3h, reload: 1m, timeout: 9s}",
		"grace:\u202f1m\u200b\r\r\n\ufeffretention: 1d\x00":                            "grace: 1m\nretention: 1d",
	} {
		if got, want := parse(t, smallest+spelled), parse(t, smallest+plain); !reflect.DeepEqual(got, want) {
			t.Errorf("%q\n got: %+v\nwant: %+v", spelled, got, want)
		}
	}
}

func TestLabelsAreTextWhateverYAMLMakesOfThem(t *testing.T) {
	c := parse(t, "slack: {channel: C1}\nclusters: {name: 1, labels: {<<: {1: a}, 1: b, null: no, ocp: 4.10, none: null, empty: }}")
	if want := map[string]string{"1": "b", "null": "no", "ocp": "4.10", "none": "null", "empty": ""}; !reflect.DeepEqual(c.Clusters[0].Labels, want) {
		t.Errorf("got %v", c.Clusters[0].Labels)
	}
}

func TestAnEmptyListIsNotAMissingOne(t *testing.T) {
	rules := parse(t, smallest+"fixes: {rules: [{approvers: [], disabled: no}, {}]}").Fixes.Rules
	if rules[0].Approvers == nil || rules[0].Disabled == nil || rules[1].Approvers != nil || rules[1].Disabled != nil {
		t.Errorf("got %+v", rules)
	}
}

func TestEveryMistakeIsReportedAtItsOwnLine(t *testing.T) {
	_, err := Parse([]byte(smallest+`polling:
  depe:
    - 1h
  timeout:
    - 1h
onCall:
  - U1
  - bob
routes:
  - channel: C2
    clusters: !prod
  - clusters: a
timeZone:
  Berlin
`), "c")
	want := []string{
		`c: line 4: polling: unknown key "depe"; did you mean "deep"?`,
		`c: line 7: polling.timeout: expected a single value, not a list`,
		`c: line 10: onCall[1]: "bob" will not do`,
		`c: line 13: routes[0].clusters: put !prod in quotes`,
		`c: line 14: routes[1]: the key "channel" is missing`,
		`c: line 16: timeZone: unknown time zone "Berlin"`,
	}
	if err == nil || strings.Count(err.Error(), "\n") != len(want)-1 {
		t.Fatalf("got %v", err)
	}
	for i, got := range strings.Split(err.Error(), "\n") {
		if !strings.HasPrefix(got, want[i]) {
			t.Errorf("got %s, want %s", got, want[i])
		}
	}
}
