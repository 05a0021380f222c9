// Package manifest finds the Kubernetes objects in text as people save it: YAML or JSON, Lists, several documents,
// a terminal's transcript. It learns each object's name without decoding it, since most are never asked for.
package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

// Type is an object's apiVersion and kind. Either may be missing.
type Type struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

// InGroup reports whether the object can belong to an API group.
func (t Type) InGroup(group string) bool {
	own, _, grouped := strings.Cut(t.APIVersion, "/")
	return t.APIVersion == "" || grouped && own == group || !grouped && group == ""
}

// Identity tells objects, and copies of one object, apart.
type Identity struct {
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	ResourceVersion string `json:"resourceVersion"`
}

// An Object is one object, not yet decoded.
type Object struct {
	Type
	Identity
	Listed bool // it is an item of a List

	text     []byte
	line     int
	isJSON   bool
	metadata document // where it was skimmed
}

// Contents is what one file holds.
type Contents struct {
	Objects []Object
	// EmptyLists holds the type of item of each List that has none, or the zero Type if the List does not say.
	EmptyLists []Type
}

// Parse finds the objects in a file. With an error, it still returns those that it found.
func Parse(data []byte) (Contents, error) {
	var c Contents
	var first error
	for doc := range documents(Text(data)) {
		if doc.isJSON {
			first = cmp.Or(first, c.addJSON(doc.text, doc.line))
		} else {
			first = cmp.Or(first, c.addYAML(doc))
		}
	}
	return c, first
}

// Mentions reports whether the object's text holds a word, which is far cheaper than decoding it.
func (o Object) Mentions(word string) bool { return bytes.Contains(o.text, []byte(word)) }

// JSON decodes the object.
func (o Object) JSON() (json.RawMessage, error) {
	if o.isJSON {
		return o.text, nil
	}
	data, err := yamlToJSON(o.text, o.line)
	if err == nil && data[0] == '[' { // a List's item, with its dash
		data = data[1 : len(data)-1]
	}
	if err == nil && !json.Valid(data) {
		err = fmt.Errorf("line %d: a list item is badly indented", o.line)
	}
	return data, err
}

// MetadataJSON decodes no more of the object than it must to give its metadata.
func (o Object) MetadataJSON() (json.RawMessage, error) {
	if o.metadata.text != nil {
		o.text, o.line = o.metadata.text, o.metadata.line
		return o.JSON()
	}
	var kept struct {
		Metadata json.RawMessage `json:"metadata"`
	}
	data, err := o.JSON()
	if err == nil {
		err = json.Unmarshal(data, &kept)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(kept)
}

var yamlError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

// yamlToJSON decodes text that starts at a line of its file, and counts an error's line from the top of the file.
func yamlToJSON(text []byte, line int) ([]byte, error) {
	data, err := yaml.YAMLToJSON(text)
	if err == nil {
		return data, nil
	}
	cause := err.Error()
	if match := yamlError.FindStringSubmatch(cause); match != nil {
		within, _ := strconv.Atoi(match[1])
		line, cause = line+max(within-1, 0), match[2]
	}
	return nil, fmt.Errorf("line %d: %s", line, cause)
}

// envelope is the part of an object or a List that says what it is.
type envelope struct {
	Type
	Metadata Identity          `json:"metadata"`
	Items    []json.RawMessage `json:"items"`
}

// itemType returns what a List says of its items, which an API server's own lists leave without a kind.
func (t Type) itemType() Type {
	if kind, ok := strings.CutSuffix(t.Kind, "List"); ok && kind != "" {
		return Type{t.APIVersion, kind}
	}
	return Type{}
}

// deepestList bounds Lists within Lists, each level of which is decoded again.
const deepestList = 4

func (c *Contents) addJSON(data []byte, line int) error { return c.addValue(data, line, Type{}, 0) }

func (c *Contents) addValue(data []byte, line int, given Type, depth int) error {
	var e envelope
	var target any = &e
	if bytes.HasPrefix(data, []byte("[")) {
		target = &e.Items
	}
	// A field of another type means that this is some other JSON, or is left for whoever reads the object.
	if err := json.Unmarshal(data, target); err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
		return fmt.Errorf("line %d: %w", line, err)
	}
	switch {
	case len(e.Items) == 0 && strings.HasSuffix(e.Kind, "List"):
		c.EmptyLists = append(c.EmptyLists, e.itemType())
	case len(e.Items) == 0 || e.Metadata.Name != "":
		c.Objects = append(c.Objects, Object{Type: cmp.Or(e.Type, given), Identity: e.Metadata, Listed: depth > 0, text: data, line: line, isJSON: true})
	case depth == deepestList:
		return fmt.Errorf("line %d: lists are nested more than %d deep", line, deepestList)
	default:
		for _, item := range e.Items {
			if err := c.addValue(item, line, e.itemType(), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}
