package approval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// offerBlocks is one fix under its cause.
func offerBlocks(offer *store.Offer, policy config.Policy) []chat.Block {
	fix := &offer.Fix
	approvedBy := slices.Concat(chat.Line{chat.Bold(fix.Title), chat.Text(": approved by ")}, mentions(offer.ApproverIDs()))
	// A first approval moves no button, so that a second tap cannot land on Reject.
	buttons := []chat.Button{approveButton(offer, fix.Title, policy), {Action: actionPreview, Label: "Preview", Value: offer.ID}}
	switch offer.State {
	case store.OfferOpen:
		blocks := consequences(ifApproved, fix)
		if needed := approversNeeded(policy); needed != "" {
			blocks = append(blocks, chat.Para(chat.Text(needed)))
		}
		return append(blocks, chat.Buttons(buttons...))
	case store.OfferSeconding:
		return append(consequences(ifApproved, fix),
			chat.Para(append(approvedBy, chat.Text(". "+stillNeeded(offer, policy)))...), chat.Buttons(append(buttons, rejectButton(offer))...))
	}
	return []chat.Block{chat.Para(append(approvedBy, chat.Text(". The thread follows it."))...)}
}

// A fix's effect is worded in the present tense, so without a lead it reads as if it had happened.
const (
	ifApproved = "If you approve: "
	expected   = "Expected effect: "
)

func effect(lead string, fix *triage.Fix) string {
	if fix.Effect == "" || triage.Withdrawn(fix.ID) != "" {
		return ""
	}
	return lead + fix.Effect
}

func consequences(lead string, fix *triage.Fix) []chat.Block {
	return slices.DeleteFunc([]chat.Block{chat.Quote(chat.Text(fix.Notice)), chat.Para(chat.Text(effect(lead, fix)))}, chat.Block.Empty)
}

// approversNeeded warns that one click will not do, or is "" if it will.
func approversNeeded(policy config.Policy) string {
	switch {
	case policy.Approvals == 2:
		return fmt.Sprintf("It needs a second approver, a different person, within %.0f minutes of the first.", secondingTime.Minutes())
	case policy.Approvals > 2:
		return fmt.Sprintf("It needs %d different approvers, each within %.0f minutes of the one before.", policy.Approvals, secondingTime.Minutes())
	}
	return ""
}

func sentences(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func noButton(fix *triage.Fix, reason string) chat.Block {
	return chat.Para(chat.Italic(fix.Title), chat.Text(" is not offered. "+reason))
}

func approveButton(offer *store.Offer, label string, policy config.Policy) chat.Button {
	button := chat.Button{Action: actionApprove, Label: label, Value: offer.ID, Style: chat.Primary}
	if offer.Fix.Risk == triage.Dangerous {
		button.Style = chat.Danger
	}
	if policy.Confirm {
		text := sentences("On "+offer.Cluster+".", approversNeeded(policy), effect(ifApproved, &offer.Fix))
		button.Confirm = &chat.Confirm{Title: offer.Fix.Title + "?", Text: text, Yes: "Approve"}
	}
	return button
}

func secondingButtons(offer *store.Offer, policy config.Policy) chat.Block {
	return chat.Buttons(approveButton(offer, "Approve", policy), rejectButton(offer))
}

func rejectButton(offer *store.Offer) chat.Button {
	return chat.Button{Action: actionReject, Label: "Reject", Value: offer.ID}
}

func stillNeeded(offer *store.Offer, policy config.Policy) string {
	return fmt.Sprintf("It needs %s.", triage.Count(max(policy.Approvals-len(offer.Approvers), 1), "more approver"))
}

func undoBlocks(undo *store.Offer, policy config.Policy) []chat.Block {
	button := approveButton(undo, "Undo", policy)
	button.Style = ""
	return []chat.Block{chat.Buttons(button), chat.Context(chat.Text(sentences("Undo: "+undo.Fix.Title+".", effect(ifApproved, &undo.Fix), approversNeeded(policy))))}
}

func titleOf(offer *store.Offer) string { return offer.Fix.Title + " on " + offer.Cluster }

// progressMessage follows a fix from its first approval, and is edited in place.
func progressMessage(offer *store.Offer, policy config.Policy) chat.Message {
	title := titleOf(offer)
	message := chat.New(title+": "+status(offer, policy),
		chat.Para(slices.Concat(chat.Line{chat.Bold("🔧 " + title), chat.Text("\nApproved by ")}, mentions(offer.ApproverIDs()), chat.Line{chat.Text(".")})...),
		chat.Para(chat.Text(status(offer, policy))))
	if offer.State == store.OfferSeconding {
		message = message.With(secondingButtons(offer, policy), whoCanApprove(policy))
	}
	return message.With(exactChange(offer, offer.Changes)...).With(chat.Para(chat.Text(strings.Join(offer.Notes, "\n"))))
}

func status(offer *store.Offer, policy config.Policy) string {
	switch {
	case offer.Outcome == store.AuditRejected:
		return "🚫 " + offer.Detail
	case offer.Outcome != "":
		return view.FixOutcomes[offer.Outcome] + "."
	case offer.State == store.OfferSeconding:
		return stillNeeded(offer, policy)
	case offer.State == store.OfferWatching:
		return strings.TrimSpace("Applied. " + offer.Detail)
	case offer.Detail != "":
		return offer.Detail
	case offer.Position.Begun():
		return fmt.Sprintf("Writing: %d of %s done.", offer.Position.Step, triage.Count(len(offer.Fix.Steps), "step"))
	}
	return "Checking that it is still safe."
}

func previewMessage(offer *store.Offer, changes []remedy.Change) chat.Message {
	title := "Preview: " + titleOf(offer)
	return chat.New(title, chat.Para(chat.Bold("🔍 "+title))).With(exactChange(offer, changes)...).
		With(chat.Context(chat.Text("A preview changes nothing.")))
}

func exactChange(offer *store.Offer, changes []remedy.Change) []chat.Block {
	fix, lead := &offer.Fix, ifApproved
	if offer.Position.Begun() || offer.State == store.OfferApproved || offer.State == store.OfferApplying {
		lead = expected
	}
	blocks := consequences(lead, fix)
	if len(changes) > 0 {
		label := fmt.Sprintf("The change to %s, from the server's dry run:", fix.Subject)
		if len(fix.Steps) > 1 {
			label = "The change, step by step, from the server's dry run unless it says otherwise:"
		}
		blocks = append(blocks, chat.Context(chat.Text(label)), chat.Pre(strings.Join(remedy.Describe(changes), "\n")))
	}
	if fix.Command == "" || triage.Withdrawn(fix.ID) != "" {
		return blocks
	}
	return append(blocks, chat.Context(chat.Text("The same by hand:")), commands(offer, fix.Command))
}

func commands(offer *store.Offer, lines ...string) chat.Block {
	return chat.Pre(oc.Context(offer.Cluster).AddTo(strings.Join(lines, "\n")))
}

func outcomeMessage(offer *store.Offer) chat.Message {
	title := view.FixOutcomes[offer.Outcome] + ": " + titleOf(offer) + "."
	detail := offer.Detail
	if offer.Position.Step == 0 && offer.Outcome != store.AuditFailed {
		detail += " Nothing was written."
	}
	message := chat.New(title+" "+detail, chat.Para(chat.Bold(title), chat.Text("\n"+detail)))
	if rest := remedy.Remaining(&offer.Fix, offer.Position); len(rest) > 0 {
		message = message.With(
			chat.Para(chat.Textf("%d of %d steps were taken. Look at the object, then finish by hand what is still missing:", offer.Position.Step, len(offer.Fix.Steps))),
			commands(offer, rest...))
	}
	if len(offer.Approvers) == 0 || offer.Outcome == store.AuditRejected {
		return message
	}
	return message.With(chat.Para(append(chat.Line{chat.Text("Approved by ")}, mentions(offer.ApproverIDs())...)...))
}

func whoCanApprove(policy config.Policy) chat.Block {
	approvers := slices.Concat(policy.Users, policy.Groups)
	if len(approvers) == 0 {
		return chat.Para(chat.Text("Nobody can approve it: the config names no approvers for this fix."))
	}
	return chat.Para(append(chat.Line{chat.Text("Who can approve: ")}, mentions(approvers)...)...)
}

// receipt tells somebody what their click did, since its result is at the foot of a thread that they may not see.
func receipt(offer *store.Offer, policy config.Policy) chat.Message {
	done, next := "Approved: ", "It is followed in its thread, in "
	switch {
	case offer.Outcome == store.AuditRejected:
		done, next = "Rejected: ", "Nothing was written. Its thread is in "
	case offer.State == store.OfferSeconding:
		next = stillNeeded(offer, policy) + " " + next
	}
	title := done + titleOf(offer) + "."
	return chat.New(title, chat.Para(chat.Bold(title), chat.Text("\n"+next), chat.Channel(offer.Channel), chat.Text(".")))
}

// refusalMessage names the fix, since a private answer may show far from its button.
func refusalMessage(offer *store.Offer, reason string) chat.Message {
	title := "Refused."
	if offer.ID != "" {
		title = "Refused: " + titleOf(offer) + "."
	}
	return chat.New(title, chat.Para(chat.Bold(title), chat.Text("\nYour click changed nothing. "+reason)))
}

func mentions(ids []string) chat.Line {
	var line chat.Line
	for i, id := range ids {
		if i > 0 {
			line = append(line, chat.Text(", "))
		}
		line = append(line, chat.Mention(id))
	}
	return line
}
