package triage

import (
	"regexp"
	"strings"
)

var (
	// An @ also comes before an image's digest, a Go module's version and the instance of a systemd unit.
	notAHost = regexp.MustCompile(`^(?:[^\w\[]|sha\d+:|v\d+\.\d|[\w.-]*\.(?:service|socket|timer)\b)`)
	// serverAddress leaves no doubt that a login comes before it.
	serverAddress = regexp.MustCompile(`^(?:(?:tcp[46]?|unix)\(|(?:[\w.-]+|\[[\da-fA-F:]+\]):\d)`)
	hostAndPort   = regexp.MustCompile(`^(?:\[.*|[^:@]*(?::\d{0,5})?)$`)
	// emailLabel is what comes before the colon in "User:bob@example.com".
	emailLabel = regexp.MustCompile(`^(?:[A-Z][a-z]\w*|user|\w*name|e?mail|mailto|group|serviceAccount|serviceaccount|system)$`)
)

// maskUserInfo hides the login in scheme://user:password@host and in user:password@host.
func maskUserInfo(text string) string {
	m := masker{text: text}
	for next := 0; ; {
		at := strings.IndexByte(text[next:], '@')
		if at < 0 {
			return m.result()
		}
		const bounds = " \t\r\n\"`"
		start := next + strings.LastIndexAny(text[next:next+at], bounds) + 1
		next = start + lengthUntil(text[start:], bounds)
		for i, part := range strings.Split(text[start:next], "://") {
			if end := loginEnd(part); end > 0 && i > 0 && urlHasLogin(part) {
				m.hide(start, start+end)
			} else if end > 0 && i > 0 {
				authority, _, _ := strings.Cut(part, "/")
				m.hide(start, start+loginEnd(authority))
			} else if end > 0 {
				m.hide(start+bareLoginStart(part, end), start+end)
			}
			start += len(part) + len("://")
		}
	}
}

// loginEnd finds the last @ that a host follows, since a password may hold one too. It is 0 if there is none.
func loginEnd(text string) int {
	for end := len(text); ; {
		at := strings.LastIndexByte(text[:end], '@')
		if at < 0 || !notAHost.MatchString(text[at+1:end]) {
			return max(at, 0)
		}
		end = at
	}
}

// urlHasLogin tells bob:pass/word@proxy from host:443/users/bob@example.com.
func urlHasLogin(afterScheme string) bool {
	authority := afterScheme[:lengthUntil(afterScheme, "/?")]
	return !hostAndPort.MatchString(authority) && strings.Contains(authority[:lengthUntil(authority, "@")], ":")
}

// bareLoginStart finds the user of a login with no scheme, which ends at text[end]. It is end if there is none.
func bareLoginStart(text string, end int) int {
	colon := strings.IndexByte(text[:end], ':')
	if colon < 0 || colon == end-1 {
		return end
	}
	start := nameStart(text, colon)
	user, host := text[start:colon], text[end+1:]
	if host == "" || !serverAddress.MatchString(host) && (user == "" || emailLabel.MatchString(user) && !strings.HasSuffix(user, "Proxy")) {
		return end
	}
	return start
}

func lengthUntil(text, stops string) int {
	if i := strings.IndexAny(text, stops); i >= 0 {
		return i
	}
	return len(text)
}
