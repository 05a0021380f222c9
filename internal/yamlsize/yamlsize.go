// Package yamlsize tells what YAML would cost to decode, which its length does not: two bytes make a value of
// hundreds, and an alias repeats any amount.
package yamlsize

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
)

// Marks counts the characters that can start a value or a comment, wherever they stand. Parsing makes at most two
// nodes for each.
func Marks(text []byte) (marks int) {
	for i, c := range text {
		switch c {
		case ',', ':', '[', '{', '?', '#':
			marks++
		case '-':
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] > '~' {
				marks++
			}
		}
	}
	return marks
}

// A Budget bounds documents, with each alias counted as what it repeats.
type Budget struct {
	Values, Bytes int

	values, bytes int
}

// Spend counts a node against the budget.
func (b *Budget) Spend(node *yaml.Node) error {
	// Selectors and expressions are lists of their own.
	b.values, b.bytes = b.values+1+strings.Count(node.Value, ","), b.bytes+len(node.Value)
	switch {
	case b.values > b.Values:
		return fmt.Errorf("over the limit of %d values, counting what aliases repeat", b.Values)
	case b.bytes > b.Bytes:
		return fmt.Errorf("over the limit of %d MiB of text, counting what aliases repeat", b.Bytes>>20)
	case node.Alias != nil:
		return b.Spend(node.Alias)
	}
	for _, child := range node.Content {
		if err := b.Spend(child); err != nil {
			return err
		}
	}
	return nil
}

const mostKeys = 1000

// CheckKeys refuses a repeated key, and very many keys. yaml.v3 compares every pair, and words an error for each.
func CheckKeys(node *yaml.Node) error {
	lines := map[string]int{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			if first, repeated := lines[child.Value]; repeated {
				return fmt.Errorf("line %d: the key %.80q was already given on line %d", child.Line, child.Value, first)
			}
			if lines[child.Value] = child.Line; len(lines) > mostKeys {
				return fmt.Errorf("line %d: over the limit of %d keys in one place", child.Line, mostKeys)
			}
		}
		if err := CheckKeys(child); err != nil {
			return err
		}
	}
	return nil
}
