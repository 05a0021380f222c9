package view

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// IncidentReply marks a change in an incident's thread.
func IncidentReply(inc store.Incident, e store.Event) chat.Message {
	line := eventLine(e)
	switch {
	case e.Kind == store.EventClosed && inc.Replaced:
		line = chat.Line{chat.Text("⚪ Closed: this name now leads to another cluster, so the outcome is not known.")}
	case e.Kind == store.EventClosed, e.Kind == store.EventResolved && inc.Unwatched:
		line = chat.Line{chat.Text("⚪ Closed: the cluster is no longer watched.")}
	case e.Kind == store.EventResolved && inc.Kind == store.IncidentSummary:
		line = chat.Line{chat.Text("✅ " + ListedInBrief(nil))}
	case e.Kind == store.EventResolved && inc.ReadAgain():
		icon, but := foundAs(inc.Verdict, inc.Members)
		line = chat.Line{chat.Text(icon + " Can be read again after " + triage.Age(e.At.Sub(inc.Began())) + but + ".")}
	case e.Kind == store.EventResolved:
		line = slices.Concat(chat.Line{chat.Text("✅ Resolved after " + triage.Age(e.At.Sub(inc.Began())))},
			mentions(", with a fix approved by ", inc.FixedBy...), chat.Line{chat.Text(".")})
	}
	return reply(inc, line)
}

// reply names the cluster, since it may show in the channel or a notification, away from its parent.
func reply(inc store.Incident, line chat.Line) chat.Message {
	line = slices.Insert(line, 0, chat.Bold(affected(inc)+" "))
	return chat.New(plainLine(line), chat.Para(line...))
}

// Reminder is a reply that mentions people, since an edit of the parent notifies nobody.
// pausers are those who approved a pause of the bot's own.
func Reminder(inc store.Incident, now time.Time, onCall, pausers []string) chat.Message {
	line := chat.Line{chat.Bold("⏰ This is still there. "), chat.Text(sentence(inc.Summary))}
	if inc.AckedBy == "" && inc.Severity == triage.Blocker {
		line[0] = chat.Bold("⏰ Nobody has acknowledged this for " + triage.Age(now.Sub(inc.OpenedAt)) + ". ")
	}
	if pools := describe.OwnPauses(inc.Finding); len(pools) > 0 {
		line = slices.Concat(chat.Line{chat.Bold("⏸️ Reminder: " + poolsAre(pools) + " still paused by upgradebot")},
			mentions(", approved by ", pausers...), chat.Line{chat.Text(". A paused pool's nodes get no updates.\n")}, line[1:])
	}
	return reply(inc, line).With(chat.Para(mentions("Taken by: ", inc.TakenBy)...), chat.Para(mentions("On call: ", onCall...)...))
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
		if e.Verdict != "" {
			icon, but := foundAs(e.Verdict, nil)
			return about(icon + " Can be read again" + but + ". Was")
		}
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
	case store.EventSupportCase:
		return slices.Concat(chat.Line{chat.Text("📦 Support case sent")}, mentions(" to ", e.User), chat.Line{chat.Text(".")})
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
		if e.Harm {
			return about(harmIcon + " Upgrade completed, but broke something")
		}
		return about("✅ Upgrade completed")
	case store.EventUpgradeAbandoned:
		return about("⚪ Upgrade abandoned")
	}
	return about(name(string(e.Kind)))
}

// MembersOnly answers a guest who tries to silence something.
const MembersOnly = "Only full members of this workspace can take, acknowledge, snooze or mark a pause as planned, so nothing changed."

// Unchanged is the private answer to a click that changed nothing. It names the cluster, since it may show far from the button.
func Unchanged(inc store.Incident, why string) chat.Message {
	return chat.Say(affected(inc) + ": " + why)
}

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
