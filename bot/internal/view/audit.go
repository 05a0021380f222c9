package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// FixOutcomes words each way in which a fix can end.
var FixOutcomes = map[store.AuditAction]string{
	store.AuditWorked:     "✅ It worked",
	store.AuditDidNotWork: "❌ It did not work",
	store.AuditPutBack:    "↩️ It was put back",
	store.AuditUndone:     "↩️ It was undone",
	store.AuditFailed:     "⚠️ It was stopped",
	store.AuditRefused:    "🚫 It was refused",
	store.AuditRejected:   "🚫 It was rejected",
	store.AuditLapsed:     "⌛ It lapsed",
}

// Audit lists fixes and refused clicks from the newest. The records come oldest first, and more says that there are older ones.
func Audit(records []store.AuditRecord, cluster string, more bool, now time.Time) *Document {
	d := &Document{title: "Audit log", footer: chat.Line{chat.Text("As of "), chat.Time(now)}}
	if cluster != "" {
		d.title += " of " + name(cluster)
	}
	var lines []chat.Line
	for _, row := range slices.Backward(auditRows(records)) {
		lines = append(lines, slices.Concat(chat.Line{chat.Time(row.at), chat.Text(" "), chat.Bold(name(row.cluster)), chat.Text(" ")}, row.line))
	}
	d.list("Newest first", lines)
	if more {
		d.say("There are older ones. upgradebot audit prints them all.")
	} else if len(lines) == 0 {
		d.say("No fix has been asked for.")
	}
	return d
}

// An auditRow is one fix from its approval to its end, or one person's clicks that were refused for one reason.
type auditRow struct {
	at      time.Time
	cluster string
	line    chat.Line
}

// auditRows takes records and gives rows oldest first.
func auditRows(records []store.AuditRecord) []auditRow {
	type key struct{ offer, refusedUser, reason string }
	var order []key
	groups := map[key][]store.AuditRecord{}
	titles, clicked := map[string]string{}, map[string]bool{}
	for _, r := range records {
		k := key{offer: r.Offer}
		// A click's refusal is the record after its request. Any other ends a fix that was approved.
		if r.Action == store.AuditRefused && clicked[r.Offer] {
			k.refusedUser, k.reason = r.User, r.Detail
		}
		if clicked[r.Offer] = r.Action == store.AuditRequested; clicked[r.Offer] {
			_, titles[r.Offer], _ = strings.Cut(r.Detail, ": ")
			continue
		}
		if groups[k] == nil {
			order = append(order, k)
		}
		groups[k] = append(groups[k], r)
	}

	rows := make([]auditRow, len(order))
	for i, k := range order {
		group := groups[k]
		lead := group[max(0, slices.IndexFunc(group, func(r store.AuditRecord) bool { return r.Action == store.AuditApproved }))]
		title := cmp.Or(lead.Title, titles[k.offer], strings.ReplaceAll(lead.Fix, "-", " "), "An unknown button")
		if lead.Subject != "" {
			title = name(title) + " (" + name(lead.Subject) + ")"
		}
		words := fixWords
		if k.refusedUser != "" {
			words = refusalWords
		}
		rows[i] = auditRow{lead.At, lead.Cluster, slices.Insert(words(group), 0, chat.Text(title+": "))}
	}
	slices.SortStableFunc(rows, func(a, b auditRow) int { return a.at.Compare(b.at) })
	return rows
}

func refusalWords(refusals []store.AuditRecord) chat.Line {
	var times string
	if len(refusals) > 1 {
		times = " " + triage.Count(len(refusals), "time")
	}
	return chat.Line{chat.Text("a click by "), chat.User(refusals[0].User), chat.Text(" was refused" + times + ". " + sentence(refusals[0].Detail))}
}

// fixWords says who approved a fix, what it changed, and how it ended.
func fixWords(records []store.AuditRecord) chat.Line {
	var approvers, previewers []string
	var changes string
	var end store.AuditRecord
	for _, r := range records {
		switch {
		case r.Action == store.AuditApproved && r.User == "": // from a terminal, which is all that is known of it
			return chat.Line{chat.Text(sentence(r.Detail))}
		case r.Action == store.AuditApproved:
			approvers = append(approvers, r.User)
		case r.Action == store.AuditPreviewed && !slices.Contains(previewers, r.User):
			previewers = append(previewers, r.User)
		case r.Action == store.AuditWritten:
			changes += changeWords(r)
		case FixOutcomes[r.Action] != "":
			end = r
		}
	}
	line := mentions("approved by ", approvers...)
	if len(line) == 0 {
		line = mentions("previewed by ", previewers...)
	}
	if len(line) > 0 {
		line = append(line, chat.Text("."))
	}
	line = append(line, chat.Text(triage.Clip(changes, maxQuote)+" "))
	switch {
	case end.Action == store.AuditRejected, end.Action == store.AuditUndone:
		return slices.Concat(line, chat.Line{chat.Text(FixOutcomes[end.Action])}, mentions(" by ", end.User), chat.Line{chat.Text(", "), chat.Time(end.At), chat.Text(".")})
	case end.Action != "":
		return append(line, chat.Text(FixOutcomes[end.Action]+", "), chat.Time(end.At), chat.Text(". "+sentence(end.Detail)))
	case len(approvers) == 0 && changes == "":
		return append(line, chat.Text("A preview changes nothing."))
	}
	return append(line, chat.Text("It has not ended yet."))
}

// changeWords names a write's field once: "spec.paused: true → false".
func changeWords(write store.AuditRecord) string {
	if write.Before == "" {
		return ""
	}
	field, _, _ := strings.Cut(write.Before, ": ")
	return " Changed " + recap(write.Before) + " → " + recap(strings.TrimPrefix(write.After, field+": ")) + "."
}
