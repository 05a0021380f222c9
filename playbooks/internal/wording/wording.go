// Package wording reads what OpenShift says only in prose. Every message that a playbook relies on is matched here,
// by short fragments, since wording drifts between releases.
package wording

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
)

// A Phrase recognises one thing that a message can say. It ignores letter case.
// Its pattern is compiled at first use, since most runs need few of them.
type Phrase struct{ pattern func() *regexp.Regexp }

// NewPhrase returns the phrase that any of some regular expressions matches.
func NewPhrase(alternatives ...string) Phrase {
	return Phrase{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + strings.Join(alternatives, "|")) })}
}

// In reports whether the text says it.
func (p Phrase) In(text string) bool { return p.pattern().MatchString(text) }

// First returns the first value that the phrase picks out of the text, or "".
func (p Phrase) First(text string) string {
	if values := p.All(text); len(values) > 0 {
		return values[0]
	}
	return ""
}

// All returns each distinct value that the phrase picks out of the text.
func (p Phrase) All(text string) []string {
	var values []string
	for _, groups := range p.groups(text) {
		if i := slices.IndexFunc(groups, func(g string) bool { return g != "" }); i >= 0 {
			values = append(values, groups[i])
		}
	}
	return lists.Distinct(values)
}

// Lines returns the lines of the text that say it.
func (p Phrase) Lines(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return !p.In(line) })
}

var escapedQuote = regexp.MustCompile(`\\+"`)

// groups returns the groups of each match. Errors are often quoted inside others, so escaped quotes count as plain.
func (p Phrase) groups(text string) [][]string {
	if strings.Contains(text, `\"`) {
		text = escapedQuote.ReplaceAllString(text, `"`)
	}
	matches := p.pattern().FindAllStringSubmatch(text, -1)
	for i := range matches {
		matches[i] = matches[i][1:]
	}
	return matches
}

var namedAfterNode = regexp.MustCompile(`(etcd|apiserver|controller-manager|scheduler|guard|installer-\d+|retry-\d+|pruner-\d+)-$`)

// Mentions reports whether the text names a node, or a pod that is named after it.
// "master-1" is not mentioned by "master-10", or by "old-master-1".
func Mentions(text, node string) bool {
	for at := 0; node != ""; {
		i := strings.Index(text[at:], node)
		if i < 0 {
			return false
		}
		before, after := text[:at+i], text[at+i+len(node):]
		starts := before == "" || !nameByte(before[len(before)-1]) && before[len(before)-1] != '.' || namedAfterNode.MatchString(before[max(0, len(before)-24):])
		ends := after == "" || !nameByte(after[0]) && (after[0] != '.' || len(after) == 1 || !nameByte(after[1]))
		if starts && ends {
			return true
		}
		at += i + 1
	}
	return false
}

func nameByte(b byte) bool { return b == '-' || 'a' <= b && b <= 'z' || '0' <= b && b <= '9' }

var phrase = NewPhrase
