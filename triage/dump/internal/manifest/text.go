package manifest

import (
	"bytes"
	"regexp"

	"github.com/upgradebot/upgradebot/internal/text"
)

var (
	escape    = regexp.MustCompile(`\x1b(\[[0-9;?]*[A-Za-z]|\][^\a\n]*\a)`)
	tabIndent = regexp.MustCompile(`(?m)^\t+`)
	objectly  = regexp.MustCompile(`(?m)(^[ \t-]*|["'])(apiVersion|kind|metadata|items|ObjectMeta)["']? *:`)
)

// LooksLikeObjects reports whether a file that starts with head is worth parsing.
func LooksLikeObjects(head []byte) bool {
	head = Text(head)
	return bytes.IndexByte(head, 0) < 0 && objectly.Match(head)
}

// Text decodes a file, and undoes what terminals, web pages and editors do to it. Clean text is not copied.
func Text(data []byte) []byte {
	data = text.Decode(data)
	if bytes.IndexByte(data, 0x1b) >= 0 {
		data = escape.ReplaceAll(data, nil)
	}
	// A web page indents with no-break spaces.
	if bytes.Contains(data, []byte("\n\u00a0")) {
		data = bytes.ReplaceAll(data, []byte("\u00a0"), []byte(" "))
	}
	// YAML forbids tabs here, and an editor writes one for each of oc's two spaces.
	if bytes.Contains(data, []byte("\n\t")) {
		data = tabIndent.ReplaceAllFunc(data, func(tabs []byte) []byte { return bytes.Repeat([]byte("  "), len(tabs)) })
	}
	return data
}
