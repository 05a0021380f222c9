package slack_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/upgradebot/upgradebot/lab/slack"
)

// These tests speak to the stand-in in raw HTTP, so that they can send what no SDK would.

type answer struct {
	OK      bool
	Error   string
	TS      string
	URL     string
	Message struct {
		Thread string `json:"thread_ts"`
	}
	View     struct{ ID string }
	Messages []struct{ Metadata slack.Metadata }
	Details  struct{ Messages []string } `json:"response_metadata"`
	status   int
	header   http.Header
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func send(t *testing.T, address, contentType, body string) answer {
	t.Helper()
	response, err := http.Post(address, contentType, strings.NewReader(body))
	must(t, err)
	defer response.Body.Close()
	a := answer{status: response.StatusCode, header: response.Header}
	must(t, json.NewDecoder(response.Body).Decode(&a))
	return a
}

// call takes arguments in pairs; the token and channel have defaults.
func call(t *testing.T, s *slack.Server, method string, args ...string) answer {
	t.Helper()
	form := url.Values{"token": {slack.BotToken}, "channel": {slack.Channel}}
	for i := 0; i < len(args); i += 2 {
		form.Set(args[i], args[i+1])
	}
	return send(t, s.APIURL()+method, "application/x-www-form-urlencoded", form.Encode())
}

type payload struct {
	Text        string
	UserID      string `json:"user_id"`
	ResponseURL string `json:"response_url"`
	Trigger     string `json:"trigger_id"`
	User        struct{ ID string }
	Event       struct{ User string }
	Actions     []struct{ Value string }
}

// connect opens a socket that acknowledges every envelope and passes on its payload.
func connect(t *testing.T, s *slack.Server) <-chan payload {
	t.Helper()
	before := s.Connections()
	conn, response, err := websocket.DefaultDialer.Dial(call(t, s, "apps.connections.open", "token", slack.AppToken).URL, nil)
	must(t, err)
	must(t, response.Body.Close())
	payloads := make(chan payload, 100)
	go func() {
		defer close(payloads)
		defer conn.Close()
		for {
			var envelope struct {
				ID      string `json:"envelope_id"`
				Payload payload
			}
			if conn.ReadJSON(&envelope) != nil {
				return
			}
			if envelope.ID != "" && conn.WriteJSON(map[string]string{"envelope_id": envelope.ID}) == nil {
				payloads <- envelope.Payload
			}
		}
	}()
	s.WaitConnected(t, before+1)
	return payloads
}

func plain(text string) string { return `{"type":"plain_text","text":"` + text + `"}` }

func button(label, more string) string {
	return `{"type":"button","text":` + plain(label) + more + `}`
}

func actions(buttons ...string) string {
	return `{"type":"actions","elements":[` + strings.Join(buttons, ",") + `]}`
}

func rich(elements string) string {
	return `{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[` + elements + `]}]}`
}

func blocks(all ...string) string { return "[" + strings.Join(all, ",") + "]" }

func modal(title, text string) string {
	return `{"type":"modal","title":` + plain(title) + `,"blocks":` + blocks(rich(`{"type":"text","text":"`+text+`"}`)) + `}`
}
