package manifest

import (
	"bytes"
	"iter"
	"regexp"
)

// A document is one JSON value, one YAML document or one item of a YAML List.
type document struct {
	text    []byte
	line    int // of its start in the file
	indent  int
	isJSON  bool
	isItem  bool
	notJSON error // why a text that starts like JSON is none
}

// documents passes over what surrounds the documents in a text: prompts, warnings, tables, Markdown fences.
func documents(text []byte) iter.Seq[document] {
	return func(yield func(document) bool) {
		for number := 1; len(text) > 0; {
			l := line{text: text[:1], number: number}
			if text[0] != '{' || fence.Match(text) { // one line may hold thousands of JSON values
				l = lineAt(text, 0, number)
			}
			size := l.end
			if doc, ok := documentAt(text, l); ok {
				if !yield(doc) {
					return
				}
				size = cap(text) - cap(doc.text) + len(doc.text)
			}
			number += bytes.Count(text[:size], []byte("\n"))
			text = text[size:]
		}
	}
}

var (
	startsJSON = regexp.MustCompile(`^(\{|\[\s*(\{|$))`)
	// Kubernetes' keys start in lower case, unlike "Warning: " and the output of "oc describe".
	startsYAML = regexp.MustCompile(`^(- +)?["']?[a-z]\w*["']? *:(\s|$)`)
	complaint  = regexp.MustCompile(`^(error|warning|info|https?):`)
	fence      = regexp.MustCompile("^(```|~~~|\\{code|\\{noformat)") // Markdown's and Jira's
	prompt     = regexp.MustCompile(`[$#>%] +(sudo |\S*/)?(oc|kubectl|omc|omg|cat)(\.exe)? `)
)

func documentAt(text []byte, first line) (document, bool) {
	doc := document{line: first.number, indent: first.indent}
	switch {
	case startsJSON.Match(first.text) && !fence.Match(first.text):
		rest := text[first.indent:]
		if value, err := firstValue(rest); err == nil {
			doc.text, doc.isJSON = rest[:len(value)], true
		} else {
			// YAML takes what is nearly JSON, and gives the line of what is not.
			doc.text, doc.notJSON = text[:endOfBrokenJSON(text)], err
		}
	case first.startsYAML():
		doc.text = text[:endOfYAML(text, first)]
	default:
		return doc, false
	}
	return doc, true
}

func endOfBrokenJSON(text []byte) int {
	for l := range lines(text, 1) {
		if l.start > 0 && l.indent == 0 && l.endsDocument() {
			return l.start
		}
	}
	return len(text)
}

// endOfYAML finds a marker, a prompt, or a key that comes again because two files were joined.
func endOfYAML(text []byte, first line) int {
	seen := map[string]bool{}
	// Foreign text ends the document unless more of it follows: then a line was wrapped, which is an error.
	foreign := -1
	for l := range lines(text, 1) {
		switch {
		case l.isBlank():
		case l.indent > first.indent || l.indent == first.indent && l.isDash():
			foreign = -1
		case l.indent == first.indent && l.startsYAML():
			key, _ := l.keyValue()
			if seen[key] || foreign >= 0 && key == "apiVersion" {
				return orElse(foreign, l.start)
			}
			if seen[key], foreign = true, -1; len(seen) > mostValues {
				return len(text) // too large to be decoded, wherever it ends
			}
		case l.endsDocument() || l.text[0] == '{':
			return orElse(foreign, l.start)
		default:
			foreign = orElse(foreign, l.start)
		}
	}
	return orElse(foreign, len(text))
}

func orElse(offset, fallback int) int {
	if offset < 0 {
		return fallback
	}
	return offset
}

type line struct {
	text       []byte // without indentation or line end
	start, end int    // offsets, the line end included
	indent     int
	number     int
}

func lineAt(text []byte, start, number int) line {
	l := line{start: start, end: len(text), number: number}
	rest := text[start:]
	if i := bytes.IndexByte(rest, '\n'); i >= 0 {
		rest, l.end = rest[:i], start+i+1
	}
	for l.indent < len(rest) && (rest[l.indent] == ' ' || rest[l.indent] == '\t') {
		l.indent++
	}
	l.text = rest[l.indent:]
	return l
}

func lines(text []byte, number int) iter.Seq[line] {
	return func(yield func(line) bool) {
		for start := 0; start < len(text); number++ {
			l := lineAt(text, start, number)
			if !yield(l) {
				return
			}
			start = l.end
		}
	}
}

func (l line) isBlank() bool { return len(l.text) == 0 || l.text[0] == '#' }

func (l line) isDash() bool {
	return len(l.text) > 0 && l.text[0] == '-' && (len(l.text) == 1 || l.text[1] == ' ')
}

func (l line) endsDocument() bool {
	return bytes.HasPrefix(l.text, []byte("---")) || bytes.HasPrefix(l.text, []byte("...")) || fence.Match(l.text) || prompt.Match(l.text)
}

func (l line) startsYAML() bool { return startsYAML.Match(l.text) && !complaint.Match(l.text) }

func (l line) afterDash() line {
	rest := bytes.TrimLeft(l.text[1:], " ")
	l.indent += len(l.text) - len(rest)
	l.text = rest
	return l
}

// keyValue returns "" unless the line starts with a plain key.
func (l line) keyValue() (key string, value []byte) {
	name, value, found := bytes.Cut(l.text, []byte(":"))
	name = bytes.Trim(name, `"' `)
	if !found || len(bytes.TrimFunc(name, isWordRune)) > 0 {
		return "", nil
	}
	return string(name), bytes.TrimSpace(value)
}
