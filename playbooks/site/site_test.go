package site_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/site"
	"github.com/upgradebot/upgradebot/triage"
)

var now = time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var example = string(must(os.ReadFile("testdata/router.yaml")))

func load(t *testing.T, text string) ([]*triage.Playbook, error) {
	t.Helper()
	dir := t.TempDir()
	// A mounted ConfigMap looks like this.
	for _, name := range []string{"own.yaml", "..data/own.yaml", "README.md"} {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil || os.WriteFile(name, []byte(text), 0o600) != nil {
			t.Fatalf("cannot write %s", name)
		}
	}
	return site.Load(dir)
}

func diagnose(t *testing.T, text string, cluster *scenario.Cluster) *triage.Diagnosis {
	t.Helper()
	books, err := load(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return triage.Diagnose(t.Context(), cluster.Source(), books, triage.Options{Now: now, Deep: true})
}

func shortOfRouters() *scenario.Cluster {
	pending := scenario.Unschedulable("no nodes", time.Hour)
	return scenario.Healthy(now).Degraded("ingress", "IngressDegraded", "too few", time.Hour).
		Deployment("openshift-ingress", "router-a", pending).Deployment("openshift-ingress", "router-b", pending)
}

func TestASitePlaybookExplainsASymptom(t *testing.T) {
	d := diagnose(t, example, shortOfRouters())
	if d.Verdict != triage.Degraded || len(d.Findings) != 1 || len(d.Unexplained)+len(d.BlindSpots) != 0 {
		t.Fatalf("got %+v", d)
	}
	f := d.Findings[0]
	if f.Key != "router-on-infra/deployments" || !strings.HasPrefix(f.Summary, "router-a is short") || f.AlsoAffects[0].Name != "router-b" ||
		f.Evidence[0].Field != "spec.replicas" || f.Evidence[0].Value != "1" || len(f.Fixes) != 0 || !f.Deep ||
		f.NextSteps[0].Command != "oc get pods -n openshift-ingress -o wide" {
		t.Errorf("got %+v", f)
	}
	if d := diagnose(t, example, scenario.Healthy(now)); len(d.Findings) != 0 {
		t.Errorf("on a healthy cluster: %+v", d.Findings)
	}
}

func TestHoweverItWasSavedItRunsTheSame(t *testing.T) {
	want := diagnose(t, example, shortOfRouters())
	crlf := strings.ReplaceAll(example, "\n", "\r\n")
	for name, text := range map[string]string{
		"BOM and CRLF":       "\ufeff" + crlf,
		"UTF-16":             must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
		"UTF-16BE":           must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(crlf)),
		"UTF-16 with no BOM": must(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(crlf)),
		"CR":                 strings.ReplaceAll(example, "\n", "\r"),
		"Windows-1252":       "# caf\xe9\n" + example,
		"markers":            "---\n" + example + "---\n",
		"web page":           strings.ReplaceAll(example, "  ", "\u00a0 "),
	} {
		if got := diagnose(t, text, shortOfRouters()); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	const kind = "kind: Deployment\n  namespace: openshift-ingress"
	for _, tc := range []struct{ old, new, want string }{
		{"title:", "titel:", `own.yaml:2: unknown key "titel"`},
		{"title:", "fixes:", `:2: unknown key "fixes"`},
		{"id: router-on-infra", "id: Router", ":1: id"},
		{"blocker", "high", `:3: severity "high": want one of`},
		{"when: object", "when: objekt", ":7: undeclared reference to 'objekt'"},
		{"when: object.?status", "when: |\n  cluster.updating &&\n  cluster.verison.status", ":9: undeclared reference"},
		{"when: object.?status", "when: now # ", ":7: when gives a"},
		{"when: object.?status", "when: object.a.matches('(') # ", ":7: invalid matches argument"},
		{"when:", "#", ":1: when is missing"},
		{`"{{ object.metadata.name }} is`, `"{{ object is`, `:8: "{{" has no "}}"`},
		{"\n  - object.spec", " object.spec", ":9: want a list"},
		{"ClusterOperator/ingress", "ingress", ":12: explains"},
		{"Deployment", "Widget", ":5: kind \"Widget\" is not built in"},
		{"Deployment", "Node", ":6: a Node has no namespace"},
		{kind, "kind: Pod", ":5: a cluster has too many pods"},
		{kind, "kind: Node\n  labels: a===b", ":6: labels"},
		{"Deployment", "Secret", ":5: secrets hold credentials"},
		{"Deployment", "Widget\n  apiVersion: v1\n  plural: secrets", ":5: secrets hold credentials"},
		{"Deployment", "Widget\n  apiVersion: v1\n  plural: pods/../secrets", ":7: plural"},
		{kind, "kind: MachineConfig", ":5: machineconfigs hold credentials"},
		{"-o wide\n", "-o wide\n---\n" + example, `:17: id "router-on-infra" is taken by`},
		{"-o wide\n", strings.Repeat(" ", 1<<20), "over the limit of 1 MiB"},
		{"-o wide\n", "\ndetails: [&a " + strings.Repeat("a", 1<<19) + strings.Repeat(", *a", 10) + "]", "over the limit of 4 MiB of text"},
		{"-o wide\n", "\ndetails: [" + strings.Repeat("a,", 100_000) + "]", "over the limit of 100000 values"},
		{"-o wide\n", "\ndetails: {" + strings.Repeat("a,", 10_000) + "}", `:16: the key "a" was already given`},
		{"when: object", "when: " + strings.Repeat("a", 385<<10), "over the limit of 10000 expressions, or 384 KiB"},
		{"-o wide\n", "\n" + strings.Repeat("---\nid: a\n", 500), "over the limit of 500 playbooks"},
	} {
		if _, err := load(t, strings.Replace(example, tc.old, tc.new, 1)); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want %q", err, tc.want)
		}
	}
}

func onOperators(when string) string {
	return "id: own\nfor: {kind: ClusterOperator}\nsummary: Found.\nwhen: |\n  " + when + "\n"
}

func TestWhatAConditionCanAsk(t *testing.T) {
	cluster := scenario.Healthy(now).At("4.9.3").Updating("4.10.1", time.Hour).Degraded("dns", "Down", "no pods", time.Hour)
	d := diagnose(t, onOperators(`cluster.updating && versionBefore(cluster.version, cluster.target) && condition(object, "Nope").status == "" && `+
		`condition(object, "Degraded").status == "True" && now - timestamp(condition(object, "Degraded").lastTransitionTime) > duration("59m")`), cluster)
	if len(d.Findings) != 1 || d.Findings[0].Subject.Name != "dns" || len(d.Findings[0].AlsoAffects)+len(d.BlindSpots) != 0 {
		t.Errorf("got %+v, %+v", d.Findings, d.BlindSpots)
	}
}

func TestAConditionThatFailsIsABlindSpot(t *testing.T) {
	const ten = "[0,1,2,3,4,5,6,7,8,9]"
	for when, want := range map[string]string{
		"object.spec.nothing":  "no such key",
		"object.metadata.name": "want true or false",
		strings.Repeat(ten+".all(x, ", 9) + "x >= 0" + strings.Repeat(")", 9): "cost limit",
	} {
		d := diagnose(t, onOperators(when), scenario.Healthy(now))
		if len(d.Findings) != 0 || len(d.BlindSpots) != 1 || !strings.Contains(d.BlindSpots[0].Why, want) || !strings.Contains(d.BlindSpots[0].Why, "own.yaml:5") {
			t.Errorf("%s: got %+v", when, d.BlindSpots)
		}
	}
}

func TestAnyKindCanBeReadAndItsTextStaysOutOfCommands(t *testing.T) {
	widgets := triage.Resource{Group: "example.com", Version: "v1", Kind: "Widget", Plural: "widgets", Namespaced: true}
	cluster := scenario.Healthy(now).AddYAML(widgets, `{metadata: {name: a, namespace: shop}, spec: {size: 2, tags: {a: [b]}, owner: "x'; reboot; '"}}`)
	d := diagnose(t, `id: own
for: {kind: Widget, apiVersion: example.com/v1, namespace: "*"}
when: object.spec.size + 1 == 3
summary: "{{ object.spec.tags }}"
nextSteps: [{text: Ask., command: "page '{{ object.spec.owner }}'"}]
`, cluster)
	if len(d.Findings) != 1 || d.Findings[0].Summary != `{"a": ["b"]}` || d.Findings[0].NextSteps[0].Command != "page 'NOT_A_PLAIN_WORD'" {
		t.Errorf("got %+v, %+v", d.Findings, d.BlindSpots)
	}
}
