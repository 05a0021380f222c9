package view

import (
	"fmt"
	"strings"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
)

// A Document is an answer or a digest of any length. Pages deals it out over messages, losing nothing.
type Document struct {
	title  string
	rows   []row
	footer chat.Line
	// file, if set, is what a channel gets in place of the rows.
	file *chat.File
	// attachment, if set, makes a file that a channel gets beside the rows.
	attachment func() *chat.File
}

// A row stays on one page. It is some blocks, or one item of the list under a heading.
type row struct {
	blocks     []chat.Block
	heading    string
	item       chat.Line
	startsPage bool
}

// mostRows keeps a page short enough to scroll on a phone.
const mostRows = 40

func (d *Document) add(blocks ...chat.Block) {
	if kept := chat.New("", blocks...).Blocks; len(kept) > 0 {
		d.rows = append(d.rows, row{blocks: kept})
	}
}

func (d *Document) say(text string) { d.add(chat.Para(chat.Text(text))) }

func (d *Document) list(heading string, items []chat.Line) {
	for _, item := range items {
		d.rows = append(d.rows, row{heading: heading, item: item})
	}
}

// Pages returns at least one message, each with the title, and with room left for the blocks that the caller will add.
func (d *Document) Pages(room chat.Room, reserved ...chat.Block) []chat.Message {
	const widest = 99999
	var parts [][]row
	for rest := d.rows; len(rest) > 0 || len(parts) == 0; {
		n := room.Most(min(len(rest), mostRows), func(n int) chat.Message { return d.page(rest[:n], widest, widest).With(reserved...) })
		n = min(max(n, 1), len(rest))
		for i := n - 1; i > 0; i-- {
			if rest[i].startsPage {
				n = i
			}
		}
		parts, rest = append(parts, rest[:n]), rest[n:]
	}
	pages := make([]chat.Message, len(parts))
	for i, rows := range parts {
		pages[i] = d.page(rows, i+1, len(parts))
	}
	return pages
}

func (d *Document) page(rows []row, number, of int) chat.Message {
	title := chat.Line{chat.Bold(d.title)}
	if of > 1 {
		title = append(title, chat.Textf(" (page %d of %d)", number, of))
	}
	blocks := []chat.Block{chat.Para(title...)}
	for i, r := range rows {
		if r.item == nil {
			blocks = append(blocks, r.blocks...)
			continue
		}
		if i == 0 || rows[i-1].item == nil || rows[i-1].heading != r.heading {
			blocks = append(blocks, chat.Para(chat.Bold(r.heading)), chat.List())
		}
		list := &blocks[len(blocks)-1]
		list.Items = append(list.Items, r.item)
	}
	return chat.New(d.title, append(blocks, chat.Context(d.footer...))...)
}

// mostPosts is how many messages a document may take in a channel before it is attached instead.
const mostPosts = 4

// Outgoing puts the document in a channel: its first page under the key, with the note, and the rest in that thread.
func (d *Document) Outgoing(key, channel string, priority store.Priority, note ...chat.Span) []store.Outgoing {
	paged, attached := chat.Context(chat.Text("Continued in the thread.")), chat.Context(chat.Text("The whole of it is attached in the thread."))
	pages, file := d.Pages(chat.InMessage, attached, chat.Context(note...)), d.file
	switch {
	case file != nil:
		pages = []chat.Message{d.page(nil, 1, 1).With(attached)}
	case len(pages) > mostPosts:
		pages = []chat.Message{pages[0].With(attached)}
		file = &chat.File{Name: "upgradebot.txt", Title: d.title, Content: []byte(d.text())}
	case len(pages) > 1:
		pages[0] = pages[0].With(paged)
	}

	posts := []store.Outgoing{{Key: key, Channel: channel, Message: pages[0].With(chat.Context(note...)), Priority: priority}}
	for i, page := range pages[1:] {
		posts = append(posts, store.Outgoing{Key: fmt.Sprintf("%s/%d", key, i+2), Parent: key, Message: page, Priority: priority})
	}
	if file != nil {
		posts = append(posts, store.Outgoing{Key: key + "/file", Parent: key, File: file, Priority: priority})
	}
	if d.attachment != nil {
		posts = append(posts, store.Outgoing{Key: key + "/attachment", Parent: key, File: d.attachment(), Priority: priority})
	}
	return posts
}

// text is the whole document without formatting. Times are in UTC.
func (d *Document) text() string {
	var text strings.Builder
	for _, block := range d.page(d.rows, 1, 1).Blocks {
		if block.Kind != chat.ListBlock {
			text.WriteString("\n" + block.String() + "\n")
		}
		for _, item := range block.Items {
			text.WriteString("- " + plainLine(item) + "\n")
		}
	}
	return strings.TrimPrefix(text.String(), "\n")
}

func plainLine(line chat.Line) string {
	var text strings.Builder
	for _, span := range line {
		text.WriteString(span.String())
		if span.Kind == chat.LinkSpan {
			text.WriteString(": " + span.Target)
		}
	}
	return strings.ReplaceAll(text.String(), "\n", "\n  ")
}
