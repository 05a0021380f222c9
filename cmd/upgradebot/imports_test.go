package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/upgradebot/upgradebot/"

// rooms says what each folder, with those below it, may import besides itself. The first match counts.
// No room but the lab may import the lab, so it is never linked into the binary.
var rooms = []struct {
	folder string
	may    []string // a trailing slash takes in the folders below
}{
	{"triage/live", []string{"triage", "triage/internal/", "internal/stack"}},
	{"triage/dump", []string{"triage", "triage/internal/", "internal/"}},
	{"triage/remedy", []string{"triage"}},
	{"triage/report", []string{"triage", "internal/"}},
	{"internal/rollup", []string{"triage", "triage/report", "internal/"}},
	{"internal", []string{"triage"}},
	{"triage", []string{"internal/versions", "internal/stack"}},
	{"playbooks/site", []string{"triage", "playbooks", "internal/"}},
	{"playbooks", []string{"triage", "internal/versions"}},
	{"bot", []string{"triage/", "playbooks/", "internal/"}},
	{"cmd", []string{"triage/", "playbooks/", "bot/", "internal/"}},
	{"deploy", []string{"triage/", "playbooks/", "bot/"}},
	{"lab", []string{"triage/", "playbooks/", "bot/", "deploy/"}},
}

// confined holds the libraries that only some folders may import.
var confined = map[string][]string{
	"github.com/slack-go/":            {"bot/internal/slack", "lab"},
	"sigs.k8s.io/controller-runtime/": {"lab"},
}

// outsideWorld is what the engine and the built-in playbooks do without.
var outsideWorld = []string{"os/", "net/http/", "k8s.io/client-go/"}

func within(name, folder string) bool {
	return strings.HasPrefix(name+"/", strings.TrimSuffix(folder, "/")+"/")
}

func mayImport(from, imported string) bool {
	for library, folders := range confined {
		if within(imported, library) {
			return slices.ContainsFunc(folders, func(folder string) bool { return within(from, folder) })
		}
	}
	own, ours := strings.CutPrefix(imported, module)
	if !ours {
		pure := from == "triage" || from == "playbooks"
		return !pure || !slices.ContainsFunc(outsideWorld, func(library string) bool { return within(imported, library) })
	}
	for _, room := range rooms {
		if within(from, room.folder) {
			return within(own, room.folder) && from != "triage" ||
				slices.ContainsFunc(room.may, func(may string) bool { return own == may || strings.HasSuffix(may, "/") && within(own, may) })
		}
	}
	return false
}

// isTestSupport reports a package such as storetest, which only tests may import.
func isTestSupport(name string) bool { return strings.HasSuffix(name, "test") }

func TestImportsFollowTheArchitecture(t *testing.T) {
	const root = "../.."
	checked := 0
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		from := path.Dir(name)
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || isTestSupport(from) || strings.HasPrefix(name, ".") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			checked++
			imported := strings.Trim(spec.Path.Value, `"`)
			if !mayImport(from, imported) || isTestSupport(imported) && !within(from, "lab") {
				t.Errorf("%s may not import %s", name, imported)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

func TestTheImportRulesRefuseWhatTheyShould(t *testing.T) {
	for from, imported := range map[string]string{
		"cmd/upgradebot":    module + "lab/kube",
		"triage":            module + "triage/live",
		"triage/dump":       module + "triage/live",
		"playbooks/site":    module + "triage/remedy",
		"playbooks":         "net/http",
		"bot/internal/view": "github.com/slack-go/slack",
	} {
		if mayImport(from, imported) {
			t.Errorf("%s may import %s", from, imported)
		}
	}
}
