package watch

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/triage"
)

// clicker is the Slack of somebody who clicks. U0GUEST is a guest, and everybody else a member.
type clicker struct {
	chat.Responder
	chat.Directory
	shown []string
}

func (c *clicker) User(_ context.Context, id string) (chat.Person, error) {
	return chat.Person{ID: id, Guest: id == "U0GUEST"}, nil
}

func (c *clicker) Popup(_ context.Context, to chat.Origin, m chat.Message) chat.Origin {
	c.shown, to.Thread = append(c.shown, "popup: "+m.String()), "same popup: "
	return to
}

func (c *clicker) Respond(_ context.Context, to chat.Origin, m chat.Message) error {
	c.shown = append(c.shown, to.Thread+m.String())
	return nil
}

// click presses a button of the first thread, and checks how each private answer starts.
func (r *rig) click(user, action string, answers ...string) {
	r.t.Helper()
	parents, _ := r.said("incident")
	r.clickOn(parents[0].Message.AllButtons()[0].Value, user, action, answers...)
}

func (r *rig) clickOn(id, user, action string, answers ...string) {
	r.t.Helper()
	slack := &clicker{}
	buttons := Buttons{Watcher: r.Watcher, Slack: slack, Log: slog.Default()}
	buttons.Click(r.t.Context(), chat.Click{Origin: chat.Origin{User: user, Channel: "C0MAIN"}, Action: action, Value: id})
	if !slices.EqualFunc(slack.shown, answers, strings.HasPrefix) {
		r.t.Fatalf("the answers are %q, want %q", slack.shown, answers)
	}
}

func TestATakerKeepsAnIncidentUntilItIsOver(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s\nincidents: {remindAfter: 10m}")
	r.pollFor(1, paused)
	id := r.open()[0].ID
	r.click("U0GUEST", view.ActionTake, "prod-east: Only full members")
	r.click("U1", view.ActionTake)
	r.click("U1", view.ActionTake, "prod-east: You already have")
	r.click("U2", view.ActionTake)
	r.pollFor(15, paused)
	r.expectIncidents("taken by @U2 · acknowledged by @U1")
	r.expectReplies("Taken by @U1. This is a blocker, and its reminders stop", "Taken by @U2.")

	r.deliver()
	r.pollFor(12, dead)
	r.expectIncidents("[Acknowledge] [Snooze 4h] [Check again]\n[Take it] [Support case]")
	r.expectIncidents("taken by @U2")
	r.expectReplies("cause has changed", "Taken by: @U2")

	r.pollFor(1, healthy)
	r.clickOn(id, "U1", view.ActionTake, "prod-east: That incident is over")
	r.pollFor(1, dead)
	if open := r.open(); len(open) != 1 || open[0].ID != id || open[0].TakenBy != "" {
		t.Errorf("after it came back: %+v", open)
	}
}

func TestAGroupCanBeTakenAndAMemberThatLeavesKeepsItsTaker(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 1m")
	r.finds(blocker("a", "x", web))
	r.poll(healthy, clusters(5)...)
	r.poll(healthy, clusters(5)...)
	r.click("U0GUEST", view.ActionTake, "5 clusters: Only full members")
	r.click("U1", view.ActionTake)
	r.expectIncidents("[Acknowledged]")
	r.finds(blocker("a", "x", web, triage.Nodes.Ref("", "more")))
	r.poll(healthy, "edge-0")
	r.poll(healthy, "edge-0")
	r.expectIncidents("taken by @U1", "taken by @U1")
}

func TestCheckAgainAnswersInThePopupThatItOpened(t *testing.T) {
	r := newRig(t, storetest.New(t), "grace: 0s")
	r.pollFor(1, paused)
	r.click("U0GUEST", view.ActionCheck, "popup: Checking prod-east…", "same popup: The cause is still there on prod-east")
}
