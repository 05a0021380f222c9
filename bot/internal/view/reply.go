package view

import (
	"cmp"
	"slices"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// IncidentReply marks a change in an incident's thread. Mentions belong here, since an edit of the parent notifies nobody.
func IncidentReply(inc store.Incident, e store.Event, onCall []string) chat.Message {
	line := eventLine(e)
	switch {
	case e.Kind == store.EventClosed && inc.Replaced:
		line = chat.Line{chat.Text("⚪ Closed: this name now leads to another cluster, so the outcome is not known.")}
	case e.Kind == store.EventClosed, e.Kind == store.EventResolved && inc.Unwatched:
		line = chat.Line{chat.Text("⚪ Closed: the cluster is no longer watched.")}
	case e.Kind == store.EventResolved && inc.Kind == store.IncidentSummary:
		line = chat.Line{chat.Text("✅ " + ListedInBrief(nil))}
	case e.Kind == store.EventResolved:
		line = slices.Concat(chat.Line{chat.Text("✅ Resolved after " + triage.Age(e.At.Sub(inc.Began())))},
			mentions(", with a fix approved by ", inc.FixedBy...), chat.Line{chat.Text(".")})
	case e.Kind == store.EventReminder && (inc.AckedBy != "" || inc.Severity != triage.Blocker):
		line = chat.Line{chat.Bold("⏰ This is still there. "), chat.Text(sentence(inc.Summary))}
	case e.Kind == store.EventReminder:
		line = chat.Line{chat.Bold("⏰ Nobody has acknowledged this for " + triage.Age(e.At.Sub(inc.OpenedAt)) + ". "), chat.Text(sentence(inc.Summary))}
	}
	// A reply may show in the channel or a notification, away from its parent.
	line = slices.Insert(line, 0, chat.Bold(affected(inc)+" "))
	return chat.New(plainLine(line), chat.Para(line...), chat.Para(mentions("On call: ", onCall...)...))
}

// Spread is the summary of a blocker's spread. It names the new objects, since the blocker's own may only count them.
func Spread(gained []triage.Ref, summary string) string {
	return "now on " + describe.Objects(gained, 3) + ". " + summary
}

// eventLine says what happened in words that suit a thread, a history and a report alike.
func eventLine(e store.Event) chat.Line {
	about := func(label string) chat.Line {
		return chat.Line{chat.Bold(label + ": "), chat.Text(sentence(e.Summary))}
	}
	done := func(what string) chat.Line {
		line := chat.Line{chat.Text(what)}
		if !e.Until.IsZero() {
			line = append(line, chat.Text(" until "), chat.Time(e.Until))
		}
		line = slices.Concat(line, mentions(" by ", e.User), chat.Line{chat.Text(".")})
		if e.SilencesBlocker {
			line = append(line, chat.Text(" This is a blocker, and its reminders stop."))
		}
		return line
	}
	switch e.Kind {
	case store.EventOpened:
		return about("🚩 Found")
	case store.EventCauseChanged:
		return about("🔁 The cause has changed")
	case store.EventEscalated:
		return about("🔴 Now a blocker")
	case store.EventSpread:
		return about("🔴 It has spread")
	case store.EventResolved:
		return about("✅ Resolved")
	case store.EventClosed:
		return about("⚪ Closed, and not known to be mended")
	case store.EventListed:
		return about("↪️ Moved to the summary")
	case store.EventClusterReplaced:
		return about("⚪ Now another cluster")
	case store.EventUpgradeUnwatched:
		return about("⚪ Upgrade no longer watched")
	case store.EventReopened:
		return about("🔁 It is back")
	case store.EventSnoozeBroken:
		return about("🔔 The snooze is over early")
	case store.EventReminder:
		return about("⏰ Reminder")
	case store.EventAcknowledged:
		return done("👀 Acknowledged")
	case store.EventTaken:
		return done("🙋 Taken")
	case store.EventNote:
		// A mention would ping its author.
		return chat.Line{chat.Bold("📝 Note by " + name(cmp.Or(e.UserName, e.User)) + ": "), chat.Text(e.Summary)}
	case store.EventSnoozed:
		if e.Until.IsZero() {
			return done("🔔 Snooze ended")
		}
		return done("💤 Snoozed")
	case store.EventPausePlanned:
		if e.Until.IsZero() {
			return done("🔔 Pause no longer marked as planned")
		}
		return done("⏸️ Pause marked as planned")
	case store.EventUpgradeStarted:
		return about("🔵 Upgrade started")
	case store.EventUpgradeCompleted:
		return about("✅ Upgrade completed")
	case store.EventUpgradeAbandoned:
		return about("⚪ Upgrade abandoned")
	}
	return about(name(string(e.Kind)))
}

// MembersOnly answers a guest who tries to silence something.
const MembersOnly = "Only full members of this workspace can acknowledge, snooze or mark a pause as planned, so nothing changed."

// AlreadyAcknowledged is the private answer to a second tap on Acknowledge.
func AlreadyAcknowledged(inc store.Incident) chat.Message {
	line := slices.Concat(chat.Line{chat.Text(affected(inc) + ": already acknowledged")}, mentions(" by ", inc.AckedBy), chat.Line{chat.Text(".")})
	return chat.New(plainLine(line), chat.Para(line...))
}

// SilencedBlockers is the warning that ends the answer to a snooze or plan, or "" for no blockers.
func SilencedBlockers(blockers []store.Incident) string {
	switch len(blockers) {
	case 0:
		return ""
	case 1:
		return "\n🔴 This silences a blocker: " + sentence(recap(blockers[0].Summary))
	}
	return "\n🔴 This silences " + triage.Count(len(blockers), "blocker") + ". The first: " + sentence(recap(blockers[0].Summary))
}
