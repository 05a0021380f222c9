package manifest

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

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

// Clean is Text for a whole file, which is refused if its copies would not fit.
func Clean(data []byte, memory *Memory) ([]byte, error) {
	if err := memory.Fits(roomToClean(data)); err != nil {
		return nil, fmt.Errorf("%w, or save it as UTF-8 with Unix line ends", err)
	}
	return Text(data), nil
}

func roomToClean(data []byte) int64 {
	has := func(part string) bool { return bytes.Contains(data, []byte(part)) }
	if utf8.Valid(data) && !slices.ContainsFunc([]string{"\x00", "\r", "\x1b", "\ufeff", "\n\u00a0", "\n\t"}, has) {
		return 0
	}
	room := 2 * int64(len(data))
	for _, c := range data {
		if c >= utf8.RuneSelf || c == '\t' { // these can grow
			room += 8
		}
	}
	return room
}

var table = regexp.MustCompile(`(?m)^((NAMESPACE|NAME|LAST SEEN)(  +|\t)[A-Z]{3}|Name: +\S+\n(Namespace|Roles|Labels): )`)

// LooksLikeTable reports the output of "oc get" without -o, or of "oc describe".
func LooksLikeTable(head []byte) bool {
	head = Text(head)
	return bytes.IndexByte(head, 0) < 0 && table.Match(head)
}
