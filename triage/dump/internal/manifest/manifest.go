// Package manifest finds the Kubernetes objects in text as people save it: YAML or JSON, Lists, several documents,
// a terminal's transcript. It learns each object's name without decoding it, since most are never asked for.
package manifest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sync/semaphore"
	"sigs.k8s.io/yaml"

	"github.com/upgradebot/upgradebot/internal/yamlsize"
	"github.com/upgradebot/upgradebot/triage/dump/internal/unpack"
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
	// Size is the memory that was taken for all this, beside the file's own bytes.
	Size int64

	memory *Memory
}

// Parse finds the objects in a file. With an error other than a limit, it still returns those that it found.
func Parse(data []byte, memory *Memory) (Contents, error) {
	c := Contents{memory: memory}
	err := c.parse(data)
	if errors.Is(err, unpack.ErrLimit) {
		memory.Free(c.Size)
		return Contents{}, err
	}
	return c, err
}

func (c *Contents) parse(data []byte) (first error) {
	text, err := Clean(data, c.memory)
	if err = cmp.Or(err, c.take(max(0, cap(text)-cap(data)))); err != nil {
		return err
	}
	// Counting is far quicker than decoding, so too many are refused first.
	if len(text) > mostFileValues && yamlsize.Marks(text) > mostFileValues {
		return errTooDense
	}
	var docs []document
	for doc := range documents(text) {
		if docs = append(docs, doc); len(docs) > MostObjects {
			return ErrTooMany
		}
	}
	for _, doc := range docs {
		var err error
		if doc.isJSON {
			err = c.addJSON(doc.text, doc.line, Type{}, 0)
		} else {
			err = c.addYAML(doc)
		}
		if errors.Is(err, unpack.ErrLimit) {
			return err
		}
		first = cmp.Or(first, err)
	}
	return first
}

func (c *Contents) add(o Object) error {
	c.Objects = append(c.Objects, o)
	return c.count(len(o.APIVersion) + len(o.Kind) + len(o.Namespace) + len(o.Name) + len(o.ResourceVersion))
}

// count notes one more entry, with names of this size.
func (c *Contents) count(names int) error {
	if len(c.Objects)+len(c.EmptyLists) > MostObjects {
		return ErrTooMany
	}
	const entry = 400 // with its copy in an index
	return c.take(entry + names)
}

func (c *Contents) take(size int) error {
	err := c.memory.Take(int64(size))
	if err == nil {
		c.Size += int64(size)
	}
	return err
}

// IsJSON reports an object that needs no conversion.
func (o Object) IsJSON() bool { return o.isJSON }

// YAMLSize returns the length of an object that is YAML, which is slow to decode.
func (o Object) YAMLSize() int64 {
	if o.isJSON {
		return 0
	}
	return int64(len(o.text))
}

// Mentions reports whether the object's text holds a word, which is far cheaper than decoding it.
func (o Object) Mentions(word string) bool { return bytes.Contains(o.text, []byte(word)) }

// JSON decodes the object, if it is no larger than one can be.
func (o Object) JSON() (json.RawMessage, error) {
	if _, err := checkSize(o.text); err != nil {
		return nil, err
	}
	return o.WholeJSON()
}

// WholeJSON is JSON for a document that holds many objects.
func (o Object) WholeJSON() (json.RawMessage, error) {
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

// decoding lets small objects be decoded side by side, and the largest one at a time.
var decoding = semaphore.NewWeighted(mostValues)

var yamlError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

// yamlToJSON decodes text that starts at a line of its file, and counts an error's line from the top of the file.
func yamlToJSON(text []byte, line int) ([]byte, error) {
	weight, err := checkSize(text)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	_ = decoding.Acquire(context.Background(), weight) // fails only with its context
	defer decoding.Release(weight)
	var data []byte
	if err = checkAliases(text); err == nil {
		data, err = yaml.YAMLToJSON(text)
	}
	if err == nil {
		return data, nil
	}
	if errors.Is(err, unpack.ErrLimit) {
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	cause := err.Error()
	if match := yamlError.FindStringSubmatch(cause); match != nil {
		within, _ := strconv.Atoi(match[1])
		line, cause = line+max(within-1, 0), match[2]
	}
	return nil, fmt.Errorf("line %d: %s", line, cause)
}

// itemType returns what a List says of its items, which an API server's own lists leave without a kind.
func (t Type) itemType() Type {
	if kind, ok := strings.CutSuffix(t.Kind, "List"); ok && kind != "" {
		return Type{t.APIVersion, kind}
	}
	return Type{}
}
