package compat

import (
	"cmp"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"
)

func TestTheGoAPIIsKept(t *testing.T) {
	eachRelease(t, func(t *testing.T, old, current version) {
		if changes := output(t, "apidiff", "go", "run", ".", old.source, current.source); changes != "" {
			t.Errorf("the released Go API is broken:\n%s", changes)
		}
	})
}

// apidiff does not compare struct tags.
func TestJSONFieldsAreKept(t *testing.T) {
	eachRelease(t, func(t *testing.T, old, current version) {
		keeps(t, jsonFields(t, old), jsonFields(t, current), "JSON field schemaVersion of triage.Diagnosis")
	})
}

func output(t *testing.T, folder, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = folder, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s in %s: %v\n%s", cmd, folder, err, &stderr)
	}
	return string(out)
}

// jsonFields lists the tagged fields of the product's exported types.
func jsonFields(t *testing.T, v version) (promises []string) {
	compiled := map[string]string{}
	for line := range strings.Lines(output(t, v.source, "go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}", "./triage/...", "./playbooks/...", "./bot/...")) {
		if path, file, _ := strings.Cut(strings.TrimSpace(line), " "); !strings.Contains(path, "/internal/") {
			compiled[path] = file
		}
	}
	reader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for path := range compiled {
		p, err := reader.Import(path)
		check(t, err)
		for _, name := range p.Scope().Names() {
			if object, isType := p.Scope().Lookup(name).(*types.TypeName); isType && object.Exported() {
				promises = append(promises, taggedFields(p.Name()+"."+name, object.Type())...)
			}
		}
	}
	return promises
}

func taggedFields(owner string, of types.Type) (promises []string) {
	fields, isStruct := of.Underlying().(*types.Struct)
	if !isStruct {
		return nil
	}
	for i := range fields.NumFields() {
		tag, tagged := reflect.StructTag(fields.Tag(i)).Lookup("json")
		if !tagged || tag == "-" {
			continue
		}
		name, options, _ := strings.Cut(tag, ",")
		promise := "JSON field " + cmp.Or(name, fields.Field(i).Name()) + " of " + owner
		promises = append(promises, promise)
		if !strings.Contains(options, "omit") {
			promises = append(promises, promise+" is always written")
		}
	}
	return promises
}
