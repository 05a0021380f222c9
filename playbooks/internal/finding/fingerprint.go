package finding

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"sync"
)

// varying matches what differs between two nodes, or two tries, with one error.
var varying = sync.OnceValue(func() *regexp.Regexp {
	const podSuffix, ipv6 = `-[bcdfghj-np-tv-xz24-9]{5}\b`, `\[[0-9a-f]*:[0-9a-f:]*\]`
	return regexp.MustCompile(`rendered-[\w.-]+|` + podSuffix + `|` + ipv6 + `|[0-9a-f]*\d[0-9a-f]*`)
})

// Fingerprint stands for an error in a key. Errors that differ only in numbers, addresses and generated names have the same one.
func Fingerprint(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(varying().ReplaceAllString(line, ""))))
}
