package slack

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const maxRequestBytes = 16 << 20

// reply is the JSON of an answer, whose shape differs with each method.
type reply map[string]any

func refuse(code string, details ...string) reply {
	r := reply{"ok": false, "error": code}
	if details != nil {
		r["response_metadata"] = reply{"messages": details}
	}
	return r
}

func (r reply) refusal() string {
	code, _ := r["error"].(string)
	return code
}

// A method runs under the server's lock.
type method struct {
	run       func(*Server, url.Values) reply
	perMinute int
	// scopes holds the scope needed; or two, for public and for private channels.
	scopes []string
}

const (
	postMessage = "chat.postMessage"
	openSocket  = "apps.connections.open"
)

var methods = map[string]method{
	openSocket:                     {(*Server).openConnection, 1, nil},
	"auth.test":                    {(*Server).authTest, 600, nil},
	postMessage:                    {(*Server).postMessage, 60, []string{"chat:write"}},
	"chat.update":                  {(*Server).updateMessage, 50, []string{"chat:write"}},
	"chat.delete":                  {(*Server).deleteMessage, 50, []string{"chat:write"}},
	"chat.postEphemeral":           {(*Server).postEphemeral, 100, []string{"chat:write"}},
	"chat.getPermalink":            {(*Server).permalink, 600, nil},
	"conversations.history":        {(*Server).history, 50, []string{"channels:history", "groups:history"}},
	"conversations.replies":        {(*Server).replies, 50, []string{"channels:history", "groups:history"}},
	"conversations.info":           {(*Server).conversationInfo, 50, []string{"channels:read", "groups:read"}},
	"users.info":                   {(*Server).userInfo, 100, []string{"users:read"}},
	"usergroups.users.list":        {(*Server).groupMembers, 20, []string{"usergroups:read"}},
	"files.getUploadURLExternal":   {(*Server).beginUpload, 100, []string{"files:write"}},
	"files.completeUploadExternal": {(*Server).completeUpload, 100, []string{"files:write"}},
	"views.open":                   {(*Server).openModal, 100, nil},
	"views.update":                 {(*Server).updateModal, 100, nil},
	"views.publish":                {(*Server).publishHome, 100, nil},
}

// ScopesFor lists the bot scopes that a method needs to work in public and private channels.
func ScopesFor(method string) []string { return slices.Clone(methods[method].scopes) }

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	args, err := arguments(w, r)
	if err != nil {
		writeJSON(w, http.StatusOK, refuse("invalid_arguments", err.Error()))
		return
	}
	name := r.PathValue("method")
	token := cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.PostForm.Get("token"))
	args.Del("token")
	s.exchange(w, r, Call{Method: name, Args: args}, func() (int, reply) {
		if token == BotToken {
			w.Header().Set("X-OAuth-Scopes", strings.Join(s.scopes, ","))
		}
		return http.StatusOK, s.invoke(name, token, args)
	})
}

func (s *Server) invoke(name, token string, args url.Values) reply {
	m, known := methods[name]
	switch {
	case !known:
		return refuse("unknown_method")
	case token == "":
		return refuse("not_authed")
	case token != BotToken && token != AppToken:
		return refuse("invalid_auth")
	case s.revoked:
		return refuse("token_revoked")
	case (token == AppToken) != (name == openSocket):
		return refuse("not_allowed_token_type")
	}
	if needed := s.scopeNeeded(m, args.Get("channel")); needed != "" && !slices.Contains(s.scopes, needed) {
		return reply{"ok": false, "error": "missing_scope", "needed": needed, "provided": strings.Join(s.scopes, ",")}
	}
	answer := m.run(s, args)
	answer["ok"] = answer.refusal() == ""
	return answer
}

func (s *Server) scopeNeeded(m method, channel string) string {
	if len(m.scopes) == 0 {
		return ""
	}
	if c := s.channel(channel); c != nil && c.Private {
		return m.scopes[len(m.scopes)-1]
	}
	return m.scopes[0]
}

// arguments reads a form, a query or a JSON object, whose nested values stay JSON as in a form.
func arguments(w http.ResponseWriter, r *http.Request) (url.Values, error) {
	r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		err := r.ParseForm()
		return r.Form, err
	}
	args := r.URL.Query()
	body, err := io.ReadAll(r.Body)
	if err != nil || len(body) == 0 {
		return args, err
	}
	var object map[string]json.RawMessage
	if err := json.Unmarshal(body, &object); err != nil {
		return nil, err
	}
	for key, raw := range object {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		args.Set(key, text)
	}
	return args, nil
}

func isSet(args url.Values, flag string) bool {
	return args.Get(flag) == "true" || args.Get(flag) == "1"
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have left
}
