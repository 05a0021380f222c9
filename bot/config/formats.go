package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/upgradebot/upgradebot/bot/internal/rbac"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

const channelAdvice = "give the channel's id, like C0123456789: it is at the foot of the channel's details in Slack"

// patterns are the formats that a regular expression can tell, here and in the schema.
var patterns = map[string]struct {
	*regexp.Regexp
	advice string
}{
	"channel":  {regexp.MustCompile(`^[CGD][A-Z0-9]+$`), channelAdvice},
	"channels": {regexp.MustCompile(`^([CGD][A-Z0-9]+|\*)$`), channelAdvice},
	"person":   {regexp.MustCompile(`^[UWS][A-Z0-9]+$`), `give a user's id, like U0123456789 ("Copy member ID" in the profile), or a user group's, like S0123456789; several go in [brackets]`},
	"command":  {regexp.MustCompile(`^/[a-z0-9_-]{1,31}$`), "write a slash and one lower-case word, like /upgrade"},
	"release":  {regexp.MustCompile(`^\d+\.\d+\.\d+[\w.+-]*$`), "write a whole version, like 4.19.12"},
	"name":     {regexp.MustCompile(`^[^\s,=*?!\[\]]{1,253}$`), "a name has up to 253 characters, and no spaces or any of , = * ? ! [ ]"},
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	receiverName = regexp.MustCompile(`^[^/\p{Cc}]{1,63}$`)
)

// enumOf lists the values of a format that has only a few.
func enumOf(kind string) []string {
	switch kind {
	case "severity":
		return []string{string(triage.Blocker), string(triage.Warning), string(triage.Note)}
	case "risk":
		return []string{string(triage.Routine), string(triage.Disruptive), string(triage.Dangerous)}
	case "fix":
		var ids []string
		for _, fix := range rbac.Fixes(playbooks.All()) {
			ids = append(ids, fix.ID)
		}
		return ids
	default:
		return nil
	}
}

// checkFormat never quotes a URL or a variable, where a secret may have been pasted.
func checkFormat(kind, text string) error {
	if pattern, ok := patterns[kind]; ok && !pattern.MatchString(text) {
		return fmt.Errorf("%q will not do; %s", text, pattern.advice)
	}
	if values := enumOf(kind); values != nil && !slices.Contains(values, text) {
		return fmt.Errorf("unknown %s %q; %s", kind, text, choices(text, values))
	}
	switch kind {
	case "url":
		return checkURL(text, "https", "http")
	case "proxy":
		return checkURL(text, "http", "https", "socks5")
	case "variable":
		if !variableName.MatchString(text) {
			return errors.New("give the name of an environment variable, not its value")
		}
	case "receiver":
		if !receiverName.MatchString(text) {
			return errors.New("a receiver's name has up to 63 characters, and no slash; it is shown in the log, so it must not be the URL")
		}
	case "address":
		_, port, splitErr := net.SplitHostPort(text)
		if _, err := strconv.ParseUint(port, 10, 16); splitErr != nil || err != nil {
			return fmt.Errorf(`%q is not an address; write one like ":8080" or 127.0.0.1:8080`, text)
		}
	case "labelSelector":
		if _, err := labels.Parse(text); err != nil {
			return fmt.Errorf("%q is not a label selector: %w", text, err)
		}
	}
	return nil
}

func checkURL(text string, schemes ...string) error {
	if parsed, err := url.Parse(text); err != nil || parsed.Host == "" || !slices.Contains(schemes, parsed.Scheme) {
		return fmt.Errorf("expected a URL that starts with %s://", strings.Join(schemes, ":// or "))
	}
	return nil
}
