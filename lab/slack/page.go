package slack

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/upgradebot/upgradebot/lab/slack/internal/blockkit"
)

//go:embed page
var pageFiles embed.FS

func (s *Server) pageRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
		http.ServeFileFS(w, r, pageFiles, "page/index.html")
	})
	mux.Handle("GET /page/", http.FileServerFS(pageFiles))
	mux.HandleFunc("GET /screen", s.serveScreen)
	mux.HandleFunc("POST /act", s.serveAction)
	mux.HandleFunc("GET /files/{ts}", s.serveFile)
	mux.HandleFunc("GET /archives/{channel}/{message}", servePermalink)
	return http.NewCrossOriginProtection().Handler(mux)
}

// Link is the page with m's thread open at m.
func (s *Server) Link(m Message) string {
	return s.URL() + threadFragment(m.Channel, m.TS)
}

func threadFragment(channel, ts string) string {
	return "#" + url.Values{"channel": {channel}, "thread": {ts}}.Encode()
}

func servePermalink(w http.ResponseWriter, r *http.Request) {
	digits := strings.TrimPrefix(r.PathValue("message"), "p")
	point := max(0, len(digits)-6)
	http.Redirect(w, r, "/"+threadFragment(r.PathValue("channel"), digits[:point]+"."+digits[point:]), http.StatusFound)
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	file := s.Current(Message{TS: r.PathValue("ts")}).File
	if file == nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = io.WriteString(w, file.Content)
}

// screen is all that one user can see.
type screen struct {
	Version   int            `json:"version"`
	Now       int64          `json:"now"`
	Command   string         `json:"command"`
	Connected bool           `json:"connected"`
	Users     []User         `json:"users"`
	Channels  []Conversation `json:"channels"`
	Messages  []drawing      `json:"messages"`
	Home      *drawing       `json:"home"`
	Modal     *sheet         `json:"modal"`
}

// sheet is a modal as the page draws it.
type sheet struct {
	drawing
	ID    string `json:"id"`
	Title string `json:"title"`
	Close string `json:"close"`
}

type drawing struct {
	Channel   string          `json:"channel"`
	TS        string          `json:"ts"`
	Thread    string          `json:"thread"`
	Author    string          `json:"author"`
	Ephemeral bool            `json:"ephemeral"`
	Broadcast bool            `json:"broadcast"`
	Edits     int             `json:"edits"`
	Parts     []blockkit.Part `json:"parts"`
	File      string          `json:"file"`
}

func (p *post) drawing() drawing {
	d := drawing{
		Channel: p.channel, TS: p.ts, Thread: p.thread, Author: cmp.Or(p.author, BotUser),
		Ephemeral: p.ephemeral, Broadcast: p.broadcast, Edits: p.edits, Parts: p.shown(),
	}
	if p.file != nil {
		d.File = p.file.Name
	}
	return d
}

// serveScreen answers once the workspace differs from the version that the page has.
func (s *Server) serveScreen(w http.ResponseWriter, r *http.Request) {
	var current screen
	err := s.Until(r.Context(), func() bool {
		current = s.screenOf(r.FormValue("user"))
		return strconv.Itoa(current.Version) != r.FormValue("version")
	})
	if err != nil {
		http.Error(w, "the local Slack has stopped", http.StatusServiceUnavailable)
		return
	}
	writeJSON(w, http.StatusOK, current)
}

func (s *Server) screenOf(user string) screen {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := screen{
		Version: s.version, Now: s.options.Now().Unix(), Command: s.options.Command, Connected: len(s.open) > 0,
		Users: slices.Clone(s.users), Channels: slices.Clone(s.channels),
		Messages: []drawing{},
	}
	for _, p := range s.posts {
		if p.onlyFor == "" || p.onlyFor == user {
			current.Messages = append(current.Messages, p.drawing())
		}
	}
	if home := s.homes[user]; home != nil {
		current.Home = new(home.drawing())
	}
	if m := s.modals[user]; m != nil {
		current.Modal = &sheet{m.drawing(), m.id, m.title, m.close}
	}
	return current
}

// action is a click when it has a Button, a line typed when it has Text, the end of the modal that Close names,
// and else a look at Home.
type action struct {
	User, Channel, TS, Text, Close string
	Button                         *Button
}

func (s *Server) serveAction(w http.ResponseWriter, r *http.Request) {
	var a action
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes)).Decode(&a); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	e, err := s.perform(a)
	if err == nil && e.Latency > AckDeadline {
		err = errors.New("the app did not respond within 3 seconds")
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
	}
}

func (s *Server) perform(a action) (Envelope, error) {
	switch {
	case a.Close != "":
		s.closeModal(a.User, a.Close)
		return Envelope{}, nil
	case a.Button != nil && a.Channel == "":
		return s.ClickButton(a.User, s.Home(a.User), *a.Button)
	case a.Button != nil:
		m := s.Current(Message{TS: a.TS})
		if m.TS == "" {
			return Envelope{}, errors.New("that message was deleted")
		}
		return s.ClickButton(a.User, m, *a.Button)
	case strings.HasPrefix(a.Text, "/"):
		return s.Command(a.User, a.Channel, a.Text)
	case a.Text != "":
		s.Say(a.User, a.Channel, a.Text)
		return Envelope{}, nil
	default:
		return s.OpenHome(a.User)
	}
}
