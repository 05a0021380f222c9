package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/upgradebot/upgradebot/internal/text"
	"github.com/upgradebot/upgradebot/internal/yamlsize"
)

// maxProblems keeps the error about a file that is no config at all on one screen.
const maxProblems = 10

// Ten thousand clusters take about half of maxValues.
const (
	maxValues = 300_000
	maxMarks  = 1_000_000
)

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
	if plain := d.rewrite(root, configType, "", key{}); len(d.problems) == 0 {
		if err := plain.Decode(c); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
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
		errs = append(errs, fmt.Errorf("%s: line %d: %.1000s", path, p.line, p.text))
	}
	if more := len(problems) - maxProblems; more > 0 {
		errs = append(errs, fmt.Errorf("%s: and %d more", path, more))
	}
	return errors.Join(errs...)
}

// parseYAML returns the file's one document.
func parseYAML(text []byte) (*yaml.Node, error) {
	if yamlsize.Marks(text) > maxMarks {
		return nil, fmt.Errorf("over the limit of %d values and comments", maxValues)
	}
	var root *yaml.Node
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("is empty; `upgradebot init` writes a config to start from")
		case errors.Is(err, io.EOF):
			budget := yamlsize.Budget{Values: maxValues, Bytes: maxFileSize}
			return root, cmp.Or(budget.Spend(root), yamlsize.CheckKeys(root))
		case err != nil:
			return nil, explainSyntax(err, string(text))
		case isBlank(document.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("line %d: a second document starts here; remove the ---", document.Line)
		default:
			root = document.Content[0]
		}
	}
}

var (
	syntaxError  = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)$`)
	unknownAlias = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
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

func explainSyntax(err error, text string) error {
	parts := syntaxError.FindStringSubmatch(err.Error())
	if parts == nil {
		return err
	}
	reported, _ := strconv.Atoi(parts[1])
	reported = max(1, reported)
	// An alias that leads nowhere may be a secret that starts with a star.
	if alias := unknownAlias.FindStringSubmatch(parts[2]); alias != nil {
		before, _, _ := strings.Cut(text, "*"+alias[1])
		return fmt.Errorf("line %d: no anchor (&) above has this name; a value that starts with * goes in quotes", 1+strings.Count(before, "\n"))
	}
	// The parser names the line where the enclosing block began, or the one before the slip.
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		for _, slip := range slips {
			if number >= reported && slip.line.MatchString(line) {
				return fmt.Errorf("line %d: %s", number, slip.advice)
			}
		}
	}
	return fmt.Errorf("line %d: not valid YAML, here or just below: %s", reported, parts[2])
}
