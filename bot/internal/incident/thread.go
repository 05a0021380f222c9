package incident

import (
	"errors"
	"fmt"
	"slices"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// publish saves an incident with its history, and brings its thread up to date.
func (t Tracker) publish(inc store.Incident, events []store.Event) (store.Incident, error) {
	inc, err := t.place(inc, events)
	if err != nil {
		return inc, err
	}
	if inc, err = t.page(inc, events); err != nil {
		return inc, err
	}
	shown := inc.ShownAge
	inc.ShownAge = view.ShownAge(inc.Began(), t.Now)
	if err := t.Tx.SaveIncident(inc); err != nil || !inc.Opened() {
		return inc, err
	}
	for i := range events {
		events[i].Thread = inc.Thread
		// The members of a group keep their own histories.
		if inc.Cluster == "" {
			continue
		}
		if err := t.Tx.AddEvent(events[i]); err != nil {
			return inc, err
		}
	}
	if inc.Group != "" {
		return inc, t.syncGroup(inc)
	}
	if len(events) == 0 && inc.ShownAge == shown {
		return inc, t.refreshParent(inc)
	}
	return inc, t.speak(inc, events)
}

// place gives an opened incident a thread. It gets another when it is routed to
// another channel, or stops being like the rest of its group.
func (t Tracker) place(inc store.Incident, events []store.Event) (store.Incident, error) {
	if inc.Cluster != "" && inc.Thread != "" && t.hiddenFrom(inc.Channel, inc.Severity) {
		return t.relocate(inc)
	}
	if inc.Cluster == "" || inc.Resolved() {
		return inc, nil
	}
	channel := t.channelFor(inc.Severity)
	// A pause has reminders of its own, which a group would swallow.
	paused := hasOwnPause(inc.Cause)
	outgrown := inc.Group != "" && (paused || slices.ContainsFunc(events, func(e store.Event) bool { return bringsEvidence(e.Kind) }))
	// A blocker that has eased stays where people were told of it.
	eased := inc.Severity != triage.Blocker && len(inc.PastCauses) > 0
	if inc.Thread != "" && !outgrown && (channel == inc.Channel || eased) {
		return inc, nil
	}
	if inc.Group != "" {
		group, err := t.Tx.Incident(inc.Group)
		if err != nil {
			return inc, err
		}
		inc.TakenBy = group.TakenBy
	}
	if err := t.vacate(inc, channel); err != nil {
		return inc, err
	}
	inc.Channel, inc.Thread, inc.Group = channel, "", ""
	if !inc.Opened() {
		return inc, nil
	}
	// A blocker that has spread would be silent in a group again, and no two summaries are alike.
	if inc.Kind != store.IncidentSummary && !paused && !slices.ContainsFunc(events, func(e store.Event) bool { return e.Kind == store.EventSpread }) {
		if group, err := t.groupFor(inc); err != nil || group.ID != "" {
			inc.Group, inc.Thread = group.ID, group.Thread
			return inc, err
		}
	}
	inc.Thread = "incident/" + store.NewID()
	return inc, t.open(inc)
}

func (t Tracker) vacate(inc store.Incident, channel string) error {
	if inc.Group != "" {
		return t.leaveGroup(inc)
	}
	moved := chat.New(inc.Cluster+": moved to another channel",
		chat.Para(chat.Bold(inc.Cluster), chat.Text(": "+inc.Summary)),
		chat.Context(chat.Text("This is now followed in "), chat.Channel(channel)))
	return t.Tx.Edit(inc.Thread, moved, store.PriorityRoutine)
}

func (t Tracker) open(inc store.Incident) error {
	if err := t.showParent(inc, urgency(inc)); err != nil {
		return err
	}
	return t.showEvidence(inc)
}

func (t Tracker) speak(inc store.Incident, events []store.Event) error {
	priority := store.PriorityRoutine
	if len(events) > 0 {
		priority = urgency(inc)
	}
	if slices.ContainsFunc(events, func(e store.Event) bool { return e.User != "" }) {
		priority = store.PriorityClick
	}
	if err := t.showParent(inc, priority); err != nil {
		return err
	}
	// Whatever has happened, a reminder that still waits for Slack is out of date.
	if len(events) > 0 {
		if err := t.Tx.Withdraw(reminderPrefix(inc)); err != nil {
			return err
		}
	}
	for _, event := range events {
		if err := t.reply(inc, event, priority); err != nil {
			return err
		}
	}
	return nil
}

func (t Tracker) reply(inc store.Incident, event store.Event, priority store.Priority) error {
	if !worthAReply(inc, event.Kind) {
		return nil
	}
	if event.Kind == store.EventReminder {
		return t.remind(inc, event, priority)
	}
	// A reply in an old thread is seen by nobody, so what needs a person shows in the channel too.
	loud := event.Kind == store.EventEscalated || event.Kind == store.EventSnoozeBroken
	err := t.Tx.Enqueue(store.Outgoing{
		Parent: inc.Thread, Message: view.IncidentReply(inc, event), Priority: priority, Broadcast: loud && inc.Severity == triage.Blocker,
	})
	if err != nil || !bringsEvidence(event.Kind) {
		return err
	}
	return t.showEvidence(inc)
}

// remind shows a blocker or a pause in the channel too, unless there is somebody on call to mention.
func (t Tracker) remind(inc store.Incident, event store.Event, priority store.Priority) (err error) {
	blocks, pools := inc.Severity == triage.Blocker, describe.OwnPauses(inc.Finding)
	var onCall, pausers []string
	if blocks {
		onCall = t.Config.Route(t.Cluster.Name, t.Cluster.Labels, inc.Severity).OnCall
	}
	if len(pools) > 0 {
		if pausers, err = t.Tx.Pausers(inc.Cluster, pools); err != nil {
			return err
		}
	}
	return t.Tx.Enqueue(store.Outgoing{
		Key: reminderPrefix(inc) + store.NewID(), Parent: inc.Thread, Message: view.Reminder(inc, event.At, onCall, pausers),
		Priority: priority, Broadcast: (blocks || len(pools) > 0) && len(onCall) == 0,
	})
}

func reminderPrefix(inc store.Incident) string { return inc.Thread + "/reminder/" }

func (t Tracker) showParent(inc store.Incident, priority store.Priority) error {
	parent, err := t.parent(inc)
	if err != nil {
		return err
	}
	parent.Priority = priority
	return t.Tx.Enqueue(parent)
}

// refreshParent is showParent between two steps of the incident's age, when an age inside its cause is not worth an edit.
func (t Tracker) refreshParent(inc store.Incident) error {
	parent, err := t.parent(inc)
	if err != nil {
		return err
	}
	shown, err := t.Tx.Message(inc.Thread)
	if err != nil && !errors.Is(err, store.ErrNotFound) || view.OnlyAged(shown.Message, parent.Message) {
		return err
	}
	return t.Tx.Enqueue(parent)
}

func (t Tracker) parent(inc store.Incident) (_ store.Outgoing, err error) {
	var fixes []chat.Block
	latest := inc
	if latest.Finding = t.latestFinding(inc); latest.Finding != nil {
		fixes, err = t.Offers(t.Tx, latest, t.Diagnosis)
	}
	return store.Outgoing{Key: inc.Thread, Channel: inc.Channel, Cluster: inc.Cluster, Message: view.Incident(inc, fixes, t.Now)}, err
}

// latestFinding returns an open incident's finding as the latest diagnosis has it, with all its fixes, or nil.
func (t Tracker) latestFinding(inc store.Incident) *triage.Finding {
	if inc.Cluster == "" || inc.Resolved() || inc.Finding == nil || t.Diagnosis == nil {
		return nil
	}
	if i := slices.IndexFunc(t.Diagnosis.Findings, func(f triage.Finding) bool { return f.Key == inc.Key }); i >= 0 {
		return &t.Diagnosis.Findings[i]
	}
	return nil
}

func (t Tracker) showEvidence(inc store.Incident) error {
	if err := t.Tx.EnqueueAll(t.evidence(inc)); err != nil {
		return err
	}
	return t.showPrecedents(inc)
}

func (t Tracker) evidence(inc store.Incident) []store.Outgoing {
	var replies []store.Outgoing
	for i, message := range view.Proof(inc, !t.Config.Slack.HideLogs) {
		key := fmt.Sprintf("%s/evidence/%d/%d", inc.Thread, len(inc.PastCauses)+inc.Retold, i)
		replies = append(replies, store.Outgoing{Key: key, Parent: inc.Thread, Message: message})
	}
	return replies
}

func urgency(inc store.Incident) store.Priority {
	if inc.Severity == triage.Blocker {
		return store.PriorityBlocker
	}
	return store.PriorityRoutine
}
