package view

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// Shift is what one person hands to the next, on some clusters.
type Shift struct {
	Clusters []store.Cluster
	// Incidents are those that are open, the most pressing first.
	Incidents []store.Incident
	// Notes run oldest first.
	Notes    []store.Event
	Plans    []store.PlannedPause
	Upgrades []store.Upgrade
	// OwnPauses holds, by cluster, the pools that the bot has paused.
	OwnPauses map[string][]string
	// Links holds threads' addresses by key.
	Links map[string]string
}

// Handover says what is open and who has it, and then all else that the next person must not forget. scope is what picked the clusters.
func Handover(s Shift, scope string, now time.Time) *Document {
	d := &Document{title: "Handover of " + cmp.Or(name(scope), triage.Count(len(s.Clusters), "cluster"))}
	if len(s.Clusters) == 0 {
		d.say(noClusters)
		return d
	}
	d.footer = oldestPoll(s.Clusters, now)

	var unannounced, paused, notes, plans, upgrades []chat.Line
	open := byCluster(s.Incidents)
	for _, c := range s.Clusters {
		inTrouble := c.Verdict == triage.Stuck || c.Verdict == triage.Degraded || c.Verdict == triage.Unknown
		if lead, found := leadIncident(&c, open[c.Name]); inTrouble && (!found || c.Verdict != triage.Unknown && lead.Severity != triage.Blocker) {
			icon, _ := verdictLook(c.Verdict)
			unannounced = append(unannounced, slices.Insert(clusterLine(&c, now), 0, chat.Text(icon+" ")))
		}
		for _, pool := range s.OwnPauses[c.Name] {
			paused = append(paused, aboutCluster(c.Name, chat.Text(name(pool)+" pool. It stays paused until somebody resumes it.")))
		}
	}
	for _, note := range slices.Backward(s.Notes) {
		notes = append(notes, aboutCluster(note.Cluster, append(chat.Line{chat.Time(note.At), chat.Text(" ")}, eventLine(note)...)...))
	}
	for _, plan := range s.Plans {
		plans = append(plans, append(aboutCluster(plan.Cluster, chat.Text(name(plan.Pool)+" pool, until "), chat.Time(plan.Until)), mentions(", by ", plan.By)...))
	}
	for _, up := range s.Upgrades {
		upgrades = append(upgrades, append(aboutCluster(up.Cluster, chat.Text(upgradeInBrief(up)+", since "), chat.Time(up.StartedAt)), threadLink(s.Links[up.Thread])...))
	}

	if len(s.Incidents)+len(unannounced) == 0 {
		d.say("Nothing is open.")
	}
	d.list("Open, worst first", openLines(s, now))
	d.list("In trouble, with no thread yet", unannounced)
	d.list("Paused by upgradebot", paused)
	d.list("Notes, newest first", notes)
	d.list("Planned pauses", plans)
	d.list("Upgrades under way", upgrades)
	if len(notes)+len(paused)+len(plans)+len(upgrades) == 0 {
		d.say("There are no notes, planned pauses or running upgrades.")
	}
	return d
}

// openLines gives the members of a group one line, as long as the same is true of them.
func openLines(s Shift, now time.Time) []chat.Line {
	state := func(inc store.Incident) chat.Line {
		line := holder(inc)
		if len(line) == 0 {
			line = chat.Line{chat.Text(" · nobody has it")}
		}
		if !inc.ClearSince.IsZero() {
			line = append(line, chat.Text(" · not seen at the last poll"))
		}
		return append(line, silence(inc, now)...)
	}
	var leads []store.Incident
	clusters := map[string][]string{}
	key := func(inc store.Incident) string { return cmp.Or(inc.Group, inc.ID) + plainLine(state(inc)) }
	for _, inc := range s.Incidents {
		k := key(inc)
		if clusters[k] = append(clusters[k], inc.Cluster); len(clusters[k]) == 1 {
			leads = append(leads, inc)
		}
	}
	lines := make([]chat.Line, len(leads))
	for i, inc := range leads {
		lines[i] = slices.Concat(
			chat.Line{chat.Text(incidentIcon(inc, now) + " "), chat.Bold(some(clusters[key(inc)], 5)), chat.Text(" for " + triage.Age(now.Sub(inc.Began())))},
			state(inc), chat.Line{chat.Text("\n" + openCause(inc))}, threadLink(s.Links[inc.Thread]))
	}
	return lines
}

func openCause(inc store.Incident) string {
	if inc.Kind == store.IncidentBlind {
		return "Cannot be read: " + sentence(inc.Summary)
	}
	return sentence(inc.Summary)
}

func aboutCluster(cluster string, spans ...chat.Span) chat.Line {
	return append(chat.Line{chat.Bold(name(cluster)), chat.Text(" ")}, spans...)
}

// Note is a note as a reply. It names its cluster, since a thread may stand for many.
func Note(note store.Event) chat.Message {
	line := aboutCluster(note.Cluster, eventLine(note)...)
	return chat.New(sentence(plainLine(line)), chat.Para(line...))
}

// Noted tells the author where a note went. link is its thread's, once that is in Slack.
func Noted(note store.Event, masked bool, link string) *Document {
	text := "📝 Noted for the handover, the history and the report."
	if masked {
		text += " What looked like a credential is hidden."
	}
	if note.Thread == "" {
		return Confirmation(note.Cluster, chat.Text(text+" There is no open thread to post it in."))
	}
	return Confirmation(note.Cluster, chat.Text(text+" It is also posted in "), chat.Link("the thread", link), chat.Text("."))
}
