package nodehealth

import (
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/triage"
)

// LastInJournal returns the last message of a unit on a node that the test accepts, if it is no older than since.
// Only a must-gather has journals.
func LastInJournal(c *triage.Cluster, node, unit string, since time.Time, wanted func(message string) bool) (triage.Evidence, bool) {
	for _, line := range slices.Backward(c.Journal(node, unit)) {
		at, message, ok := journalEntry(line, c.Now())
		if ok && !at.Before(since) && wanted(message) {
			return triage.Evidence{
				Object: triage.Nodes.Ref("", node), Field: "journal of " + unit, Value: message, Since: at, Log: true,
				Command: triage.Command("oc", "adm", "node-logs", node, "-u", unit, "--tail", "200"),
			}, true
		}
	}
	return triage.Evidence{}, false
}

// journalEntry reads "Sep 14 14:44:10.732536 host program[1988]: message", which is in UTC and has no year.
func journalEntry(line string, now time.Time) (at time.Time, message string, ok bool) {
	head, message, found := strings.Cut(line, ": ")
	words := strings.Fields(head)
	if !found || len(words) < 3 {
		return at, "", false
	}
	at, err := time.Parse(time.Stamp, strings.Join(words[:3], " "))
	// The gathering goes on for a while after the time of the diagnosis.
	latest := now.AddDate(0, 0, 1)
	if at = at.AddDate(latest.Year(), 0, 0); at.After(latest) {
		at = at.AddDate(-1, 0, 0)
	}
	return at, message, err == nil
}

// JournalSays words a journal's line. It is empty where logs are hidden and the error is of no known kind.
func JournalSays(c *triage.Cluster, line triage.Evidence) string {
	switch e := errtext.ReadLog(c, line.Value); {
	case e.Clause != "":
		return e.After("The "+line.Field+" on "+line.Object.Name+" says") + "."
	case e.Kind != nil:
		return "The " + line.Field + " on " + line.Object.Name + " shows that it " + e.Problem() + "."
	}
	return ""
}
