package finding

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"sync"
)

// varying matches what differs between two nodes, or two tries, with one error.
var varying = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`rendered-[\w.-]+|[0-9a-f]*\d[0-9a-f]*`) })

// Fingerprint stands for an error in a key. Errors that differ only in numbers and rendered configs have the same one.
func Fingerprint(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(varying().ReplaceAllString(line, ""))))
}
