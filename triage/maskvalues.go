package triage

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
)

// A keyKind is what a key's name says of the value that follows it.
type keyKind int

const (
	ordinaryKey   keyKind = iota
	credentialKey         // "password": what follows is one, unless it is a known word
	proseKey              // "token": errors also end a clause with it
	objectKey             // "secret": like a proseKey, and an object's name may follow
	assignedKey           // "signature": a credential only before "="
	schemeKey             // "Bearer": a credential follows a space
)

// Names are compared in lower case, with no punctuation. The first ending that matches counts.
var (
	wholeKeys = map[string]keyKind{
		"secret": objectKey, "auth": proseKey, "pwd": credentialKey, "sig": assignedKey, "bearer": schemeKey, "basic": schemeKey,
	}
	keyEndings = []struct {
		kind    keyKind
		endings []string
	}{
		{objectKey, []string{"pullsecret", "tlssecret", "certsecret", "credentials", "credential", "creds"}},
		{proseKey, []string{"token", "authorization"}},
		{credentialKey, []string{
			"password", "passwd", "passphrase", "passwordhash", "dbpass", "secret", "apikey", "accesskey", "accesskeyid", "accountkey",
			"secretkey", "privatekey", "clientkey", "tlskey", "encryptionkey", "keydata", "dockerconfigjson",
		}},
		{assignedKey, []string{"signature", "httpproxy", "httpsproxy", "noproxy", "allproxy"}},
	}
)

func kindOfKey(name string) keyKind {
	const longest = 24
	var buffer [longest]byte
	letters := buffer[:0]
	for _, c := range []byte(name[max(0, len(name)-longest):]) {
		if isAlphanumeric(c) {
			letters = append(letters, c|' ')
		}
	}
	if kind, found := wholeKeys[string(letters)]; found {
		return kind
	}
	for _, group := range keyEndings {
		for _, ending := range group.endings {
			if n := len(letters) - len(ending); n >= 0 && letters[len(letters)-1] == ending[len(ending)-1] && string(letters[n:]) == ending {
				return group.kind
			}
		}
	}
	return ordinaryKey
}

// maskNamedValues hides the value in key=value, key: value, "key": "value" and --key value.
func maskNamedValues(text string) string {
	m := masker{text: text}
	for i := 0; i < len(text); {
		start := i
		for i < len(text) && isNameByte(text[i]) {
			i++
		}
		if i == start {
			i++
		} else if kind := kindOfKey(text[start:i]); kind != ordinaryKey {
			from, to := credentialAfter(text, start, i, kind)
			m.hide(from, to)
			i = max(i, to)
		}
	}
	return m.result()
}

// lookahead bounds what is read to judge a value, which keeps masking linear.
const lookahead = 160

var (
	// keySeparator's groups are the sign and the value's opening quote.
	keySeparator = regexp.MustCompile(`^(?:(?:\\*["'])?[ \t]*(=>|:=|=|:)|\\*",|[ \t])[ \t]*(?:\[\]string\{|\[|[|>]-?\r?\n *)?(\\*["'])?`)
	authScheme   = regexp.MustCompile(`^(?i:basic|bearer|token|negotiate|ntlm|apikey) +`)
	nextFlag     = regexp.MustCompile(`^--?[a-z][a-z0-9-]*(?:$|[\s=",;:]|\.\s)`)
	schemeToken  = regexp.MustCompile(`^ [\w.~+/=-]{8,}`)
)

// credentialAfter returns the credential that follows the key text[start:end], or an empty range.
func credentialAfter(text string, start, end int, kind keyKind) (from, to int) {
	if kind == schemeKey {
		token := strings.TrimPrefix(schemeToken.FindString(text[end:]), " ")
		login, _ := base64.StdEncoding.DecodeString(token)
		if strings.EqualFold(text[start:end], "bearer") && len(token) >= 16 && !proseWord.MatchString(token) || basicLogin.Match(login) {
			return end + 1, end + 1 + len(token)
		}
		return 0, 0
	}
	separator := keySeparator.FindStringSubmatch(ahead(text, end))
	if separator == nil {
		return 0, 0
	}
	sign, quote, previous := separator[1], separator[2], text[max(0, start-1):start]
	assigned := separator[0] == "=" || sign == "=" && quote != ""
	from = end + len(separator[0])
	switch {
	case sign == "" && (text[start] != '-' || nextFlag.MatchString(ahead(text, from))), // not a flag with a value
		kind == assignedKey && sign != "=",
		sign == ":" && quote == "" && previous == "/",                         // secret/builder-token: not found
		sign == ":" && previous == "/" && strings.HasPrefix(text[from:], " "), // "/certs/tls.key:" for a flag
		separator[0] == ":" && previous == ":":                                // system:serviceaccount:token:default
		return 0, 0
	case sign == "" && kind == proseKey:
		kind = credentialKey
	case quote == "" && strings.Contains(separator[0], `"`): // "cookie-secret": watch ended
		kind = objectKey
	}
	if scheme := authScheme.FindString(ahead(text, from)); scheme != "" && strings.HasSuffix(strings.ToLower(text[start:end]), "authorization") {
		from, kind = from+len(scheme), credentialKey
	}
	value := ahead(text, from)
	length := valueLength(value, quote, previous)
	if isHarmless(value[:length], kind) || !assigned && quote == "" && isProse(value[:length], value[length:], kind) {
		return 0, 0
	}
	return from, from + valueLength(text[from:], quote, previous)
}

func ahead(text string, from int) string { return text[from:min(len(text), from+lookahead)] }

// valueLength measures a value that may hold punctuation. previous is the character before its key.
func valueLength(text, quote, previous string) int {
	if quote != "" {
		return quotedLength(text, quote)
	}
	for i := range len(text) {
		switch c := text[i]; {
		case c <= ' ', c == '"', c == '&' && (previous == "?" || previous == "&"),
			c == '\\' && i+1 < len(text) && strings.IndexByte(`n\"`, text[i+1]) >= 0,
			strings.IndexByte("&,;", c) >= 0 && startsWithKey(text[i+1:]):
			return lengthWithoutPunctuation(text[:i])
		}
	}
	return lengthWithoutPunctuation(text)
}

func lengthWithoutPunctuation(value string) int { return len(strings.TrimRight(value, ".,;:)]}'`")) }

func startsWithKey(text string) bool {
	for i := range len(text) {
		if !isNameByte(text[i]) {
			return i > 0 && (text[i] == '=' || text[i] == ':' && i+1 < len(text) && text[i+1] > ' ')
		}
	}
	return false
}

// quotedLength finds the closing quote, which is escaped as the opening one was, or else the end of the line.
func quotedLength(text, quote string) int {
	escapes, backslashes := len(quote)-1, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n':
			return i
		case c == quote[escapes] && backslashes%(2*escapes+2) == escapes:
			return i - escapes
		case c == '\\':
			backslashes++
		default:
			backslashes = 0
		}
	}
	return len(text)
}

var (
	basicLogin = regexp.MustCompile(`^[\w.@+-]+:[ -~]+$`)
	notAValue  = regexp.MustCompile(`^(?:true$|false$|null$|nil$|<(?:nil|(?i:redacted))>$|\$[({]|map\[|\{|&?[\w.]+\{|/(?:etc|var|run|tmp|home|root|opt|usr|mnt|proc|secrets?)/)`)
	objectName = regexp.MustCompile(`^[a-z][a-z0-9]?[a-z]+[-/][a-z0-9./-]+$`)
	proseWord  = regexp.MustCompile(`^[A-Za-z][a-z]{0,15}(?:[-'./][a-z]{1,16})*$`)
	// errorStart is an error's code, the package that it comes from, or a URL.
	errorStart = regexp.MustCompile(`^(?:(?:\(?\d{1,3}|[A-Z]{2,4})[.,;:)]{0,2}(?:$|[\s"])|(?:x509|oauth2|http2|[A-Z]{3,}\d{3,}|(?:[A-Z][a-z]+){2,}|[a-z]+(?:_[a-z]+)+): |https?://)`)
	// errorWords follow "password:" in an error, or "--password" in advice.
	errorWords = strings.Fields(`a absent an and argument bad can can't cannot context could dial does empty error expired failed failure
		field flag forbidden get has illegal in incorrect instead invalid is key malformed may mismatch missing must no none not of ok open option or
		permission post read required requires rpc secret secrets should the timeout to token too unable unauthorized unavailable unexpected
		unknown unset valid value was when with wrong`)
)

// isHarmless reports a value that is no credential, however it is written.
func isHarmless(value string, kind keyKind) bool {
	return value == "" || notAValue.MatchString(value) || kind == objectKey && objectName.MatchString(value)
}

// isProse reports whether a word after a key is the sentence going on, as in "token: expired".
func isProse(word, rest string, kind keyKind) bool {
	if slices.Contains(errorWords, strings.ToLower(word)) || errorStart.MatchString(word+rest[:min(2, len(rest))]) {
		return true
	}
	if !proseWord.MatchString(word) {
		return false
	}
	goesOn := strings.HasPrefix(rest, " ") || strings.HasPrefix(rest, ": ")
	return strings.HasSuffix(word, "ed") || kind != credentialKey && goesOn
}
