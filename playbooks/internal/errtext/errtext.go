// Package errtext is the one reader of errors, for conditions, events, daemon reasons and log lines.
//
// The wordings that it knows come from Go, Kubernetes, the kernel and the clouds, so they carry across operators.
package errtext

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
)

// An Error is what a message says went wrong.
type Error struct {
	// Kind is nil if the message has no wording that is known.
	Kind *Kind
	// Clause is the decisive part of the message, and Context its line, cut around it.
	Clause, Context string
	// Host is the server that was called, with any port that the message gives.
	Host string
	// Name is what the kind's pattern picked out, such as the name of a webhook.
	Name string
	// Objects are those that the error's line names. One may lack its namespace.
	Objects []triage.Ref

	// rest is what follows the matched words on their line.
	rest     string
	rejected triage.Ref
}

const (
	// longestText bounds the work on a flood. Errors are at the start or the end of one.
	longestText    = 32 << 10
	longestClause  = 200
	longestContext = 320
)

var (
	escapes = strings.NewReplacer(`\\\"`, `"`, `\"`, `"`, `\n`, "\n", `\t`, " ", "\t", " ", "\r", "")
	// noise is what a logger adds to a line, and what differs between two tries of one call.
	noise = lazily(`(?m)^(?:\d{4}-\S+Z )?(?:[IWEF]\d{4} [\d:.]+ +\d+ \S+\] |time="[^"]*" level=\w+ |\d{4}[-/]\d\d[-/]\d\d[ T][\d:.,]+Z? +)?|` +
		`[\d.]+:\d+->|\[[\da-f:]+\]:\d+->|(?i:,? ?request ?id: ?[\w-]+)`)
)

func tidy(text string) string {
	return noise().ReplaceAllString(escapes.Replace(triage.Clip(triage.Mask(text), longestText)), "")
}

// Read returns the most specific error in a message.
func Read(message string) Error {
	text := strings.TrimSpace(tidy(message))
	lower := lowerASCII(text)
	for _, kind := range Kinds {
		at := kind.find(lower)
		if at == nil {
			continue
		}
		start, end := strings.LastIndexByte(text[:at[0]], '\n')+1, at[1]+len(firstLine(text[at[1]:]))
		line, from, to := text[start:end], at[0]-start, at[1]-start
		e := Error{Kind: kind, Clause: clause(line, from, to, kind.Class == Local), Context: around(line, from, to), Host: hostIn(line, to), Objects: objectsIn(line), rest: line[to:]}
		if len(at) > 2 && at[2] >= 0 {
			e.Name = text[at[2]:at[3]]
		}
		if kind.Class == Rejected {
			e.rejected = rejectedIn(line)
		}
		if kind.only == nil || kind.only(e) {
			return e
		}
	}
	line := strings.TrimRight(firstLine(text), " .:")
	return Error{Clause: innermost(line), Context: triage.Clip(line, longestContext), Objects: objectsIn(line)}
}

// shortClause is the length below which a clause needs the words before it.
const shortClause = 40

// innermost returns the end of a line, since Go wraps an error at its start.
func innermost(line string) string {
	head := line[:max(0, len(line)-shortClause)]
	for _, separator := range []string{": ", `err="`} {
		if i := strings.LastIndex(head, separator); i >= 0 {
			head, line = head[i+len(separator):], line[i+len(separator):]
		}
	}
	return balanced(around(line, len(line), len(line)))
}

// StatesCause reports an error that names its own cause, and is not just the effect of a fault elsewhere in the cluster.
func (e Error) StatesCause() bool {
	if e.Class() == Unreachable {
		return e.Outside() && !e.OnRoute() && !e.OnClusterDNS()
	}
	return e.Class() != Unknown && e.Class() != Unschedulable
}

// After returns some words with the error's clause behind them.
func (e Error) After(words string) string { return strings.TrimSuffix(words+": "+e.Clause, ": ") }

// Beneath returns the error that this one wraps, such as why a webhook could not be called.
func (e Error) Beneath() Error {
	_, wrapped, _ := strings.Cut(e.rest, ": ")
	return Read(wrapped)
}

// Is reports whether the error is of one of the kinds.
func (e Error) Is(kinds ...*Kind) bool { return slices.Contains(kinds, e.Kind) }

// KindID returns the id of the error's kind, for a key.
func (e Error) KindID() string { return cmp.Or(e.Kind, &Kind{ID: "other"}).ID }

// Class returns the class of the error's kind.
func (e Error) Class() Class {
	if e.Kind == nil {
		return Unknown
	}
	return e.Kind.Class
}

// MoreSpecific reports whether the error says more than another.
func (e Error) MoreSpecific(other Error) bool {
	return e.Kind != nil && (other.Kind == nil || slices.Index(Kinds, e.Kind) < slices.Index(Kinds, other.Kind))
}

// Problem completes a sentence that starts with whoever met the error: "cannot resolve sso.example.com".
func (e Error) Problem() string { return e.fill(e.Kind.Problem) }

// Advice says what to do about an error whose kind is known.
func (e Error) Advice() string {
	if e.OnPodNetwork() {
		return e.fill("If HOST is a Service, pod or node of the cluster, check the network plugin's pods, and the overlay between the nodes: firewalls, MTU and checksum offload.")
	}
	return e.fill(e.Kind.Advice)
}

func (e Error) fill(template string) string {
	return strings.NewReplacer("HOST", cmp.Or(e.Host, "the server that it calls"), "NAME", cmp.Or(e.Name, "that the error names")).Replace(template)
}

// clause runs from the start of the wrapped error that holds the match to the end of its sentence.
// An error about a file is no use without the path before it.
func clause(line string, from, to int, withPath bool) string {
	start := wrappedAt(line[:from])
	if withPath && start == from && strings.Contains(line[wrappedAt(line[:max(0, start-2)]):start], " /") {
		start = wrappedAt(line[:start-2])
	}
	if from-start > longestClause*3/4 {
		start = from
	}
	rest := line[to:]
	for _, separator := range []string{". ", "; ", ", retrying"} {
		rest, _, _ = strings.Cut(rest, separator)
	}
	if room := max(longestClause-(to-start), 0); len(rest) > room {
		if comma := strings.LastIndex(rest[:room], ", "); comma >= 0 {
			rest = rest[:comma]
		} else {
			rest = rest[:strings.LastIndexByte(rest[:room], ' ')+1] + "…"
		}
	}
	return balanced(triage.Clip(line[start:to], 2*longestClause) + rest)
}

// wrappedAt returns where the last wrapped error in a text starts.
func wrappedAt(text string) (start int) {
	// The scheduler's reasons are one list, and its taints have colons in them.
	if _, reasons, ok := strings.Cut(text, " nodes are available: "); ok {
		return len(text) - len(reasons)
	}
	for _, separator := range []string{": ", "; ", ". ", `err="`, `msg="`, "desc = ", ", ["} {
		if i := strings.LastIndex(text, separator); i >= 0 {
			start = max(start, i+len(separator))
		}
	}
	return start
}

// balanced drops the brackets and quotes that belong to the text around a clause.
func balanced(clause string) string {
	clause = strings.Trim(clause, " .,:")
	for _, pair := range []string{"()", "[]", "{}"} {
		for strings.Count(clause, pair[1:]) > strings.Count(clause, pair[:1]) {
			clause = clause[:strings.LastIndex(clause, pair[1:])]
		}
		if strings.Count(clause, pair[:1]) > strings.Count(clause, pair[1:]) {
			clause = strings.TrimPrefix(clause, pair[:1])
		}
	}
	if strings.Count(clause, `"`)%2 == 1 {
		clause = strings.TrimSuffix(clause, `"`)
	}
	return strings.Trim(clause, " .,:")
}

// around shortens a line between words, and never through its match.
func around(line string, from, to int) string {
	end := min(len(line), to+longestContext/3)
	start := max(0, min(from, end-longestContext))
	before, after := line[start:from], line[to:end]
	if start > 0 {
		_, before, _ = strings.Cut(before, " ")
		before = "… " + before
	}
	if end < len(line) {
		after = after[:strings.LastIndexByte(after, ' ')+1] + "…"
	}
	return strings.TrimSpace(before + triage.Clip(line[from:to], longestContext) + after)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// lowerASCII keeps every byte at its place, so that a match's offsets hold for the original.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] = b + 'a' - 'A'
		}
	}
	return string(lower)
}

var (
	calledURL  = lazily(`https?://(?:\*\*\*@)?([\w.-]*\w(?::\d+)?|\[[\da-f:]+\](?::\d+)?)`)
	wantedName = lazily(`certificate is valid for .*?, not ([\w.-]*\w)`)
	dialled    = lazily(`(?:lookup|pinging \w+ registry|[Cc]ould not resolve host:?|dial (?:tcp|udp)[46]?|read (?:tcp|udp)) ([\w.-]*\w(?::\d+)?|\[[\da-f:]+\]:\d+)`)
)

// hostIn returns the server that a line's error is about. A URL has its name, where a dial has only its address.
func hostIn(line string, end int) string {
	if _, viaProxy, ok := strings.Cut(line, "proxyconnect "); ok {
		return lastGroup(dialled(), viaProxy)
	}
	return cmp.Or(lastGroup(calledURL(), line[:end]), firstGroup(dialled(), line), firstGroup(wantedName(), line))
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func lastGroup(pattern *regexp.Regexp, text string) string {
	if matches := pattern.FindAllStringSubmatch(text, -1); matches != nil {
		return matches[len(matches)-1][1]
	}
	return ""
}
