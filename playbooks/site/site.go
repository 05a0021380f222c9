// Package site loads a site's own playbooks: YAML files with CEL conditions. They advise, and never write.
package site

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/upgradebot/upgradebot/internal/text"
	"github.com/upgradebot/upgradebot/internal/yamlsize"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	largestFile   = 1 << 20
	mostPlaybooks = 500
	// These are for all files together.
	mostValues      = 100_000
	mostText        = 4 << 20
	mostExpressions = 10_000
	mostCEL         = 384 << 10 // bytes
)

// Load reads every .yaml and .yml file in and below a folder, or one file, and checks it.
// The error names each mistake with its file and line.
func Load(folder string) ([]*triage.Playbook, error) {
	names, err := yamlFiles(folder)
	if err != nil {
		return nil, fmt.Errorf("site playbooks: %w", err)
	}
	l := loader{taken: map[string]string{}, budget: yamlsize.Budget{Values: mostValues, Bytes: mostText}}
	for _, p := range playbooks.All() {
		l.taken[p.ID] = "a built-in playbook"
	}
	for _, name := range names {
		if l.loadFile(name); l.overLimit != nil {
			return nil, fmt.Errorf("%s: %w", name, l.overLimit)
		}
	}
	if len(l.problems) > 0 {
		return nil, errors.Join(l.problems...)
	}
	return l.loaded, nil
}

// yamlFiles passes over hidden names, under which a mounted ConfigMap keeps a second copy of each file.
func yamlFiles(root string) (names []string, err error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{root}, err
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden, extension := strings.HasPrefix(entry.Name(), "."), strings.ToLower(filepath.Ext(name))
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && (extension == ".yaml" || extension == ".yml"):
			names = append(names, filepath.Join(root, name))
		}
		return nil
	})
	return names, err
}

type loader struct {
	file     string
	taken    map[string]string // ids, and who has each
	loaded   []*triage.Playbook
	problems []error

	budget           yamlsize.Budget
	expressions, cel int   // how many were compiled, and their bytes
	overLimit        error // ends the loading
}

func (l *loader) fail(line int, format string, args ...any) {
	l.problems = append(l.problems, fmt.Errorf("%s:%d: %s", l.file, line, fmt.Sprintf(format, args...)))
}

func (l *loader) loadFile(name string) {
	l.file = name
	data, err := text.ReadFile(name, largestFile)
	if err != nil {
		l.problems = append(l.problems, err)
		return
	}
	// Text copied from a web page is indented with no-break spaces.
	data = bytes.ReplaceAll(data, []byte("\u00a0"), []byte(" "))
	// Only a decoder of text can refuse unknown keys, so each document is parsed once more to be measured first.
	measurer, decoder := yaml.NewDecoder(bytes.NewReader(data)), yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	for l.overLimit == nil {
		var document yaml.Node
		_ = measurer.Decode(&document) // the decoder fails alike
		if l.overLimit = l.budget.Spend(&document); l.overLimit != nil {
			return
		}
		if err := yamlsize.CheckKeys(&document); err != nil {
			l.failYAML(err)
			return
		}
		var s *spec
		switch err := decoder.Decode(&s); {
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			l.failYAML(err)
			return
		case s == nil: // an empty document
		case len(l.loaded) == mostPlaybooks:
			l.overLimit = fmt.Errorf("over the limit of %d playbooks", mostPlaybooks)
		default:
			l.loaded = append(l.loaded, l.compile(s))
		}
	}
}

var (
	yamlProblem = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	unknownKey  = regexp.MustCompile(`field (.*) not found in type .*`)
	wrongShape  = regexp.MustCompile(`cannot unmarshal .* into (\[\])?.*`)
)

// failYAML rewords the decoder's errors, which speak of Go types.
func (l *loader) failYAML(err error) {
	problems := []string{err.Error()}
	if several, ok := errors.AsType[*yaml.TypeError](err); ok {
		problems = several.Errors
	}
	for _, problem := range problems {
		parts, line := yamlProblem.FindStringSubmatch(problem), 1
		_, _ = fmt.Sscan(parts[1], &line) // the decoder leaves out line 1
		cause := unknownKey.ReplaceAllString(parts[2], `unknown key "$1"`)
		if shape := wrongShape.FindStringSubmatch(cause); shape != nil {
			cause = map[string]string{"[]": `want a list, with "- " before each item`, "": `want keys and values, as in "key: value"`}[shape[1]]
		}
		cause = strings.Replace(cause, "found character that cannot start any token", "YAML takes no tab, backtick or @ here: indent with spaces, and quote text", 1)
		l.fail(line, "%s", cause)
	}
}
