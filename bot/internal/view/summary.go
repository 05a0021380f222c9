package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// mostListed keeps a summary inside one message.
const mostListed = 20

// shown leaves out what is still in its grace period, unless the summary has nothing else to stay open for.
func shown(listed []store.Listed) []store.Listed {
	if told := slices.DeleteFunc(slices.Clone(listed), func(l store.Listed) bool { return l.Told == "" }); len(told) > 0 {
		return told
	}
	return listed
}

// countListed gives "3 more blockers and 1 more warning".
func countListed(listed []store.Listed) string {
	counts := map[triage.Severity]int{}
	for _, l := range shown(listed) {
		counts[l.ShownAs()]++
	}
	var parts []string
	for _, severity := range []triage.Severity{triage.Blocker, triage.Warning} {
		if n := counts[severity]; n > 0 {
			parts = append(parts, triage.Count(n, "more "+string(severity)))
		}
	}
	return strings.Join(parts, " and ")
}

// ListedInBrief stands for a summary's causes wherever an incident has one sentence. They are given worst first.
func ListedInBrief(listed []store.Listed) string {
	if len(listed) == 0 {
		return "Each cause in the summary is gone, or has a thread of its own."
	}
	return fmt.Sprintf("The summary lists %s. The first: %s", countListed(listed), recap(listed[0].Summary))
}

func listedBlocks(listed []store.Listed) []chat.Block {
	var lines []chat.Line
	for _, l := range shown(listed) {
		lines = append(lines, chat.Line{chat.Text(severityIcons[l.ShownAs()] + " " + recap(l.Summary))})
	}
	return []chat.Block{
		chat.List(firstLines(lines, mostListed)...),
		chat.Context(chat.Text("This cluster has too many causes for a thread each. The why command gives all of them, with evidence and fixes.")),
	}
}
