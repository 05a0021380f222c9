package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
)

// The actions of the buttons on answers.
const (
	actionShare = "command.share" // the value is the command line
	actionPage  = "command.page"  // a page's index, a space, and the command line
	actionHome  = "command.home"  // a page's index
)

// TurnsPage reports whether a click only shows another page, and changes nothing.
func TurnsPage(c chat.Click) bool { return c.Action == actionPage || c.Action == actionHome }

const errStaleButton = mistake("That button no longer works. Type the command again.")

// page runs a command line, and returns one page of its answer with the buttons that go with it.
func (r *request) page(ctx context.Context, text string, index int) (chat.Message, error) {
	l, v, err := r.resolve(text)
	if err != nil {
		return chat.Message{}, err
	}
	if v.changes {
		if err := r.requireFullMember(ctx); err != nil {
			return chat.Message{}, err
		}
	}
	doc, err := v.run(r, ctx, l.args)
	if err != nil {
		return chat.Message{}, err
	}
	var share []chat.Button
	if !v.changes {
		share = append(share, shareButton(l, doc))
	}
	return paged(doc, chat.InMessage, index, actionPage, " "+l.String(), share...), nil
}

// paged picks a page, or the last if the answer has since shrunk, and gives it buttons to its neighbours.
func paged(doc *view.Document, room chat.Room, index int, action, suffix string, others ...chat.Button) chat.Message {
	controls := func(index, count int) chat.Block {
		if count == 1 {
			return chat.Buttons(others...)
		}
		to := func(page int, label string) chat.Button {
			return chat.Button{Action: action, Label: label, Value: strconv.Itoa(page) + suffix}
		}
		// Every page has both, or one tap too many on Next would land on Share.
		back, forth := to(index-1, "Previous"), to(index+1, "Next")
		if index == 0 {
			back = to(count-1, "Last")
		}
		if index == count-1 {
			forth = to(0, "First")
		}
		return chat.Buttons(append([]chat.Button{back, forth}, others...)...)
	}
	const widest = 99999
	all := doc.Pages(room, controls(widest/2, widest))
	index = min(max(index, 0), len(all)-1)
	return all[index].With(controls(index, len(all)))
}

func shareButton(l line, doc *view.Document) chat.Button {
	button := chat.Button{Action: actionShare, Label: "Share", Value: l.String()}
	if doc.HasAttachment() {
		button.Label = "Share with a Markdown file"
	}
	if l.verb == "report" {
		button.Label = "Share as a file"
		button.Confirm = &chat.Confirm{Title: "Share the report?", Text: "Everybody in this channel will be able to read it, evidence included.", Yes: "Share"}
	}
	return button
}

func (h *Handler) turnPage(ctx context.Context, c chat.Click) error {
	number, text, _ := strings.Cut(c.Value, " ")
	index, err := strconv.Atoi(number)
	if err != nil {
		return errStaleButton
	}
	page, err := h.request(c.Origin, paging).page(ctx, text, index)
	if err != nil {
		return err
	}
	h.logFailure(h.Slack.Replace(ctx, c, page))
	return nil
}

// share posts the whole of an answer in the channel where it was asked for.
func (h *Handler) share(ctx context.Context, c chat.Click) error {
	if !c.Private || c.Channel == "" {
		return errStaleButton
	}
	r := h.request(c.Origin, sharing)
	l, v, err := r.resolve(c.Value)
	if err != nil {
		return err
	}
	// If the channel cannot be looked up, the post is still worth a try.
	if channel, err := h.Slack.Channel(ctx, c.Channel); errors.Is(err, chat.ErrNotInvited) || err == nil && !channel.Member {
		return mistake("I cannot post here. Invite me to the channel, then press Share again.")
	}
	doc, err := v.run(r, ctx, l.args)
	if err != nil {
		return err
	}

	// A second click on the same answer gives the same key, and so no second post.
	key := fmt.Sprintf("share/%s/%s/%s", c.Channel, c.User, c.Message.TS)
	posts := doc.Outgoing(key, c.Channel, store.PriorityClick, chat.Text("Shared by "), chat.User(c.User))
	if err := h.Store.Update(ctx, func(tx *store.Tx) error { return tx.EnqueueAll(posts) }); err != nil {
		return err
	}
	h.logFailure(h.Slack.DeleteOriginal(ctx, c))
	if doc.HasAttachment() && h.cannotUpload(ctx) {
		return mistake("I shared the summary, but not the file: the app lacks the scope files:write. In a terminal, upgradebot check --config FILE -o markdown writes the same file.")
	}
	return nil
}

func (h *Handler) cannotUpload(ctx context.Context) bool {
	self, err := h.Slack.Identity(ctx)
	return err == nil && !slices.Contains(self.Scopes, "files:write")
}

// publishHome shows what every channel may see: the Home tab belongs to none.
func (h *Handler) publishHome(ctx context.Context, user, page string) {
	r := h.request(chat.Origin{User: user}, paging)
	doc, err := r.status(ctx, nil)
	if err != nil {
		h.logFailure(h.Slack.PublishHome(ctx, user, h.apology(err)))
		return
	}
	index, _ := strconv.Atoi(page) // anything else is the first page
	refresh := chat.Button{Action: actionHome, Label: "Refresh", Value: "refresh"}
	hint := "Type " + r.config.Slack.Command + " help in a channel for the commands."
	if len(r.config.Visibility) > 0 {
		hint = "This tab shows only the clusters that every channel may see. " + hint
	}
	h.logFailure(h.Slack.PublishHome(ctx, user, paged(doc, chat.InHome, index, actionHome, "", refresh).With(chat.Context(chat.Text(hint)))))
}
