package slack

import (
	"crypto/rand"
	"encoding/json"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/upgradebot/upgradebot/lab/slack/internal/blockkit"
)

const (
	triggerLife   = 3 * time.Second
	maxModalLabel = 24
)

// trigger lets the app open one modal for the person behind a command or click.
type trigger struct {
	user    string
	expires time.Time
	used    bool
}

// modal is the view that is open over one person's screen.
type modal struct {
	post
	id, title, close string
}

func (s *Server) newTrigger(user string) string {
	id := rand.Text()
	s.triggers[id] = &trigger{user: user, expires: s.options.Now().Add(triggerLife)}
	return id
}

func (s *Server) openModal(args url.Values) reply {
	m, refusal := readModal(args.Get("view"))
	t := s.triggers[args.Get("trigger_id")]
	switch {
	case refusal != nil:
		return refusal
	case t == nil:
		return refuse("invalid_trigger_id")
	case t.used:
		return refuse("exchanged_trigger_id")
	case s.options.Now().After(t.expires):
		return refuse("expired_trigger_id")
	}
	t.used = true
	m.id, m.onlyFor, m.ts = "V"+rand.Text(), t.user, s.nextTS()
	return s.show(m)
}

func (s *Server) updateModal(args url.Values) reply {
	m, refusal := readModal(args.Get("view"))
	if refusal != nil {
		return refusal
	}
	for _, old := range s.modals {
		if old.id == args.Get("view_id") {
			m.id, m.onlyFor, m.ts, m.edits = old.id, old.onlyFor, old.ts, old.edits+1
			return s.show(m)
		}
	}
	return refuse("not_found")
}

func (s *Server) show(m *modal) reply {
	s.modals[m.onlyFor] = m
	return reply{"view": reply{"id": m.id, "type": "modal", "team_id": Team, "app_id": appID, "blocks": m.blocks}}
}

func (s *Server) closeModal(user, id string) {
	s.update(func() {
		if m := s.modals[user]; m != nil && m.id == id {
			delete(s.modals, user)
		}
	})
}

type modalLabel struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji bool   `json:"emoji"`
}

func (l modalLabel) valid() bool {
	return l.Type == "plain_text" && l.Text != "" && utf8.RuneCountInString(l.Text) <= maxModalLabel
}

// readModal takes a modal that only shows something: the stand-in has no forms.
func readModal(source string) (*modal, reply) {
	view := struct {
		Type   string          `json:"type"`
		Title  modalLabel      `json:"title"`
		Close  modalLabel      `json:"close"`
		Blocks json.RawMessage `json:"blocks"`
	}{Close: modalLabel{Type: "plain_text", Text: "Close"}}
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&view) != nil || view.Type != "modal" || !view.Title.valid() || !view.Close.valid() {
		return nil, refuse("invalid_arguments", "[ERROR] needs a view of type modal, whose title and close are plain text of 1 to 24 characters")
	}
	if len(source) > maxViewBytes {
		return nil, refuse("view_too_large")
	}
	parts, problems := blockkit.Parse(view.Blocks, maxViewBlocks)
	if problems != nil {
		return nil, refuse("invalid_arguments", problems...)
	}
	return &modal{post: post{content: content{blocks: view.Blocks, parts: parts}}, title: view.Title.Text, close: view.Close.Text}, nil
}

// Modal is the modal that a user has open, or zero.
func (s *Server) Modal(user string) Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m := s.modals[user]; m != nil {
		return m.message()
	}
	return Message{}
}
