package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// A view is a [json.RawMessage] that is no copy: a file may take half of all the memory.
type view []byte

func (v *view) UnmarshalJSON(data []byte) error {
	*v = data
	return nil
}

// firstValue returns the JSON that text starts with. A [json.Decoder] would copy it twice.
func firstValue(text []byte) (value view, err error) {
	err = json.Unmarshal(text, &value)
	if more, ok := errors.AsType[*json.SyntaxError](err); ok && strings.HasSuffix(more.Error(), "after top-level value") {
		return bytes.TrimRight(text[:more.Offset-1], jsonSpace), nil
	}
	return value, err
}

const jsonSpace = " \t\r\n"

// envelope is the part of an object or a List that says what it is.
type envelope struct {
	Type
	Metadata Identity `json:"metadata"`
	Items    view     `json:"items"`
}

// deepestList bounds Lists within Lists, each level of which is decoded again.
const deepestList = 4

func (c *Contents) addJSON(data []byte, line int, given Type, depth int) error {
	var e envelope
	// A field of another type means that this is some other JSON, or is left for whoever reads the object.
	if bytes.HasPrefix(data, []byte("[")) {
		e.Items = data
	} else if err := json.Unmarshal(data, &e); err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
		return fmt.Errorf("line %d: %w", line, err)
	}
	items, isList := bytes.CutPrefix(e.Items, []byte("["))
	items = bytes.TrimLeft(items, jsonSpace)
	switch empty := !isList || items[0] == ']'; {
	case empty && strings.HasSuffix(e.Kind, "List"):
		c.EmptyLists = append(c.EmptyLists, e.itemType())
		return c.count(0)
	case empty || e.Metadata.Name != "":
		return c.add(Object{Type: cmp.Or(e.Type, given), Identity: e.Metadata, Listed: depth > 0, text: data, line: line, isJSON: true})
	case depth == deepestList:
		return fmt.Errorf("line %d: lists are nested more than %d deep", line, deepestList)
	}
	for items[0] != ']' {
		item, err := firstValue(items)
		if err == nil {
			err = c.addJSON(item, line, e.itemType(), depth+1)
		}
		if err != nil {
			return err
		}
		items = bytes.TrimLeft(items[len(item):], ","+jsonSpace)
	}
	return nil
}
