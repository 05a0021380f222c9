package slack

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/upgradebot/upgradebot/lab/slack/internal/blockkit"
)

// post is a stored message or Home tab.
type post struct {
	content
	channel, ts, thread string
	// author is empty for the bot. onlyFor is the one reader of an ephemeral or direct message.
	author, onlyFor string
	ephemeral       bool
	broadcast       bool
	edits           int
	metadata        *Metadata
	file            *File
	read            *Message
}

func (s *Server) add(p *post) *post {
	p.ts = s.nextTS()
	s.posts = append(s.posts, p)
	return p
}

func (s *Server) remove(p *post) {
	s.posts = slices.DeleteFunc(s.posts, func(other *post) bool { return other == p })
}

func (s *Server) find(channel, ts string) *post {
	for _, p := range slices.Backward(s.posts) {
		if p.ts == ts && p.channel == channel {
			return p
		}
	}
	return nil
}

// findLasting is find for the Web API, to which ephemeral messages do not exist.
func (s *Server) findLasting(channel, ts string) *post {
	if p := s.find(channel, ts); p != nil && !p.ephemeral {
		return p
	}
	return nil
}

// threadOf is the thread that a reply to ts joins. A reply to a deleted parent joins none.
func (s *Server) threadOf(channel, ts string) string {
	if parent := s.findLasting(channel, ts); parent != nil {
		return cmp.Or(parent.thread, parent.ts)
	}
	return ""
}

func (s *Server) countReplies(parent string) (replies int) {
	for _, p := range s.posts {
		if p.thread == parent && !p.ephemeral {
			replies++
		}
	}
	return replies
}

// directReader is the person whose conversation with the app has this id, or "".
func (s *Server) directReader(channel string) string {
	for _, u := range s.users {
		if directChannel(u.ID) == channel {
			return u.ID
		}
	}
	return ""
}

func directChannel(user string) string { return "D" + user[1:] }

func (s *Server) refuseReading(channel string) reply {
	switch c := s.channel(channel); {
	case c == nil, c.Private && c.Uninvited:
		return refuse("channel_not_found")
	case c.Uninvited:
		return refuse("not_in_channel")
	}
	return nil
}

func (s *Server) refuseWriting(channel string) reply {
	refusal := s.refuseReading(channel)
	if refusal == nil && s.channel(channel).Archived {
		return refuse("is_archived")
	}
	return refusal
}

func (s *Server) postMessage(args url.Values) reply {
	p := &post{channel: args.Get("channel"), metadata: readMetadata(args), broadcast: isSet(args, "reply_broadcast")}
	if s.user(p.channel) != nil {
		p.channel = directChannel(p.channel)
	}
	if p.onlyFor = s.directReader(p.channel); p.onlyFor == "" {
		if refusal := s.refuseWriting(p.channel); refusal != nil {
			return refusal
		}
	}
	var refusal reply
	if p.content, refusal = readContent(args); refusal != nil {
		return refusal
	}
	p.thread = s.threadOf(p.channel, args.Get("thread_ts"))
	s.add(p)
	return reply{"channel": p.channel, "ts": p.ts, "message": p.wire(true)}
}

func (s *Server) postEphemeral(args url.Values) reply {
	channel, user := args.Get("channel"), args.Get("user")
	if refusal := s.refuseWriting(channel); refusal != nil {
		return refusal
	}
	if s.user(user) == nil {
		return refuse("user_not_in_channel")
	}
	c, refusal := readContent(args)
	if refusal != nil {
		return refusal
	}
	thread := s.threadOf(channel, args.Get("thread_ts"))
	// Slack takes an ephemeral reply to a message that has no thread yet, and shows it nowhere.
	if thread != "" && s.countReplies(thread) == 0 {
		return reply{"message_ts": s.nextTS()}
	}
	p := s.add(&post{content: c, channel: channel, thread: thread, onlyFor: user, ephemeral: true})
	return reply{"message_ts": p.ts}
}

// ownPost finds the bot's message that a call wants to change.
func (s *Server) ownPost(args url.Values, notOurs string) (*post, reply) {
	c, p := s.channel(args.Get("channel")), s.findLasting(args.Get("channel"), args.Get("ts"))
	switch {
	case c == nil, c.Private && c.Uninvited:
		return nil, refuse("channel_not_found")
	case c.Archived:
		return nil, refuse("is_inactive")
	case p == nil:
		return nil, refuse("message_not_found")
	case p.author != "":
		return nil, refuse(notOurs)
	}
	return p, nil
}

func (s *Server) updateMessage(args url.Values) reply {
	p, refusal := s.ownPost(args, "cant_update_message")
	if refusal != nil {
		return refusal
	}
	c, refusal := readContent(args)
	switch {
	case refusal != nil:
		return refusal
	case utf8.RuneCountInString(c.text) > maxEditedText:
		return refuse("msg_too_long")
	case p.hasRichText() && c.parts != nil && !c.hasRichText():
		return refuse("block_mismatch")
	}
	p.content, p.metadata = c, cmp.Or(readMetadata(args), p.metadata)
	p.edits++
	return reply{"channel": p.channel, "ts": p.ts, "text": p.text, "message": p.wire(true)}
}

func (s *Server) deleteMessage(args url.Values) reply {
	p, refusal := s.ownPost(args, "cant_delete_message")
	if refusal != nil {
		return refusal
	}
	s.remove(p)
	return reply{"channel": p.channel, "ts": p.ts}
}

func (s *Server) permalink(args url.Values) reply {
	if s.channel(args.Get("channel")) == nil {
		return refuse("channel_not_found")
	}
	p := s.findLasting(args.Get("channel"), args.Get("message_ts"))
	if p == nil {
		return refuse("message_not_found")
	}
	return reply{"channel": p.channel, "permalink": s.URL() + "archives/" + p.channel + "/p" + strings.Replace(p.ts, ".", "", 1)}
}

func (s *Server) publishHome(args url.Values) reply {
	user, source := args.Get("user_id"), args.Get("view")
	var view struct {
		Type   string          `json:"type"`
		Blocks json.RawMessage `json:"blocks"`
	}
	if json.Unmarshal([]byte(source), &view) != nil || view.Type != "home" || s.user(user) == nil {
		return refuse("invalid_arguments", "[ERROR] needs a user_id and a view of type home")
	}
	if len(source) > maxViewBytes {
		return refuse("view_too_large")
	}
	parts, problems := blockkit.Parse(view.Blocks, maxViewBlocks)
	if problems != nil {
		return refuse("invalid_arguments", problems...)
	}
	home := &post{content: content{blocks: view.Blocks, parts: parts}, onlyFor: user, ts: s.nextTS()}
	if old := s.homes[user]; old != nil {
		home.edits = old.edits + 1
	}
	s.homes[user] = home
	return reply{"view": homeView(user, view.Blocks)}
}

func homeView(user string, blocks json.RawMessage) reply {
	return reply{"id": "V" + user, "type": "home", "team_id": Team, "app_id": appID, "blocks": blocks}
}

// wire is the message as the Web API shows it.
func (p *post) wire(withPayload bool) reply {
	m := reply{"type": "message", "ts": p.ts, "text": p.text, "user": cmp.Or(p.author, BotUser), "team": Team}
	if p.author == "" {
		m["bot_id"], m["app_id"] = botID, appID
	}
	if p.blocks != nil {
		m["blocks"] = p.blocks
	}
	if p.thread != "" {
		m["thread_ts"] = p.thread
	}
	if p.file != nil {
		m["files"] = []reply{{"id": p.file.ID, "name": p.file.Name, "title": p.file.Title, "size": len(p.file.Content)}}
	}
	if p.metadata != nil {
		m["metadata"] = Metadata{EventType: p.metadata.EventType}
		if withPayload {
			m["metadata"] = p.metadata
		}
	}
	return m
}
