// Package report writes a [triage.Diagnosis] as terminal text, Markdown or JSON.
// Whatever a cluster put in a name or a message stays inert in each of them.
package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/triage"
)

// A Report is worded once, and written in any format.
type Report struct {
	blocks []block
	opts   Options
	// ownWords is set where no text comes from a cluster, so that backticks may mark code.
	ownWords bool
}

// Options adjust the wording. The zero value gives a short report.
type Options struct {
	// Verbose shows the evidence of warnings and notes too, and cuts no list or message short.
	Verbose bool
	// ClusterFlags are the flags, such as --context, without which a command would reach another cluster.
	// They are added to each command that writes. With none, such a command gets a context that the reader must fill in.
	ClusterFlags []string
	// FixFlags are the flags, such as --before, without which "upgradebot fix" would not reach the same diagnosis.
	FixFlags []string
}

// flags never leaves a command to the current context, which need not be the cluster of a capture.
func (o Options) flags() oc.Flags { return oc.Flags(o.ClusterFlags).OrPlaceholder() }

type shape int

const (
	title shape = iota
	heading
	label
	paragraph
	item
	quote   // a cluster's own words, line by line
	command // never wrapped, so that it can be copied
)

type tone int

const (
	plain tone = iota
	faint
	good
	caution
	bad
)

type block struct {
	shape shape
	tone  tone
	tag   string // the word that leads a heading, such as "Cause"
	text  string
	// nested blocks belong to the item before them.
	nested bool
}

func (r *Report) add(s shape, t tone, text string) {
	if text != "" {
		r.blocks = append(r.blocks, block{shape: s, tone: t, text: text})
	}
}

func (r *Report) nest(s shape, t tone, text string) {
	if text != "" {
		r.blocks = append(r.blocks, block{shape: s, tone: t, text: text, nested: true})
	}
}

func (r *Report) section(t tone, tag, text string) {
	r.blocks = append(r.blocks, block{shape: heading, tone: t, tag: tag, text: text})
}

// few returns the start of a list, or all of it in a verbose report, and a line that counts the rest.
func few[T any](r *Report, list []T, limit int) (shown []T, rest string) {
	if r.opts.Verbose || len(list) <= limit+1 {
		return list, ""
	}
	return list[:limit], fmt.Sprintf("and %d more (see --verbose)", len(list)-limit)
}

// acts reports a character that a terminal or a browser obeys instead of showing.
func acts(r rune) bool {
	return r != '\n' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// Inert spells out the characters that a terminal would obey, and keeps line ends.
func Inert(text string) string {
	var out strings.Builder
	for _, r := range strings.NewReplacer("\r\n", "\n", "\t", "  ").Replace(text) {
		if acts(r) {
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// JSON writes the diagnosis as one object.
func JSON(w io.Writer, d *triage.Diagnosis) error {
	var encoded, out bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(d); err != nil {
		return err
	}
	// The encoder escapes only what JSON requires, and JSON is often printed to a terminal too.
	for _, r := range encoded.String() {
		if !acts(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	_, err := out.WriteTo(w)
	return err
}
