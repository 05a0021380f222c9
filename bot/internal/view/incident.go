package view

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/chain"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// The actions of an incident's buttons, whose value is the incident's id.
const (
	ActionAck      = "incident.ack"
	ActionSnooze   = "incident.snooze"
	ActionUnsnooze = "incident.unsnooze"
	ActionCheck    = "incident.check"
	ActionPlan     = "incident.plan"
	ActionTake     = "incident.take"
	ActionSupport  = "support.case"
)

// How long the Snooze and Planned buttons last.
const (
	SnoozeFor = 4 * time.Hour
	PlanFor   = 7 * 24 * time.Hour
)

// Incident is a thread's parent. Its cause and the fixes' buttons come first, to be on a phone's first screen.
func Incident(inc store.Incident, fixes []chat.Block, now time.Time) chat.Message {
	if inc.Resolved() {
		return resolvedIncident(inc)
	}
	title := incidentIcon(inc, now) + " " + incidentTitle(inc, now)
	return chat.New(title+". "+sentence(inc.Summary), chat.Para(chat.Bold(title))).
		With(causeBlocks(inc)...).
		With(fixes...).
		With(incidentButtons(inc, now), secondButtons(inc)).
		With(chat.Context(incidentState(inc, now)...)).
		With(memberBlocks(inc.Members)...)
}

func incidentIcon(inc store.Incident, now time.Time) string {
	switch {
	case inc.Planned(now):
		return verdictLooks[triage.Held].icon
	case inc.Snoozed(now):
		return "💤"
	case inc.Kind == store.IncidentBlind:
		return verdictLooks[triage.Unknown].icon
	}
	return severityIcons[inc.Severity]
}

func incidentTitle(inc store.Incident, now time.Time) string {
	who, age := affected(inc), runningAge(" for ", now.Sub(inc.Began()))
	switch {
	case inc.Kind == store.IncidentSummary:
		return who + ": " + countListed(inc.Listed)
	case inc.Kind == store.IncidentBlind && inc.Updating && len(inc.Members) == 0:
		return fmt.Sprintf("%s: dark%s during its %s", who, age, work(inc.Version, inc.Target))
	case inc.Kind == store.IncidentBlind:
		return who + ": cannot be read" + age
	case inc.Harm() && inc.Severity == triage.Blocker && len(inc.Members) > 0:
		return who + ": " + describe.Harmed("", "", false)
	case inc.Harm() && inc.Severity == triage.Blocker:
		return who + ": " + describe.Harmed(inc.Version, name(inc.Target), inc.Updating) + runningAge(", for ", now.Sub(inc.Began()))
	case len(inc.Members) > 0 && inc.Severity == triage.Blocker:
		return who + ": the same cause has blocked them" + age
	case inc.Planned(now) && inc.Severity == triage.Blocker:
		return fmt.Sprintf("%s: %s paused as planned, and is still a blocker", who, poolsAre(inc.PausedPools()))
	case inc.Planned(now):
		return fmt.Sprintf("%s: %s paused as planned", who, poolsAre(inc.PausedPools()))
	case inc.Severity == triage.Blocker && inc.Verdict == triage.Stuck:
		return fmt.Sprintf("%s: %s is stuck%s", who, work(inc.Version, inc.Target, inc.Findings()...), age)
	case inc.Severity == triage.Blocker:
		return who + ": degraded" + age
	case inc.Finding != nil && inc.Finding.Blocks == triage.MinorUpdates:
		return who + ": the next minor update will be blocked"
	case inc.Finding != nil && inc.Finding.Blocks == triage.AllUpdates && !inc.Updating:
		return who + ": the next update will be blocked"
	}
	return who + ": needs a look"
}

func poolsAre(pools []string) string {
	if len(pools) == 1 {
		return "the " + name(pools[0]) + " pool is"
	}
	return triage.Count(len(pools), "pool") + " are"
}

// affected names the incident's cluster, or counts those that it still stands for.
func affected(inc store.Incident) string {
	if len(inc.Members) == 0 {
		return name(inc.Cluster)
	}
	if open := memberNames(inc.Members, false); len(open) > 0 && !inc.Resolved() {
		return triage.Count(len(open), "cluster")
	}
	return triage.Count(len(inc.Members), "cluster")
}

func causeBlocks(inc store.Incident) []chat.Block {
	switch {
	case inc.Kind == store.IncidentBlind:
		meaning := "Its state is not known, so nothing on it is resolved until it can be read again."
		if len(inc.Members) > 0 {
			meaning = "So many at once may be the bot's own network or credentials. Nothing on them is resolved meanwhile."
		}
		return []chat.Block{chat.Para(chat.Bold("Why: "), chat.Text(sentence(inc.Summary))), chat.Para(chat.Text(meaning))}
	case inc.Kind == store.IncidentSummary:
		return listedBlocks(inc.Listed)
	case inc.Finding == nil:
		return []chat.Block{chat.Para(chat.Bold("No known cause. "), chat.Text(sentence(inc.Summary)))}
	}
	return findingBlocks(chat.Bold("Cause: "), inc.Finding, inc.Target != "")
}

// findingBlocks gives a finding in brief: the cause, its most useful detail, its chain, and what it explains.
func findingBlocks(label chat.Span, f *triage.Finding, updating bool) []chat.Block {
	line := chat.Line{label, chat.Text(sentence(f.Summary))}
	if len(f.Details) > 0 {
		line = append(line, withLocalTime("\n"+firstDetail(*f), f.Evidence)...)
	}
	return []chat.Block{
		chat.Para(line...), aside("", chain.Line(f, updating)),
		aside("Also affected: ", describe.Objects(f.AlsoAffects, 2)), aside("This explains: ", describe.Objects(describe.Explained(f), 4)),
	}
}

// firstDetail gives way to a long summary, so that both fit a phone's screen with the buttons.
func firstDetail(f triage.Finding) string {
	return shorten(f.Details[0], min(maxSentence, maxSentence+maxRecap-utf8.RuneCountInString(sentence(f.Summary))))
}

// withLocalTime shows a time that a playbook quoted from its evidence in the reader's zone, like every other.
func withLocalTime(text string, evidence []triage.Evidence) chat.Line {
	for _, e := range evidence {
		if before, after, found := strings.Cut(text, " "+chat.Time(e.Since).String()); found && !e.Since.IsZero() {
			return chat.Line{chat.Text(before + " "), chat.Time(e.Since), chat.Text(after)}
		}
	}
	return chat.Line{chat.Text(text)}
}

// incidentButtons keeps each button in its place whatever was tapped, so that a second tap never lands on another.
func incidentButtons(inc store.Incident, now time.Time) chat.Block {
	var buttons []chat.Button
	add := func(action, label string) {
		buttons = append(buttons, chat.Button{Action: action, Label: label, Value: inc.ID})
	}
	if inc.AckedBy == "" {
		add(ActionAck, "Acknowledge")
	} else {
		add(ActionAck, "Acknowledged")
	}
	if inc.Snoozed(now) {
		add(ActionUnsnooze, "Unsnooze")
	} else {
		add(ActionSnooze, "Snooze "+triage.Age(SnoozeFor))
	}
	add(ActionCheck, "Check again")
	// A pause that blocks is seldom a plan, and one stray tap would silence it for a week. The plan command can still mark it.
	if len(inc.PausedPools()) > 0 && inc.Severity != triage.Blocker && !inc.Planned(now) {
		add(ActionPlan, "Mark as planned ("+triage.Age(PlanFor)+")")
	}
	return chat.Buttons(buttons...)
}

// secondButtons is a row of its own, since the first varies in length.
func secondButtons(inc store.Incident) chat.Block {
	var buttons []chat.Button
	if !inc.Resolved() {
		buttons = append(buttons, chat.Button{Action: ActionTake, Label: "Take it", Value: inc.ID})
	}
	// A support case is about one cluster, and needs something read from it. It is often opened afterwards.
	if inc.Cluster != "" && inc.Kind != store.IncidentBlind && !inc.Unwatched {
		buttons = append(buttons, chat.Button{Action: ActionSupport, Label: "Support case", Value: inc.ID})
	}
	return chat.Buttons(buttons...)
}

func incidentState(inc store.Incident, now time.Time) chat.Line {
	line := slices.Concat(chat.Line{chat.Text("Since "), chat.Time(inc.Began())}, mentions(" · taken by ", inc.TakenBy))
	if inc.AckedBy != inc.TakenBy {
		line = append(line, mentions(" · acknowledged by ", inc.AckedBy)...)
	}
	line = append(line, silence(inc, now)...)
	if inc.Flaps > 0 {
		line = append(line, chat.Text(" · came back "+triage.Count(inc.Flaps, "time")))
	}
	if !inc.ClearSince.IsZero() {
		line = append(line, chat.Text(" · not seen since "), chat.Time(inc.ClearSince), chat.Text(", watching that it stays away"))
	}
	return line
}

func memberBlocks(members []store.Member) []chat.Block {
	var blocks []chat.Block
	if open := memberNames(members, false); len(open) > 0 {
		blocks = append(blocks, chat.Para(chat.Bold("On: "), chat.Text(triage.Clip(some(open, 30), maxQuote))))
	}
	return append(blocks, aside("Cleared on: ", some(memberNames(members, true), 10)))
}

func memberNames(members []store.Member, resolved bool) []string {
	var names []string
	for _, member := range members {
		if member.Resolved == resolved {
			names = append(names, member.Cluster)
		}
	}
	return names
}

func resolvedIncident(inc store.Incident) chat.Message {
	title := fmt.Sprintf("✅ %s: resolved after %s", affected(inc), triage.Age(inc.ResolvedAt.Sub(inc.Began())))
	cleared, was := memberNames(inc.Members, true), "Was: "+sentence(inc.Summary)
	switch {
	case inc.InSummary:
		title = "↪️ " + affected(inc) + ": still there, and now in the cluster's summary"
		return chat.New(title, chat.Para(chat.Bold(title)), chat.Para(chat.Text(sentence(inc.Summary))))
	case inc.Replaced:
		title = "⚪ " + affected(inc) + ": now another cluster, and the earlier one is not known to be mended"
	case inc.Unwatched:
		title, cleared = "⚪ "+affected(inc)+": no longer watched, and not known to be mended", nil
	case inc.ReadAgain():
		icon, but := foundAs(inc.Verdict, inc.Members)
		title = icon + " " + affected(inc) + ": can be read again after " + triage.Age(inc.ResolvedAt.Sub(inc.Began())) + but
	case inc.Kind == store.IncidentSummary:
		title, was = "✅ "+affected(inc)+": the summary is resolved", ListedInBrief(nil)
	}
	return chat.New(title,
		chat.Para(chat.Bold(title)),
		chat.Para(chat.Text(was)),
		aside("Cleared on: ", some(cleared, 10)),
		secondButtons(inc),
		chat.Context(slices.Concat(
			chat.Line{chat.Text("From "), chat.Time(inc.Began()), chat.Text(" to "), chat.Time(inc.ResolvedAt)},
			mentions(" · fix approved by ", inc.FixedBy...))...))
}

// foundAs gives the icon and the last words of a blind incident's end, so that a cluster that answers is not taken for a well one.
func foundAs(verdict triage.Verdict, members []store.Member) (icon, but string) {
	var unwell []string
	for _, member := range members {
		if member.Unwell {
			unwell = append(unwell, member.Cluster)
		}
	}
	switch {
	case len(unwell) > 0:
		return verdictLooks[triage.Degraded].icon, ", but still stuck or degraded: " + some(unwell, 3)
	case verdict == triage.Stuck, verdict == triage.Degraded:
		return verdictLooks[verdict].icon, ", but is still " + verdictLooks[verdict].word
	}
	return "✅", ""
}

// Checking stands in for the answer to Check again while the cluster is read.
func Checking(inc store.Incident) chat.Message { return chat.Say("Checking " + affected(inc) + "…") }

// Checked is the private answer to Check again.
func Checked(inc store.Incident, d *triage.Diagnosis) chat.Message {
	who := name(d.Cluster)
	found := describe.Findings(d)
	same := slices.IndexFunc(found, func(f triage.Finding) bool { return f.Key == inc.Key })
	var text string
	switch {
	case inc.Replaced:
		text = who + " is now another cluster, so nothing is known of this cause."
	case d.Verdict == triage.Unknown:
		text = who + " cannot be read, so nothing is resolved. " + whyBlind(d.BlindSpots)
	case inc.Kind == store.IncidentSummary:
		text = who + ": " + ListedInBrief(inc.Listed)
	case same >= 0:
		text = "The cause is still there on " + who + ". " + sentence(found[same].Summary)
	case describe.OnlyHarm(d):
		text = who + ": " + sentence(describe.Headline(d)) + ". " + sentence(found[0].Summary)
	case d.Verdict == triage.Stuck && len(found) > 0, d.Verdict == triage.Degraded && len(found) > 0:
		text = fmt.Sprintf("%s is %s. %s", who, verdictLooks[d.Verdict].word, sentence(found[0].Summary))
	case len(d.BlindSpots) > 0:
		text = "The cause was not seen on " + who + ", but not everything could be read. " + whyBlind(d.BlindSpots)
	default:
		text = fmt.Sprintf("The cause is gone: %s is %s. The thread is resolved once that lasts.", who, verdictLooks[d.Verdict].word)
	}
	return chat.Say(text).With(chat.Context(chat.Text("Checked "), chat.Time(d.ObservedAt)))
}

func whyBlind(spots []triage.BlindSpot) string {
	if len(spots) == 0 {
		return ""
	}
	return sentence("Unread: " + spots[0].What + ": " + spots[0].Why)
}
