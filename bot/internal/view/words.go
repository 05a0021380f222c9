// Package view words what people read in Slack. Its functions are pure: records and a time go in, messages come out.
//
// Every message leads with the cause, then what it holds up, then what to do.
// Whatever is shortened says so, and a list of any length is a Document.
package view

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// How many characters of a cluster's text each place shows.
const (
	maxName     = 100
	maxRecap    = 160 // of what a thread tells in full
	maxSentence = 320
	maxQuote    = 1200
)

func name(text string) string     { return shorten(text, maxName) }
func recap(text string) string    { return shorten(text, maxRecap) }
func sentence(text string) string { return shorten(text, maxSentence) }

// shorten is triage.Clip between words. A word is cut only if it takes up half of what is kept on its side.
func shorten(text string, limit int) string {
	const gap = " … "
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	runes, keep := []rune(text), limit-utf8.RuneCountInString(gap)
	headEnd, tailStart := keep/2, len(runes)-(keep-keep/2)
	for i := headEnd; i > keep/4; i-- {
		if unicode.IsSpace(runes[i]) {
			headEnd = i
			break
		}
	}
	if i := slices.IndexFunc(runes[tailStart-1:tailStart+keep/4+1], unicode.IsSpace); i >= 0 {
		tailStart += i
	}
	return string(runes[:headEnd]) + gap + string(runes[tailStart:])
}

// ageStep is how often an age in a live message moves. Each move is an edit, and Slack allows 50 a minute in all.
const ageStep = 5 * time.Minute

// ShownAge is an age as a live message gives it.
func ShownAge(since, now time.Time) time.Duration { return now.Sub(since).Truncate(ageStep) }

// anAge matches what triage.Age writes.
var anAge = regexp.MustCompile(`\b\d+[dhms]( \d+[hm])?\b`)

// OnlyAged reports whether two messages are the same but for the ages in their text.
func OnlyAged(a, b chat.Message) bool {
	ageless := func(m chat.Message) string { return anAge.ReplaceAllString(m.String(), "") }
	return reflect.DeepEqual(a, b) || reflect.DeepEqual(a.AllButtons(), b.AllButtons()) && ageless(a) == ageless(b)
}

// runningAge gives an age after a lead-in, or nothing before its first step.
func runningAge(lead string, d time.Duration) string {
	if d < ageStep {
		return ""
	}
	return lead + triage.Age(d.Truncate(ageStep))
}

// some is describe.Names for names of any length.
func some(names []string, most int) string {
	short := make([]string, len(names))
	for i, n := range names {
		short[i] = name(n)
	}
	return describe.Names(short, most)
}

// firstLines keeps the first few lines of a list, and counts the rest.
func firstLines(lines []chat.Line, most int) []chat.Line {
	if len(lines) <= most {
		return lines
	}
	return append(slices.Clip(lines[:most]), chat.Line{chat.Textf("and %d more", len(lines)-most)})
}

// mentions names people or groups after a lead-in, or is empty if there are none.
func mentions(lead string, ids ...string) chat.Line {
	var line chat.Line
	for _, id := range ids {
		if id != "" {
			line = append(line, chat.Text(lead), chat.Mention(id))
			lead = ", "
		}
	}
	return line
}

// threadLink ends a line with a link, once the thread is in Slack.
func threadLink(url string) chat.Line {
	if url == "" {
		return nil
	}
	return chat.Line{chat.Text(" "), chat.Link("(thread)", url)}
}

// freshness says how old an answer's data is, in a way that stays true when it is read later.
func freshness(lead string, at, now time.Time) chat.Line {
	age := "moments"
	if now.Sub(at) >= 10*time.Second {
		age = triage.Age(now.Sub(at))
	}
	return chat.Line{chat.Text(lead), chat.Time(at), chat.Text(", " + age + " before this message")}
}

// aside is a small line with a label, or nothing if there is no text.
func aside(label, text string) chat.Block {
	if text == "" {
		return chat.Context()
	}
	return chat.Context(chat.Text(label + sentence(text)))
}

// moving says what a cluster is doing: "upgrading a → b", or "installing b".
func moving(from, to string) string {
	if from == "" {
		return "installing " + name(to)
	}
	return "upgrading " + move(from, to)
}

// move names an upgrade's two ends.
func move(from, to string) string {
	return cmp.Or(name(from), "install") + " → " + name(to)
}

// verdicts are in order of how badly they need a person.
var verdicts = []triage.Verdict{triage.Stuck, triage.Degraded, triage.Unknown, triage.Held, triage.Progressing, triage.Healthy}

var verdictLooks = map[triage.Verdict]struct{ icon, word string }{
	triage.Stuck:       {"🔴", "stuck"},
	triage.Degraded:    {"🟠", "degraded"},
	triage.Unknown:     {"⚫", "unreadable"},
	triage.Held:        {"⏸️", "held"},
	triage.Progressing: {"🔵", "updating"},
	triage.Healthy:     {"🟢", "healthy"},
}

var severityIcons = map[triage.Severity]string{triage.Blocker: "🔴", triage.Warning: "🟡", triage.Note: "ℹ️"}

func work(version, target string, findings ...triage.Finding) string {
	return describe.Work(version, name(target), findings...)
}
