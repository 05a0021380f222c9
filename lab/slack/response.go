package slack

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"time"
)

const (
	responseURLUses = 5
	responseURLLife = 30 * time.Minute
)

// responseURL is the way back to the person behind one command or click.
type responseURL struct {
	user, channel string
	// clicked is the TS of the message that held the button; empty for a command.
	clicked string
	expires time.Time
	uses    int
}

func (s *Server) newResponseURL(user, channel, clicked string) string {
	id := rand.Text()
	s.responses[id] = &responseURL{user: user, channel: channel, clicked: clicked, expires: s.options.Now().Add(responseURLLife)}
	return s.URL() + "respond/" + id
}

func (s *Server) serveResponseURL(w http.ResponseWriter, r *http.Request) {
	args, err := arguments(w, r)
	if err != nil {
		writeJSON(w, http.StatusBadRequest, refuse("invalid_payload"))
		return
	}
	s.exchange(w, r, Call{Method: ResponseURL, Args: args}, func() (int, reply) {
		to := s.responses[r.PathValue("id")]
		switch {
		case to == nil || s.options.Now().After(to.expires):
			return http.StatusNotFound, refuse("expired_url")
		case to.uses == responseURLUses:
			return http.StatusNotFound, refuse("used_url")
		}
		to.uses++
		if refusal := s.respond(to, args); refusal != nil {
			return http.StatusBadRequest, refusal
		}
		return http.StatusOK, reply{"ok": true}
	})
}

func (s *Server) respond(to *responseURL, args url.Values) reply {
	original := s.find(to.channel, to.clicked)
	if isSet(args, "delete_original") {
		s.remove(original)
		if args.Get("text") == "" && args.Get("blocks") == "" {
			return nil
		}
		original = nil
	}
	c, refusal := readContent(args)
	if refusal != nil {
		return refusal
	}
	// The trap that real apps fall into: after a click, replacing is the default.
	if original != nil && args.Get("replace_original") != "false" {
		original.content = c
		original.edits++
		return nil
	}
	p := &post{content: c, channel: to.channel}
	// Slack documents thread_ts only with in_channel.
	if args.Get("response_type") == "in_channel" {
		p.thread = s.threadOf(to.channel, args.Get("thread_ts"))
	} else {
		p.onlyFor, p.ephemeral = to.user, true
	}
	s.add(p)
	return nil
}
