package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"github.com/upgradebot/upgradebot/triage/dump/internal/unpack"
)

// addYAML cuts a document into objects by its indentation. What is not laid out as oc lays it out is decoded whole.
func (c *Contents) addYAML(doc document) error {
	head, items, ok := skim(doc)
	switch {
	case len(items) > MostObjects:
		return ErrTooMany
	case !ok:
		data, err := yamlToJSON(doc.text, doc.line)
		if doc.notJSON != nil && errors.Is(err, errTooLarge) {
			return fmt.Errorf("line %d: the JSON that starts here is broken: %w", doc.line, doc.notJSON)
		}
		if err = cmp.Or(err, c.take(len(data))); err != nil {
			return err
		}
		return c.addJSON(data, doc.line, Type{}, 0)
	case len(items) == 0:
		return c.add(head)
	}
	var err error
	if head.Kind == "" && head.APIVersion != "" {
		// oc prints a List's kind after its items, so the last one here may be only the start of an object.
		err = fmt.Errorf("line %d: the list is cut short", items[len(items)-1].line)
		items = items[:len(items)-1]
	}
	for _, item := range items {
		itemErr := c.addItem(item, head.itemType())
		if errors.Is(itemErr, unpack.ErrLimit) {
			return itemErr
		}
		err = cmp.Or(err, itemErr)
	}
	return err
}

func (c *Contents) addItem(item document, given Type) error {
	if object, _, ok := skim(item); ok && cmp.Or(object.Kind, given.Kind) != "" {
		object.Type, object.Listed = cmp.Or(object.Type, given), true
		return c.add(object)
	}
	data, err := Object{text: item.text, line: item.line}.JSON()
	if err = cmp.Or(err, c.take(len(data))); err != nil {
		return err
	}
	return c.addJSON(data, item.line, given, 1)
}

// skim reads the type and identity of an object, or the type and items of a List, without decoding it.
func skim(doc document) (object Object, items []document, ok bool) {
	object = Object{text: doc.text, line: doc.line}
	var section string
	var sections int
	var child int // the indentation of the section's own lines, or -1 before the first
	ok = !usesAnchors(doc.text)
	for l := range lines(doc.text, doc.line) {
		if doc.isItem && l.start == 0 {
			l = l.afterDash()
			doc.indent = l.indent
		}
		if l.isBlank() && (section != "items" || len(items) == 0) {
			continue
		}
		if l.indent <= doc.indent && !l.isDash() && !l.isBlank() {
			if sections++; sections > mostValues {
				return object, nil, false
			}
			var value []byte
			section, value = l.keyValue()
			child = -1
			if section == "metadata" {
				object.metadata = document{text: doc.text[l.start:l.end], line: l.number}
			}
			ok = ok && object.setField(section, value)
			continue
		}
		if child < 0 {
			child = l.indent
		}
		switch {
		case section == "items" && l.indent == child && l.isDash():
			if items = append(items, document{text: doc.text[l.start:l.end], line: l.number, isItem: true}); len(items) > MostObjects {
				return object, items, false
			}
		case section == "items" && len(items) > 0:
			items[len(items)-1].extend(doc, l)
		case section == "metadata":
			object.metadata.extend(doc, l)
			if l.indent == child && !l.isDash() {
				key, value := l.keyValue()
				ok = ok && object.setField("metadata."+key, value)
			}
		}
	}
	if len(items) > 0 {
		return object, items, ok && object.Name == "" && !doc.isItem
	}
	return object, nil, ok && object.Name != ""
}

// extend makes a part of whole reach to the end of a later line.
func (part *document) extend(whole document, to line) {
	part.text = whole.text[cap(whole.text)-cap(part.text) : to.end]
}

var plainValue = regexp.MustCompile(`^(?:[\w][\w./:@+-]*|"[\w./:@+-]*"|'[\w./:@+-]*')$`)

// setField takes a field that skim is after, and reports whether its value was simple enough to take.
func (o *Object) setField(path string, value []byte) bool {
	var field *string
	switch path {
	case "apiVersion":
		field = &o.APIVersion
	case "kind":
		field = &o.Kind
	case "metadata.name":
		field = &o.Name
	case "metadata.namespace":
		field = &o.Namespace
	case "metadata.resourceVersion":
		field = &o.ResourceVersion
	default:
		return path != ""
	}
	if len(value) > largestObject {
		return false
	}
	*field = string(bytes.Trim(value, `"'`))
	return plainValue.Match(value)
}

// usesAnchors reports an anchor as YAML libraries write one. Items that share one cannot be decoded apart.
func usesAnchors(text []byte) bool {
	for {
		i := bytes.IndexByte(text, '&')
		if i < 0 {
			return false
		}
		after := text[i+1:]
		if i >= 2 && text[i-1] == ' ' && (text[i-2] == ':' || text[i-2] == '-') {
			name := after[:len(after)-len(bytes.TrimLeftFunc(after, isWordRune))]
			if len(name) > 0 && len(after) > len(name) && after[len(name)] <= ' ' {
				return true
			}
		}
		text = after
	}
}

func isWordRune(r rune) bool {
	return r == '_' || r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
