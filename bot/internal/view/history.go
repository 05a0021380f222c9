package view

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
)

// Past is what happened to one cluster since a time, oldest first.
type Past struct {
	Cluster  store.Cluster
	Since    time.Time
	Events   []store.Event
	Upgrades []store.Upgrade
	// Cut is set if the period held more events than were read.
	Cut bool
	// Links holds threads' addresses by key.
	Links map[string]string
	// Names holds people's display names by Slack id, for a report.
	Names map[string]string
}

// People returns the Slack id of everybody whom a report names, with the name on record or "".
func (p Past) People(audit []store.AuditRecord) map[string]string {
	people := map[string]string{}
	for _, up := range p.Upgrades {
		for _, h := range up.Holdups {
			for _, id := range h.FixedBy {
				people[id] = ""
			}
		}
	}
	for _, e := range p.Events {
		people[e.User] = cmp.Or(e.UserName, people[e.User])
	}
	for _, r := range audit {
		people[r.User] = cmp.Or(r.UserName, people[r.User])
	}
	delete(people, "")
	return people
}

// History lists a cluster's upgrades and events, newest first.
func History(p Past, now time.Time) *Document {
	d := &Document{title: "History of " + name(p.Cluster.Name)}
	d.footer = slices.Concat(chat.Line{chat.Text("Since "), chat.Time(p.Since)}, freshness(" · last poll ", p.Cluster.PolledAt, now))
	var upgrades, events []chat.Line
	for _, up := range slices.Backward(p.Upgrades) {
		upgrades = append(upgrades, slices.Concat(chat.Line{chat.Time(up.StartedAt), chat.Text(" " + upgradeInBrief(up))}, threadLink(p.Links[up.Thread])))
	}
	for _, e := range slices.Backward(p.Events) {
		if e.Kind != store.EventNote {
			e.Summary = recap(e.Summary)
		}
		events = append(events, slices.Concat(chat.Line{chat.Time(e.At), chat.Text(" ")}, eventLine(e), threadLink(p.Links[e.Thread])))
	}
	d.list("Upgrades", upgrades)
	d.list("Events, newest first", events)
	if len(d.rows) == 0 {
		d.say("Nothing has happened in this period.")
	}
	if p.Cut {
		d.say(cutNote(len(p.Events)))
	}
	return d
}

func cutNote(shown int) string { return fmt.Sprintf("Only the latest %d events are shown.", shown) }

func upgradeInBrief(up store.Upgrade) string {
	if up.EndedAt.IsZero() {
		return fmt.Sprintf("%s, %d%% done", moving(up.From, up.To), up.Percent)
	}
	return outcome(up)
}
