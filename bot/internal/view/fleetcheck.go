package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/internal/rollup"
	"github.com/upgradebot/upgradebot/triage"
)

// FleetCheck says which clusters can take an update. In a channel, its thread has the file for a change board.
func FleetCheck(checked rollup.Fleet, now time.Time) *Document {
	d := &Document{title: sentence(checked.Title()), footer: freshness("The oldest check is from ", checked.ReadAt(), now)}
	d.addFleetCheck("", checked)
	return d
}

// FleetCheckProgress is said while a fleet's check runs.
func FleetCheckProgress(done, total int) chat.Message {
	return chat.Say(fmt.Sprintf("Checking %s: %d done so far.", triage.Count(total, "cluster"), done))
}

func (d *Document) addFleetCheck(lead string, checked rollup.Fleet) {
	d.add(chat.Para(chat.Bold(lead+checked.Headline()), chat.Text(strings.TrimSuffix("\n"+checked.Caveat(), "\n"))))
	for _, section := range checked.Sections(false) {
		d.addSection(section)
	}
	d.attachment = func() *chat.File {
		release := name(unfitForFileName.ReplaceAllString(checked.Target, "-"))
		return &chat.File{
			Name:  strings.TrimSuffix("check-"+release, "-") + checked.ReadAt().UTC().Format("-20060102-1504") + ".md",
			Title: sentence(checked.Title()), Content: []byte(checked.Markdown()),
		}
	}
}

func (d *Document) addSection(section rollup.Section) {
	lines := make([]chat.Line, len(section.Items))
	for i, item := range section.Items {
		lines[i] = chat.Line{chat.Text(triage.Clip(item.Text, maxQuote))}
		if item.Names != "" {
			lines[i] = chat.Line{chat.Bold(triage.Clip(item.Names, maxQuote)), chat.Text("\n"), lines[i][0]}
		}
	}
	d.list(strings.TrimSpace(resultIcons[section.Result]+" "+recap(section.Heading)), lines)
}

// HasAttachment reports whether a file goes with the document when it is put in a channel.
func (d *Document) HasAttachment() bool { return d.attachment != nil }
