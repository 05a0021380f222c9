// Package sentence helps to word a finding.
package sentence

import (
	"fmt"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// MostNamed keeps a sentence readable on a phone. A finding's lists hold the rest.
const MostNamed = 3

// List returns "a", "a and b", or "a, b, c and 4 more".
func List(names []string) string {
	switch n := len(names); {
	case n > MostNamed+1:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:MostNamed], ", "), n-MostNamed)
	case n > 1:
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	}
	return strings.Join(names, "")
}

// Naming returns "Node a", "Nodes a and b", or "Nodes a, b, c and 4 more (7 in all)".
func Naming(noun string, refs []triage.Ref) string {
	named := Plural(len(refs), noun, noun+"s") + " " + List(lists.Map(refs, triage.Ref.Path))
	if len(refs) > MostNamed+1 {
		named += fmt.Sprintf(" (%d in all)", len(refs))
	}
	return named
}

func Plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// Lasting returns " for 3h 12m", or "" where the start is unknown.
func Lasting(c *triage.Cluster, since time.Time) string {
	if since.IsZero() || since.After(c.Now()) {
		return ""
	}
	return " for " + c.Age(since)
}

// Quote returns the first line of what a cluster said, short enough for a summary.
func Quote(message string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return triage.Clip(triage.Mask(line), 240)
}

// Capital returns words with their first letter in upper case.
func Capital(words string) string {
	return strings.ToUpper(words[:min(1, len(words))]) + words[min(1, len(words)):]
}
