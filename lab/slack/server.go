// Package slack is a local, strict stand-in for Slack: the Web API and Socket Mode for an
// unmodified client, a Go API that plays the people in the workspace, and a web page that shows
// it all. It refuses what Slack is documented or reported to refuse.
//
//	s := slack.New(t)
//	// Start the bot on s.APIURL() with slack.BotToken and slack.AppToken.
//	m := s.WaitMessage(t, "prod-east", "[Resume master pool]")
//	s.WaitConnected(t, 1)
//	_, err := s.Click(slack.Approver, m, "Resume master pool")
package slack

import (
	"cmp"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"
)

// Options are all optional.
type Options struct {
	// Addr is where to listen; the default is a free port on loopback.
	Addr string
	// TLS serves https and wss with a certificate that only CA vouches for.
	TLS bool
	// RateLimits enforces Slack's limits on each method from the start.
	RateLimits bool
	// Command is the app's slash command; the default is "/upgrade".
	Command string
	// Now stamps messages and expires response URLs and triggers. Give it the bot's clock, if that is not real.
	Now func() time.Time
}

// Server is one workspace with one installed app.
type Server struct {
	options Options
	http    *httptest.Server
	closed  chan struct{}
	close   sync.Once
	running sync.WaitGroup

	mu sync.Mutex
	// changed is closed and replaced whenever anything below changes.
	changed chan struct{}
	version int
	lastTS  time.Time
	workspace
	traffic
	sockets
	posts     []*post
	homes     map[string]*post
	modals    map[string]*modal
	triggers  map[string]*trigger
	uploads   map[string]*upload
	responses map[string]*responseURL
}

// Start serves a workspace until Close.
func Start(options Options) (*Server, error) {
	listener, err := net.Listen("tcp", cmp.Or(options.Addr, "127.0.0.1:0"))
	if err != nil {
		return nil, fmt.Errorf("start the local Slack: %w", err)
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	options.Command = cmp.Or(options.Command, "/upgrade")
	s := &Server{
		options:   options,
		closed:    make(chan struct{}),
		changed:   make(chan struct{}),
		workspace: newWorkspace(),
		traffic:   newTraffic(options.RateLimits),
		sockets:   sockets{tickets: map[string]bool{}, unacked: map[string]chan []byte{}},
		homes:     map[string]*post{},
		modals:    map[string]*modal{},
		triggers:  map[string]*trigger{},
		uploads:   map[string]*upload{},
		responses: map[string]*responseURL{},
	}
	s.http = &httptest.Server{Listener: listener, Config: &http.Server{Handler: s.routes(), ReadHeaderTimeout: time.Minute}}
	if options.TLS {
		// A client that distrusts the certificate reports that itself.
		s.http.Config.ErrorLog = log.New(io.Discard, "", 0)
		s.http.StartTLS()
	} else {
		s.http.Start()
	}
	return s, nil
}

// New starts a workspace that ends with the test.
func New(t testing.TB, options ...Options) *Server {
	t.Helper()
	s, err := Start(append(options, Options{})[0])
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/api/{method}", s.serveAPI)
	mux.HandleFunc("GET /link/", s.serveSocket)
	mux.HandleFunc("POST /respond/{id}", s.serveResponseURL)
	mux.HandleFunc("POST /upload/{id}", s.serveUpload)
	mux.Handle("/", s.pageRoutes())
	return mux
}

// Close ends every connection and waits for the server's goroutines.
func (s *Server) Close() {
	s.close.Do(func() {
		close(s.closed)
		s.http.Close()
		s.DropSockets()
		s.running.Wait()
	})
}

// URL is the web page.
func (s *Server) URL() string { return s.http.URL + "/" }

// APIURL is what stands in for https://slack.com/api/.
func (s *Server) APIURL() string { return s.http.URL + "/api/" }

// CA is the certificate to trust under Options.TLS, as PEM.
func (s *Server) CA() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.http.Certificate().Raw})
}

// update runs change under the lock and wakes whoever waits.
func (s *Server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.version++
	close(s.changed)
	s.changed = make(chan struct{})
}

// nextTS gives a timestamp later than every earlier one.
func (s *Server) nextTS() string {
	now := s.options.Now().Truncate(time.Microsecond)
	if !now.After(s.lastTS) {
		now = s.lastTS.Add(time.Microsecond)
	}
	s.lastTS = now
	return fmt.Sprintf("%010d.%06d", now.Unix(), now.Nanosecond()/1000)
}
