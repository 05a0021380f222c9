// Package text turns the bytes of a file that a person saved into text.
package text

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// ReadFile reads and decodes a file of up to limit bytes.
func ReadFile(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("%s: over the limit of %d MiB", path, limit>>20)
	}
	return Decode(data), err
}

const bom = "\ufeff"

// Decode returns UTF-8 with Unix line ends. It does not copy what is that already.
func Decode(data []byte) []byte {
	data = bytes.TrimPrefix(data, []byte(bom))
	if from := encodingOf(data); from != nil {
		data, _ = from.NewDecoder().Bytes(data) // these decoders replace what is invalid, and do not fail
	}
	// Files that were joined have a mark each, and a terminal's log ends lines in two returns.
	for _, swap := range [][2]string{{bom, ""}, {"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}} {
		if old := []byte(swap[0]); bytes.Contains(data, old) {
			data = bytes.ReplaceAll(data, old, []byte(swap[1]))
		}
	}
	return bytes.TrimRight(data, "\x00\x1a")
}

// encodingOf returns nil for UTF-8. No library tells these four apart: unicode.BOMOverride and html/charset know
// neither UTF-32 nor UTF-16 without a mark, and the latter judges UTF-8 by the first kilobyte.
func encodingOf(data []byte) encoding.Encoding {
	switch start := string(data[:min(len(data), 4)]); {
	case start == "\xff\xfe\x00\x00", start == "\x00\x00\xfe\xff":
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	case len(start) > 1 && (start[:2] == "\xff\xfe" || start[0] != 0 && start[1] == 0):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case len(start) > 1 && (start[:2] == "\xfe\xff" || start[0] == 0 && start[1] != 0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case !utf8.Valid(data):
		return charmap.Windows1252
	}
	return nil
}
