package config

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// decoder checks a file, and rewrites it as the YAML that yaml.v3 decodes into a Config: with defaults filled in,
// one item as a list, and 7d as 168h.
type decoder struct {
	dir      string         // relative paths start here
	lines    map[string]int // where each key was given, by its path: "digests[0].channel"
	problems []problem
}

type problem struct {
	line int
	text string
}

var (
	configType   = reflect.TypeFor[Config]()
	durationType = reflect.TypeFor[time.Duration]()
	textType     = reflect.TypeFor[encoding.TextUnmarshaler]()
)

func isSection(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !reflect.PointerTo(t).Implements(textType)
}

// fail records a problem at the line of the key, or of the nearest one around it.
func (d *decoder) fail(path, format string, args ...any) {
	at := path
	for d.lines[at] == 0 && at != "" {
		at = at[:max(0, strings.LastIndexAny(at, ".["))]
	}
	d.failAt(d.lines[at], path, format, args...)
}

func (d *decoder) failAt(line int, path, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if path != "" {
		text = path + ": " + text
	}
	d.problems = append(d.problems, problem{line, text})
}

func (d *decoder) given(path string) bool { return d.lines[path] != 0 }

func (d *decoder) rewrite(node *yaml.Node, t reflect.Type, path string, k key) *yaml.Node {
	switch node = unalias(node); {
	case t.Kind() == reflect.Pointer:
		return d.rewrite(node, t.Elem(), path, k)
	case isSection(t):
		return d.section(node, t, path, k)
	case t.Kind() == reflect.Slice:
		return d.list(node, t, path, k)
	case t.Kind() == reflect.Map:
		return d.labels(node, path)
	case node.Kind != yaml.ScalarNode:
		d.failAt(node.Line, path, "expected a single value, not %s", shapeOf(node))
		return nil
	}
	plain, err := d.value(trimCurlyQuotes(strings.TrimSpace(node.Value)), t, k)
	if err != nil {
		d.failAt(node.Line, path, "%v", err)
	}
	return plain
}

func (d *decoder) section(node *yaml.Node, t reflect.Type, path string, own key) *yaml.Node {
	keys, before := keysOf(t), len(d.problems)
	var presets map[string]string // a section's own default gives those of its keys
	_ = yaml.Unmarshal([]byte(own.preset), &presets)
	given := d.entries(node, path, fmt.Sprintf("keys such as %q", keys[0].name+":"))
	plain := &yaml.Node{Kind: yaml.MappingNode}
	for _, k := range keys {
		e, found := given[k.name]
		delete(given, k.name)
		switch preset := cmp.Or(presets[k.name], k.preset); {
		case found && !isBlank(e.value):
			d.lines[join(path, k.name)] = e.line
		case found && d.refuseBlank(e, join(path, k.name), k):
			continue
		case isSection(k.field.Type):
			e.value = &yaml.Node{Kind: yaml.MappingNode}
		case preset != "":
			e.value = scalar(preset)
		default:
			continue
		}
		plain.Content = append(plain.Content, scalar(k.yamlName()), d.rewrite(e.value, k.field.Type, join(path, k.name), k))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if inReceiver(path) {
			d.failAt(given[name].line, path, "unknown key, or no space after its colon; %s", adviseOnKey(name, keys))
		} else {
			d.failAt(given[name].line, path, "unknown key %q; %s", name, adviseOnKey(name, keys))
		}
	}
	// A key that seems missing beside another problem is likely the mistyped one.
	sound := len(d.problems) == before && d.given(path)
	for _, k := range keys {
		if sound && k.required && !d.given(join(path, k.name)) {
			d.failAt(node.Line, path, "the key %q is missing", k.name)
		}
	}
	return plain
}

// refuseBlank lets a key with no value stand for its default, except where that
// would widen a filter or hide a value that YAML took for something else.
func (d *decoder) refuseBlank(e entry, path string, k key) bool {
	switch {
	case inReceiver(path) && k.field.Type.Kind() == reflect.String && k.kind != "receiver":
		d.failAt(e.line, path, "is empty; a value that starts with #, & or ! goes in quotes")
	case strings.HasPrefix(e.value.Tag, "!") && e.value.ShortTag() != "!!null" && e.value.ShortTag() != "!!str":
		d.failAt(e.line, path, "put %s in quotes", e.value.Tag)
	case k.kind == "channel":
		d.failAt(e.line, path, "is empty (# starts a comment); %s", channelAdvice)
	case k.required, k.field.Type == reflect.TypeFor[Selector](), k.kind == "person" && strings.Contains(path, ".rules["):
		d.failAt(e.line, path, "is empty")
	default:
		return false
	}
	return true
}

func (d *decoder) list(node *yaml.Node, t reflect.Type, path string, k key) *yaml.Node {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node} // one item needs no brackets
	}
	if len(items) == 0 && k.required {
		d.failAt(node.Line, path, "is empty")
	}
	plain := &yaml.Node{Kind: yaml.SequenceNode}
	for i, item := range items {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		d.lines[itemPath] = item.Line
		if slip := selectorSlip(items[:i+1]); slip != "" && t == reflect.TypeFor[Selector]() {
			d.failAt(item.Line, path, "%s", slip)
			continue
		}
		plain.Content = append(plain.Content, d.rewrite(item, t.Elem(), itemPath, k))
	}
	return plain
}

func (d *decoder) labels(node *yaml.Node, path string) *yaml.Node {
	plain := &yaml.Node{Kind: yaml.MappingNode}
	for name, e := range d.entries(node, path, "labels such as {env: prod}") {
		if e.value.Kind != yaml.ScalarNode || strings.ContainsAny(name, "=, ") {
			d.failAt(e.line, path, "write each label like env: prod")
		}
		plain.Content = append(plain.Content, scalar(name), scalar(strings.TrimSpace(e.value.Value)))
	}
	return plain
}

func (d *decoder) value(text string, t reflect.Type, k key) (*yaml.Node, error) {
	if parser, ok := reflect.New(t).Interface().(encoding.TextUnmarshaler); ok {
		return scalar(text), parser.UnmarshalText([]byte(text)) // yaml.v3 would not say where it fails
	}
	switch {
	case t == durationType:
		duration, err := ParseDuration(text)
		if err == nil && duration == 0 && k.minimum > 0 {
			err = errors.New("must be longer than 0")
		}
		return scalar(duration.String()), err
	case t.Kind() == reflect.Int:
		number, err := strconv.Atoi(text)
		if err != nil || number < k.minimum {
			return nil, fmt.Errorf("%q is not a whole number of %d or more", text, k.minimum)
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.Itoa(number)}, nil
	case t.Kind() == reflect.Bool:
		if text = strings.ToLower(text); !slices.Contains([]string{"true", "false", "yes", "no", "on", "off"}, text) {
			return nil, fmt.Errorf("%q is neither true nor false", text)
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Value: text}, nil
	case k.kind == "path":
		text = d.absolute(text)
	case enumOf(k.kind) != nil:
		text = strings.ToLower(text)
	}
	return scalar(text), checkFormat(k.kind, text)
}

// trimCurlyQuotes takes off the quotes that a word processor put in place of straight ones.
func trimCurlyQuotes(text string) string {
	for _, pair := range [][2]string{{"“", "”"}, {"‘", "’"}} {
		if strings.HasPrefix(text, pair[0]) && strings.HasSuffix(text, pair[1]) {
			return text[len(pair[0]) : len(text)-len(pair[1])]
		}
	}
	return text
}

func (d *decoder) absolute(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(d.dir, path)
}

func adviseOnKey(name string, keys []key) string {
	if strings.HasSuffix(strings.ToLower(name), "token") {
		return "tokens stay out of the config: they come from the environment, or from the file that a key ending in File names"
	}
	var names []string
	for _, k := range keys {
		names = append(names, k.name)
	}
	return choices(name, names)
}

func join(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }
