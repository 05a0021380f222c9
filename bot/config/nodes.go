package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// entry is one key of a YAML mapping.
type entry struct {
	line  int
	value *yaml.Node
}

// entries returns a mapping's keys, with those that it merges in. want describes them, for a node that is no mapping.
func (d *decoder) entries(node *yaml.Node, path, want string) map[string]entry {
	if node.Kind != yaml.MappingNode {
		d.failAt(node.Line, path, "expected %s, not %s", want, shapeOf(node))
		return nil
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		name := pair[0]
		if name.Value, name.Tag = trimCurlyQuotes(name.Value), "!!str"; name.Value == "<<" {
			name.Tag, name.Style = "", 0
		}
		lines[name.Value] = name.Line
	}
	var values map[string]yaml.Node
	if err := node.Decode(&values); err != nil {
		d.failAt(node.Line, path, "%v", err)
	}
	entries := map[string]entry{}
	for name, value := range values {
		entries[name] = entry{cmp.Or(lines[name], value.Line), unalias(&value)}
	}
	return entries
}

func scalar(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func unalias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isBlank(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && (node.ShortTag() == "!!null" || strings.TrimSpace(node.Value) == "")
}

func shapeOf(node *yaml.Node) string {
	switch node.Kind {
	case yaml.SequenceNode:
		return "a list"
	case yaml.MappingNode:
		return "keys"
	default:
		return "a single value"
	}
}

// selectorSlip says how YAML misread the last of these selectors, or "" if it did not.
func selectorSlip(items []*yaml.Node) string {
	last := items[len(items)-1]
	if last.Kind == yaml.MappingNode {
		return "write a label as env=prod, not as env: prod"
	}
	if len(items) == 1 || !strings.Contains(last.Value, "=") {
		return ""
	}
	// In brackets, a,b is two selectors, and picks more clusters than the one that it looks like.
	before := items[len(items)-2]
	if before.Style == 0 && last.Style == 0 && last.Line == before.Line && last.Column == before.Column+len(before.Value)+1 {
		return fmt.Sprintf(`write "%s,%s" in quotes to ask for both, or with a space after the comma to ask for either`, before.Value, last.Value)
	}
	return ""
}
