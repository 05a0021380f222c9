package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"pgregory.net/rapid"
)

// smallest is two lines long, so what a test adds to it starts on line 3.
const smallest = "slack: {channel: C1}\nclusters: [{name: a, kubeconfig: a.kubeconfig}]\n"

func parse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse([]byte(text), "config.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func save(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPathsStartAtTheConfigFile(t *testing.T) {
	dir := t.TempDir()
	c, err := Load(save(t, dir, "config.yaml", `
slack:
  channel: C0123456789
  apiURL: http://127.0.0.1:8080/api   # a stand-in
approvers: [U0123456789]
poll: "@every 1m"
grace: 0s
store: upgradebot.db
clusters:
  - name: prod-east
    kubeconfig: prod-east.kubeconfig
`))
	if err != nil {
		t.Fatal(err)
	}
	if c.Store != filepath.Join(dir, "upgradebot.db") || c.Clusters[0].Kubeconfig != filepath.Join(dir, "prod-east.kubeconfig") {
		t.Errorf("store %s, kubeconfig %s", c.Store, c.Clusters[0].Kubeconfig)
	}
	if c.Slack.APIURL != "http://127.0.0.1:8080/api/" || c.Grace != 0 || c.Retention != 90*24*time.Hour || c.Slack.Command != "/upgrade" {
		t.Errorf("got %+v", c)
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"aprovers: [U1]":                        `line 3: unknown key "aprovers"; did you mean "approvers"?`,
		"fixes:\n  read_only: true":             `line 4: fixes: unknown key "read_only"; did you mean "readOnly"?`,
		"polling:\n  zzzzzz: 1":                 `line 4: polling: unknown key "zzzzzz"; the choices are upgrading, deep`,
		"patience: {apiOutge: 1m}":              `did you mean "apiOutage"?`,
		"grace: 5":                              `line 3: grace: "5" is not a duration`,
		"grace: -5m":                            `is not a duration`,
		"grace: 1m\ngrace: 2m":                  `line 4: the key "grace" was already given on line 3`,
		"polling: {timeout: 0s}":                `polling.timeout: must be longer than 0`,
		"polling: 5m":                           `expected keys such as "upgrading:"`,
		"poll: 61 * * * *":                      `line 3: poll: "61 * * * *" is not a cron line`,
		"poll: 0 0 30 2 *":                      `never comes`,
		"poll: TZ=UTC":                          `is not a cron line`,
		`poll: "@every 0s"`:                     `is not a cron line`,
		"poll: @every 1m":                       `line 3: a value that starts with @ or * goes in quotes`,
		"fixes:\n\treadOnly: true":              `line 4: is indented with a tab`,
		"fixes: {readOnly: ture}":               `neither true nor false`,
		"fixes: {routine: {approvals: 0}}":      `not a whole number of 1 or more`,
		"fixes: {rules: [{clusters: }]}":        `fixes.rules[0].clusters: is empty`,
		"fixes: {rules: [{approvers: }]}":       `fixes.rules[0].approvers: is empty`,
		"fixes: {rules: [{risks: [routin]}]}":   `did you mean "routine"?`,
		"fixes: {windows: [{days: [Mo]}]}":      `"Mo" is not a day`,
		"fixes: {windows: [{from: 9pm}]}":       `not a time of day`,
		"fixes: {freezes: [{until: 01/02/27}]}": `not a date`,
		"fixes: {freezes: [{from: 2027-02-01, until: 2027-01-01}]}": `ends before it starts`,
		"approvers: [alice]":                                                 `"alice" will not do; give a user's id`,
		"timeZone: Berlin":                                                   `line 3: timeZone: unknown time zone "Berlin"`,
		"digests:\n- channel: C2":                                            `line 4: digests[0]: the key "schedule" is missing`,
		"digests:\n- schedule: 1h\n- schedule: 1h":                           `line 5: digests[1]: needs a name that tells it from the digest on line 4`,
		"routes:\n- channel: #alerts":                                        `line 4: routes[0].channel: is empty (# starts a comment)`,
		"routes: [{channel: C2, clusters: {env: prod}}]":                     `write a label as env=prod`,
		"routes: [{channel: C2, clusters: 'a,b'}]":                           `a comma means "and"`,
		"routes: [{channel: C2}]\nvisibility: [{channels: C3, clusters: a}]": `line 3: routes[0].channel: C2 may see no cluster`,
		"routes: [{channel: C2, clusters: [env=prod,region=eu]}]":            `write "env=prod,region=eu" in quotes`,
		"fixes: {rules: [{fixes: resume-pools, disabled: true}]}":            `unknown fix "resume-pools"; did you mean "resume-pool"?`,
		"listen: 8080":           `not an address`,
		"store: mysql://db/x":    `or a postgres:// URL`,
		"storeURLFile: nowhere":  `line 3: storeURLFile: open `,
		"---\ngrace: 1m":         `line 3: a second document`,
		"deadManURL: secret-url": `expected a URL`,
	} {
		if _, err := Parse([]byte(smallest+text), "config.yaml"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q\n got: %v\nwant: %s", text, err, want)
		}
	}
}

func TestAClusterEntryThatCannotWorkIsRefused(t *testing.T) {
	for clusters, want := range map[string]string{
		"[]":                     "line 2: clusters: is empty",
		"[{inCluster: true}]":    `the key "name" is missing`,
		"[{name: a}, {name: A}]": "also the name of the cluster on line 2",
		"[{name: a, inCluster: true, kubeconfig: k}]":    "cannot go with inCluster",
		"[{name: a, server: 'https://api.example.com'}]": "needs a tokenFile",
		"[{name: a, context: 'prod-*'}]":                 "a glob finds many clusters",
		"[{name: a, fix: {}}]":                           "needs a kubeconfig, a context or a tokenFile",
		"[{secrets: {selector: 'a in'}}]":                "not a label selector",
		"[{name: a, labels: [env=prod]}]":                "expected labels such as",
		"[{name: a, labels: {env=prod}}]":                "write each label like",
	} {
		if _, err := Parse([]byte("slack: {channel: C1}\nclusters: "+clusters), "c"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got: %v\nwant: %s", clusters, err, want)
		}
	}
}

func TestAPastedSecretIsNotRepeated(t *testing.T) {
	for _, key := range []string{"botToken", "botTokenEnv", "proxy"} {
		_, err := Parse([]byte("clusters: [{name: a}]\nslack: {channel: C1, "+key+": xoxb-hush}"), "c")
		if err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: %v", key, err)
		}
	}
}

func TestAnchorsAndMerges(t *testing.T) {
	c := parse(t, `
slack: {channel: C1}
clusters:
  - &first {name: a, kubeconfig: k, labels: &labels {env: prod, tier: 1}}
  - <<: *first
    name: b
    labels: {<<: *labels, tier: 2}
`)
	if b := c.Clusters[1]; b.Name != "b" || b.Kubeconfig != c.Clusters[0].Kubeconfig || fmt.Sprint(b.Labels) != "map[env:prod tier:2]" {
		t.Errorf("got %+v", b)
	}
}

func TestWhatIsPastALimitIsRefused(t *testing.T) {
	var labels strings.Builder
	for i := range 1001 {
		fmt.Fprintf(&labels, "k%d: v, ", i)
	}
	for name, tc := range map[string]struct{ text, want string }{
		"aliases that multiply": {"routes: [&r {channel: C1, onCall: [" + strings.Repeat("U1,", 1000) + "]}" + strings.Repeat(", *r", 1000) + "]", "limit of 300000 values"},
		"an alias in itself":    {"onCall: &a [*a]", "limit of 300000 values"},
		"a long text, repeated": {"onCall: [&a U" + strings.Repeat("1", 1<<20) + strings.Repeat(", *a", 40) + "]", "limit of 32 MiB of text"},
		"a list, unparsed":      {"onCall: [" + strings.Repeat("U1,", maxMarks), "limit of 300000 values"},
		"comments":              {strings.Repeat("#\n\n", maxMarks), "limit of 300000 values"},
		"many keys":             {"polling: {" + labels.String() + "}", "line 3: over the limit of 1000 keys"},
	} {
		if _, err := Parse([]byte(smallest+tc.text), "c"); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %.200v", name, err)
		}
	}
}

func TestHoweverItWasSavedItLoadsTheSame(t *testing.T) {
	clean := smallest + "# café\npoll: \"@every 2m\"\nfixes:\n  freezes:\n    - {until: 2027-01-01, reason: fête}\n"
	encode := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, text := range map[string]string{
		"BOM and CRLF":             encode(unicode.UTF8BOM),
		"UTF-16LE":                 encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":                 encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"UTF-16 without BOM":       encode(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)),
		"UTF-32":                   encode(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)),
		"UTF-16BE without BOM":     encode(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)),
		"UTF-32BE":                 encode(utf32.UTF32(utf32.BigEndian, utf32.UseBOM)),
		"UTF-8 after a long start": strings.Repeat("# plain\n", 1000) + clean,
		"Windows-1252":             encode(charmap.Windows1252),
		"CR":                       strings.ReplaceAll(clean, "\n", "\r"),
		"no-break spaces":          strings.ReplaceAll(clean, " ", "\u00a0"),
		"curly quotes":             strings.Replace(clean, `"@every 2m"`, "“@every 2m”", 1),
		"capitals":                 clean + "incidents: {minSeverity: WARNING}",
		"markers":                  "---\n" + clean + "---\n\x1a",
	} {
		if got, err := Parse([]byte(text), "config.yaml"); err != nil || !reflect.DeepEqual(got, parse(t, clean)) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestNoEditOfTheExamplePanics(t *testing.T) {
	example := readExample(t)
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(0, len(example)-20).Draw(t, "at")
		cut := rapid.IntRange(0, 20).Draw(t, "cut")
		typed := rapid.StringMatching(`[-:\[\]{}&*!<"' \n#a=,]{0,4}`).Draw(t, "typed")
		if _, err := Parse([]byte(example[:at]+typed+example[at+cut:]), "c"); err != nil && !strings.Contains(err.Error(), "line ") {
			t.Errorf("no line in: %v", err)
		}
	})
}

func TestSecretsComeFromTheEnvironmentOrFiles(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "app", "\ufeffxapp-1\r\n")
	save(t, dir, "url", "postgres://db.example.com/bot\n")
	c, err := Load(save(t, dir, "c.yaml", "slack: {channel: C1, appTokenFile: app}\nclusters: {name: a}\nstoreURLFile: url"))
	if err != nil || c.Store != "postgres://db.example.com/bot" {
		t.Fatalf("%+v, %v", c, err)
	}
	t.Setenv("SLACK_BOT_TOKEN", ` "xoxb-1"`)
	if bot, app, err := c.Slack.Tokens(); bot != "xoxb-1" || app != "xapp-1" || err != nil {
		t.Errorf("%q, %q, %v", bot, app, err)
	}
	for token, want := range map[string]string{"": "SLACK_BOT_TOKEN is not set", "xapp-hush": "starts with xoxb-"} {
		t.Setenv("SLACK_BOT_TOKEN", token)
		if _, _, err := c.Slack.Tokens(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: %v", token, err)
		}
	}
}
