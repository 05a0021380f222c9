package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/upgradebot/upgradebot/internal/text"
)

// maxProblems keeps the error about a file that is no config at all on one screen.
const maxProblems = 10

// Load reads a config file. The error names each problem with its line.
func Load(path string) (*Config, error) {
	data, err := ReadText(path)
	if err != nil {
		return nil, fmt.Errorf("reading the config: %w", err)
	}
	return Parse(data, path)
}

// Parse reads a config as if it were saved at path.
func Parse(data []byte, path string) (*Config, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	root, err := parseYAML(plainSpaces(text.Decode(data)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	c, d := &Config{}, &decoder{dir: dir, lines: map[string]int{"": root.Line}}
	d.setDefaults(reflect.ValueOf(c).Elem())
	d.decode(root, reflect.ValueOf(c).Elem(), "", key{})
	if d.visited > maxValues {
		return nil, fmt.Errorf("%s: holds more than the limit of %d values, counting what its aliases repeat", path, maxValues)
	}
	if len(d.problems) == 0 {
		d.complete(c)
	}
	if len(d.problems) > 0 {
		return nil, report(path, d.problems)
	}
	return c, nil
}

func report(path string, problems []problem) error {
	slices.SortStableFunc(problems, func(a, b problem) int { return a.line - b.line })
	var errs []error
	for _, p := range problems[:min(len(problems), maxProblems)] {
		errs = append(errs, fmt.Errorf("%s: line %d: %s", path, p.line, p.text))
	}
	if more := len(problems) - maxProblems; more > 0 {
		errs = append(errs, fmt.Errorf("%s: and %d more", path, more))
	}
	return errors.Join(errs...)
}

// parseYAML returns the file's one document.
func parseYAML(text []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("is empty; `upgradebot init` writes a config to start from")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, explainSyntax(err, strings.Split(string(text), "\n"))
		case isBlank(document.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("line %d: a second document starts here; remove the ---", document.Line)
		default:
			root = document.Content[0]
		}
	}
}

var (
	syntaxError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)$`)
	// slips are the usual reasons why a config is not YAML, which the parser's own words do not give away.
	slips = []struct {
		line   *regexp.Regexp
		advice string
	}{
		{regexp.MustCompile(`^ *\t`), "is indented with a tab; YAML takes only spaces"},
		{regexp.MustCompile(`^[^#"']*(: +|- +|\[|, *)(@|\*[^\w]|\*$)`), `a value that starts with @ or * goes in quotes, like "@every 1m"`},
		{regexp.MustCompile(`^[^#"']*[“”‘’]`), `has curly quotes; use straight ones (")`},
		{regexp.MustCompile("^```"), "is a Markdown fence; remove it"},
	}
)

func explainSyntax(err error, lines []string) error {
	parts := syntaxError.FindStringSubmatch(err.Error())
	if parts == nil {
		return err
	}
	reported, _ := strconv.Atoi(parts[1])
	reported = max(1, reported)
	// The parser names the line where the enclosing block began, or the one before the slip.
	for i := reported - 1; i < len(lines); i++ {
		for _, slip := range slips {
			if slip.line.MatchString(lines[i]) {
				return fmt.Errorf("line %d: %s", i+1, slip.advice)
			}
		}
	}
	return fmt.Errorf("line %d: not valid YAML, here or just below: %s", reported, parts[2])
}
