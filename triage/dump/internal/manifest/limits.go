package manifest

import (
	"bytes"
	"fmt"
	"regexp"
	"sync/atomic"

	"gopkg.in/yaml.v3"

	"github.com/upgradebot/upgradebot/internal/yamlsize"
	"github.com/upgradebot/upgradebot/triage/dump/internal/unpack"
)

// MostObjects bounds the objects and documents of a file.
const MostObjects = 200_000

const (
	// etcd stores no object above 1.5 MiB.
	largestObject  = 16 << 20
	mostValues     = 250_000
	mostFileValues = 32_000_000
	mostRepeats    = 20 // how many times its own size an object's aliases may make it
	mostMemory     = 768 << 20
)

// The limits that a capture's text can be past.
var (
	ErrTooMany  = fmt.Errorf("%w of %d objects", unpack.ErrLimit, MostObjects)
	errTooLarge = fmt.Errorf("%w of %d values or %d MiB in one object", unpack.ErrLimit, mostValues, largestObject>>20)
	errTooDense = fmt.Errorf("%w of %d values in one file", unpack.ErrLimit, mostFileValues)
	errRepeats  = fmt.Errorf("%w for YAML aliases, which may repeat an object's text %d times", unpack.ErrLimit, mostRepeats)
	errNoRoom   = fmt.Errorf("%w of %d MiB of memory: give only the namespaces that matter", unpack.ErrLimit, mostMemory>>20)
)

// Memory counts what a capture holds, and what a diagnosis decodes from it.
type Memory struct{ used atomic.Int64 }

// Take counts more bytes, unless they would not fit.
func (m *Memory) Take(size int64) error {
	if m.used.Add(size) > mostMemory {
		m.Free(size)
		return errNoRoom
	}
	return nil
}

// Free takes bytes off the count.
func (m *Memory) Free(size int64) { m.used.Add(-size) }

// Fits is Take for what is needed only for a moment.
func (m *Memory) Fits(size int64) error {
	if m.used.Load()+size > mostMemory {
		return errNoRoom
	}
	return nil
}

// DecodedSize estimates the memory that JSON takes as Go values, whose types are not known here.
func DecodedSize(data []byte) int64 {
	// An empty Pod, an entry of a map, and an empty Container in a slice with room to grow.
	const object, key, item = 1500, 48, 450
	size, quoted := int64(object), false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if size++; c == '\\' {
				i++
			}
		case c == ',', c == '[' && i+1 < len(data) && data[i+1] != ']', c == '{' && i+1 < len(data) && data[i+1] != '}':
			size += item
		case c == ':': // so the value that was just counted is no item
			size += key - item
		}
	}
	return size
}

// checkSize refuses what no API server could have stored. It returns the share of a limit that text takes, in values.
func checkSize(text []byte) (weight int64, err error) {
	if len(text) <= largestObject {
		if marks := yamlsize.Marks(text); marks <= mostValues {
			return int64(max(marks, len(text)/(largestObject/mostValues+1))), nil
		}
	}
	return 0, errTooLarge
}

var anchor = regexp.MustCompile(`&[\w-]+[^\w=;-]`)

// checkAliases measures a document before its aliases are followed.
func checkAliases(text []byte) error {
	if bytes.IndexByte(text, '*') < 0 || !anchor.Match(text) {
		return nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return err
	}
	budget := yamlsize.Budget{Values: min(mostRepeats*yamlsize.Marks(text), 2*mostValues), Bytes: min(mostRepeats*len(text), largestObject)}
	if budget.Spend(&document) != nil {
		return errRepeats
	}
	return nil
}
