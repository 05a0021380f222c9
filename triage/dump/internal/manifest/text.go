package manifest

import (
	"bytes"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

var (
	bom       = []byte("\ufeff")
	escape    = regexp.MustCompile(`\x1b(\[[0-9;?]*[A-Za-z]|\][^\a\n]*\a)`)
	tabIndent = regexp.MustCompile(`(?m)^\t+`)
	objectly  = regexp.MustCompile(`(?m)(^[ \t-]*|["'])(apiVersion|kind|metadata|items|ObjectMeta)["']? *:`)
)

// LooksLikeObjects reports whether a file that starts with head is worth parsing.
func LooksLikeObjects(head []byte) bool {
	text := toUTF8(head)
	return bytes.IndexByte(text, 0) < 0 && objectly.Match(text)
}

// Text returns a file as plain UTF-8, however it was saved.
func Text(data []byte) []byte { return toUTF8(data) }

// toUTF8 undoes what Windows, PowerShell and terminals do to text. Clean text is not copied.
func toUTF8(data []byte) []byte {
	if from := encodingOf(data); from != nil {
		if decoded, err := from.NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	// Files that were joined have a mark each, and a terminal's log ends lines in two returns.
	for _, swap := range [][2]string{{string(bom), ""}, {"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}} {
		if old := []byte(swap[0]); bytes.Contains(data, old) {
			data = bytes.ReplaceAll(data, old, []byte(swap[1]))
		}
	}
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
	return bytes.TrimRight(data, "\x00\x1a")
}

func encodingOf(data []byte) encoding.Encoding {
	switch {
	case len(data) < 2:
		return nil
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case !utf8.Valid(data):
		return charmap.Windows1252
	}
	return nil
}
