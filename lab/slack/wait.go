package slack

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"
)

// Patience is how long the Wait methods wait.
const Patience = time.Minute

// Until tests done after each change in the workspace, until it holds or ctx ends.
func (s *Server) Until(ctx context.Context, done func() bool) error {
	for {
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		if done() {
			return nil
		}
		select {
		case <-changed:
		case <-s.closed:
			return context.Canceled
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Wait is Until for a test, which it fails with the transcript. done may depend only on the workspace.
func (s *Server) Wait(t testing.TB, what string, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	if err := s.Until(ctx, done); err != nil {
		t.Fatalf("gave up waiting for %s. The local Slack holds:\n%s", what, s.Transcript())
	}
}

// WaitConnected waits until the app has at least n sockets open. Each bot opens two.
func (s *Server) WaitConnected(t testing.TB, n int) {
	t.Helper()
	s.Wait(t, fmt.Sprintf("%d open sockets", n), func() bool { return s.Connections() >= n })
}

// WaitMessage waits for a public message or reply that shows all of the texts, and gives the oldest.
func (s *Server) WaitMessage(t testing.TB, texts ...string) Message {
	t.Helper()
	return s.waitAmong(t, "a message", texts, s.All)
}

// WaitReply is WaitMessage within one thread.
func (s *Server) WaitReply(t testing.TB, parent Message, texts ...string) Message {
	t.Helper()
	return s.waitAmong(t, "a reply to "+parent.TS, texts, func() []Message { return s.Thread(parent) })
}

// WaitPrivate waits for a private message to user that shows all of the texts, and gives the newest.
func (s *Server) WaitPrivate(t testing.TB, user string, texts ...string) Message {
	t.Helper()
	return s.waitAmong(t, "a private message to "+user, texts, func() []Message {
		messages := s.Private(user)
		slices.Reverse(messages)
		return messages
	})
}

// WaitHome waits until a user's Home tab shows all of the texts.
func (s *Server) WaitHome(t testing.TB, user string, texts ...string) Message {
	t.Helper()
	return s.waitAmong(t, "the Home tab of "+user, texts, func() []Message { return []Message{s.Home(user)} })
}

// WaitModal waits until the modal that a user has open shows all of the texts.
func (s *Server) WaitModal(t testing.TB, user string, texts ...string) Message {
	t.Helper()
	return s.waitAmong(t, "a modal for "+user, texts, func() []Message { return []Message{s.Modal(user)} })
}

// Ask types a command, and waits for the next private answer to that user.
func (s *Server) Ask(t testing.TB, user, channel, line string) Message {
	t.Helper()
	var asked string
	s.update(func() { asked = s.nextTS() })
	if _, err := s.Command(user, channel, line); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return s.waitAmong(t, "an answer to "+line, nil, func() []Message {
		return slices.DeleteFunc(s.Private(user), func(m Message) bool { return m.TS < asked })
	})
}

func (s *Server) waitAmong(t testing.TB, what string, texts []string, among func() []Message) (found Message) {
	t.Helper()
	s.Wait(t, fmt.Sprintf("%s with %q", what, texts), func() bool {
		return slices.ContainsFunc(among(), func(m Message) bool {
			found = m
			return m.TS != "" && m.Contains(texts...)
		})
	})
	return found
}
