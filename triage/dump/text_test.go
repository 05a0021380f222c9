package dump_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

// spellings returns the same two nodes as people save them.
func spellings(t testing.TB) map[string]string {
	const rest = "  annotations:\n    note: |\n      café\n      - kind: Pod\n      # kept\n"
	a, b := object(nodes, "a", rest), object(nodes, "b", rest)
	clean := list("List", a, b)
	asJSON := func(text string) string {
		data, err := yaml.YAMLToJSON([]byte(text))
		must(t, err)
		return string(data)
	}
	encoded := func(e encoding.Encoding, text string) string {
		text, err := e.NewEncoder().String(text)
		must(t, err)
		return text
	}
	untyped := func(text string) string { return strings.TrimPrefix(text, "apiVersion: v1\nkind: Node\n") }
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	return map[string]string{
		"List":                     clean,
		"typed List":               list("NodeList", untyped(a), untyped(b)),
		"typed List as JSON":       asJSON(list("NodeList", untyped(a), untyped(b))),
		"List of Lists":            list("List", list("List", a), list("List", b)),
		"documents":                "---\n" + a + "--- # next\n" + b + "...\n",
		"joined files":             "\ufeff" + a + "\ufeff" + b,
		"joined Lists":             list("List", a) + list("List") + list("List", b),
		"JSON lines":               asJSON(a) + "\n" + asJSON(b),
		"JSON array":               "[" + asJSON(a) + "," + asJSON(b) + "]",
		"trailing comma":           "[\n" + asJSON(a) + "," + asJSON(b) + ",\n]",
		"YAML, then JSON":          a + asJSON(b),
		"comments":                 strings.ReplaceAll(clean, "kind: Node", "kind: Node # a machine"),
		"anchors":                  list("List", strings.Replace(a, "annotations:", "annotations: &id001", 1), object(nodes, "b", "  annotations: *id001\n")),
		"BOM and CRLF":             "\ufeff" + crlf,
		"PowerShell":               encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "PS C:\\> oc get nodes -o yaml\r\n"+crlf),
		"UTF-16 with no BOM":       encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), asJSON(clean)),
		"UTF-16BE":                 encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean),
		"UTF-16LE with no BOM":     encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), clean),
		"UTF-8 after a long start": strings.Repeat("# plain\n", 1000) + clean,
		"CR":                       strings.ReplaceAll(clean, "\n", "\r"),
		"two returns, and padding": strings.ReplaceAll(clean, "\n", "\r\r\n") + "\x1a",
		"Windows-1252":             encoded(charmap.Windows1252, clean),
		"transcript": "[core@bastion ~]$ oc get nodes\nNAME   STATUS\na      Ready\n[core@bastion ~]$ oc get node a -o yaml\nWarning: v1 is old\n" + a +
			"\x1b[32m[core@bastion ~]\x1b[0m$ oc get node c\nerror: not found: c\n$ oc get node b -o json\n" + asJSON(b) + "\n$ ",
		"Markdown":         "Here they are:\n\n```yaml\n" + clean + "```\n\n- Thanks!\n",
		"Jira":             "{code:yaml}\n" + clean + "{code}\n",
		"JSON on one line": asJSON(a) + asJSON(b),
		"indented":         "See:\n\n    " + strings.ReplaceAll(clean, "\n", "\n    ") + "\nThanks\n",
		"web page":         strings.ReplaceAll(clean, "  ", "\u00a0 "),
		"tabs":             strings.ReplaceAll(clean, "\n  ", "\n\t"),
		"compressed":       gzipped(t, clean),
	}
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	want := map[string]string{"note": "café\n- kind: Pod\n# kept\n"}
	for name, text := range spellings(t) {
		t.Run(name, func(t *testing.T) {
			for _, c := range []*dump.Capture{piped(t, text), open(t, files{"saved": text}.folder(t))} {
				answers{{Resource: nodes}: "a b"}.check(t, c)
				raws, _ := c.Read(t.Context(), triage.Query{Resource: nodes})
				for _, raw := range raws {
					var node corev1.Node
					if err := json.Unmarshal(raw, &node); err != nil || !reflect.DeepEqual(node.Annotations, want) {
						t.Errorf("got %s, %v", raw, err)
					}
				}
				if spots := c.BlindSpots(); len(spots) > 0 {
					t.Errorf("broken files: %v", spots)
				}
			}
		})
	}
}

func TestASummaryHoldsOnlyMetadata(t *testing.T) {
	config := object(configs, "a", "  labels:\n    role: worker\nspec:\n  osImageURL: x\n")
	for _, text := range []string{
		config, list("List", config),
		strings.Replace(list("MachineConfigList", config[strings.Index(config, "metadata"):]), "v1", configs.Group+"/v1", 1),
		`{"kind":"MachineConfig","metadata":{"labels":{"role":"worker"},"name":"a"},"spec":{"osImageURL":"x"}}`,
	} {
		raws, err := piped(t, text).Read(t.Context(), triage.Query{Resource: configs, Labels: "role=worker", Summary: true})
		if err != nil || len(raws) != 1 || string(raws[0]) != `{"metadata":{"labels":{"role":"worker"},"name":"a"}}` {
			t.Errorf("got %s, %v from\n%s", raws, err, text)
		}
	}
}

func TestALineThatATerminalWrappedIsAnError(t *testing.T) {
	c := piped(t, list("List", object(nodes, "a", ""))+strings.Replace(
		list("List", object(nodes, "b", "  annotations:\n    note: a long line\nspec:\n  unschedulable: true\n")), "long line", "long\nline", 1))
	if got := answer(t, c, triage.Query{Resource: nodes}); got != "a (a file is broken)" {
		t.Errorf("got %q", got)
	}
}

// FuzzOpen checks that no input crashes the reader, and that whatever it hands out is JSON.
func FuzzOpen(f *testing.F) {
	for _, text := range spellings(f) {
		f.Add(text)
	}
	small := files{"cluster-scoped-resources/core/nodes/a.yaml": object(nodes, "a", ""), "config/version.json": `{"metadata":{"name":"version"}}`}
	f.Add(small.tar(f))
	f.Add(small.zip(f))
	f.Add(gzipped(f, small.tar(f)))
	f.Add(`{"apiVersion":"upgradebot/v1","kind":"UpgradebotCapture","reads":[{"query":{},"unread":"no"}]}`)
	f.Fuzz(func(t *testing.T, input string) {
		c, err := dump.Open(t.Context(), []string{"-"}, dump.Options{Stdin: strings.NewReader(input), Limits: dump.Limits{Unpacked: 1 << 22}})
		if err != nil {
			return
		}
		raws, _ := c.Read(t.Context(), triage.Query{Resource: nodes})
		for _, raw := range raws {
			if !json.Valid(raw) {
				t.Errorf("not JSON: %q", raw)
			}
		}
		triage.Diagnose(t.Context(), c, nil, c.Options())
		must(t, c.Close())
	})
}
