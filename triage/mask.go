package triage

import (
	"regexp"
	"strings"
)

// The patterns are our own. Those of gitleaks are made for source code: they would add about 25 ms to every start,
// and they miss short passwords and half of the forms that errors and logs use.

const maskedText = "***"

// Mask hides what looks like a credential in text from a cluster: passwords in URLs, tokens, keys and proxy settings.
// It takes linear time, and leaves the names of secrets, and the errors about them, readable.
func Mask(text string) string {
	text = maskUserInfo(maskNamedValues(maskPrivateKeys(text)))
	for _, token := range knownTokens {
		text = maskToken(text, token)
	}
	return text
}

// A masker copies a text with parts of it hidden.
type masker struct {
	text   string
	copied int
	out    strings.Builder
}

// hide replaces text[start:end]. Parts are given from left to right.
func (m *masker) hide(start, end int) {
	if m.copied <= start && start < end {
		m.out.WriteString(m.text[m.copied:start])
		m.out.WriteString(maskedText)
		m.copied = end
	}
}

func (m *masker) result() string {
	if m.copied == 0 {
		return m.text
	}
	m.out.WriteString(m.text[m.copied:])
	return m.out.String()
}

var privateKeyStart = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----`)

func maskPrivateKeys(text string) string {
	m := masker{text: text}
	for _, at := range privateKeyStart.FindAllStringIndex(text, -1) {
		key, _, _ := strings.Cut(text[at[1]:], "-----")
		m.hide(at[1], at[1]+len(key))
	}
	return m.result()
}

// knownTokens are credentials that say what they are. Each starts with a literal, which regexp finds quickly,
// and its group is what is hidden.
var knownTokens = []*regexp.Regexp{
	regexp.MustCompile(`sha256~([\w-]{12,})`),
	regexp.MustCompile(`(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`),
	regexp.MustCompile(`xox[abeprs]-([\w-]{12,})`),
	regexp.MustCompile(`xapp-([\w-]{12,})`),
	regexp.MustCompile(`hooks\.slack\.com/services/([\w/]{12,})`),
	regexp.MustCompile(`gh[oprsu]_([\w-]{12,})`),
	regexp.MustCompile(`github_pat_(\w{12,})`),
	regexp.MustCompile(`glpat-([\w-]{12,})`),
	regexp.MustCompile(`AKIA([\w-]{12,})`),
	regexp.MustCompile(`ASIA([A-Z0-9]{16,})`),
	regexp.MustCompile(`AIza([\w-]{35,})`),
	regexp.MustCompile(`ya29\.([\w.-]{20,})`),
	regexp.MustCompile(`hvs\.([\w-]{24,})`),
}

func maskToken(text string, token *regexp.Regexp) string {
	if prefix, _ := token.LiteralPrefix(); !strings.Contains(text, prefix) {
		return text
	}
	m := masker{text: text}
	for _, at := range token.FindAllStringSubmatchIndex(text, -1) {
		if before := text[:at[0]]; before == "" || !isAlphanumeric(before[len(before)-1]) || endsInEscape(before) {
			m.hide(at[2], at[3])
		}
	}
	return m.result()
}

// endsInEscape finds a separator that is spelled with letters or digits, like \n or %20.
func endsInEscape(text string) bool {
	n := len(text)
	return n >= 2 && text[n-2] == '\\' || n >= 3 && text[n-3] == '%'
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

func isNameByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }

// nameStart returns where the name that ends at text[end] begins.
func nameStart(text string, end int) int {
	for end > 0 && isNameByte(text[end-1]) {
		end--
	}
	return end
}
