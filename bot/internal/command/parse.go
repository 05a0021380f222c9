package command

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxTyped has room for the longest DNS name, and keeps a line small enough to ride in three buttons.
const maxTyped = 300

// A line is what somebody typed after the slash command, tidied. The verb is in
// lower case; arguments keep their case and are compared without it.
type line struct {
	verb string
	args []string
}

func (l line) String() string {
	return strings.Join(append([]string{l.verb}, l.args...), " ")
}

// "env = prod, tier=1" is one selector.
var aroundOperator = regexp.MustCompile(` ?(!=|==|=|,) ?`)

// parse undoes what phones and editors do to typed text. Slack's own links and entities are undone before it.
// The text of a note is left as it is, as one argument.
func parse(text string) (line, error) {
	if parts := afterTwoWords.FindStringSubmatch(text); parts != nil {
		if l, err := parseWords(parts[1]); err == nil && l.verb == noteVerb && len(l.args) == 1 {
			return line{noteVerb, []string{strings.TrimSuffix(l.args[0], ":"), strings.TrimSpace(parts[2])}}, nil
		}
	}
	return parseWords(text)
}

var afterTwoWords = regexp.MustCompile(`(?s)^((?:[\s\pZ]*[^\s\pZ]+[\s\pZ]+){2})([^\s\pZ].*)`)

func parseWords(text string) (line, error) {
	text = strings.Join(strings.Fields(tidy(text)), " ")
	if len(text) > maxTyped {
		return line{}, mistake(fmt.Sprintf("That command is %d bytes long. The limit is %d.", len(text), maxTyped))
	}
	text = aroundOperator.ReplaceAllString(text, "$1")

	var words []string
	for _, word := range strings.Fields(text) {
		// Brackets are copied from a usage line; a full stop is a phone's doing.
		if word = strings.TrimRight(strings.Trim(word, "<>"), ".,"); word != "" {
			words = append(words, word)
		}
	}
	if len(words) == 0 {
		return line{}, nil
	}
	return line{verb: strings.ToLower(words[0]), args: words[1:]}, nil
}

// tidy gives text as it would be typed on a plain keyboard.
func tidy(text string) string { return strings.Map(plainRune, norm.NFKC.String(text)) }

// plainRune drops quotes and invisible characters, and straightens dashes.
func plainRune(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case r == '`', unicode.In(r, unicode.Quotation_Mark, unicode.Cf, unicode.Cc):
		return -1
	case r == '−', unicode.Is(unicode.Pd, r):
		return '-'
	}
	return r
}
