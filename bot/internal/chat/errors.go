package chat

import (
	"errors"
	"time"
)

// The kinds of failure, for errors.Is.
var (
	// ErrRateLimited means that nothing was done; try again after RetryAfter.
	ErrRateLimited = errors.New("rate limited")
	// ErrUnavailable means that nothing was done, or that the call is safe to repeat.
	ErrUnavailable = errors.New("cannot reach Slack")
	// ErrUnknownOutcome means that a post or upload may have been made.
	ErrUnknownOutcome = errors.New("no clear answer from Slack")
	// ErrDeleted means that the message to edit, or the parent to reply to, is gone.
	ErrDeleted = errors.New("the message was deleted")
	// ErrUneditable means that the message is there but may no longer be edited.
	ErrUneditable = errors.New("the message can no longer be edited")
	ErrArchived   = errors.New("the channel is archived")
	// ErrNotInvited covers a wrong channel id too: Slack hides private channels from non-members.
	ErrNotInvited   = errors.New("the bot cannot post in the channel")
	ErrBadToken     = errors.New("the token is not accepted")
	ErrMissingScope = errors.New("the token lacks a scope")
	// ErrNotFound means that there is no such user or group.
	ErrNotFound = errors.New("no such user or group")
	// ErrThreadLocked means that the thread takes no replies, though the channel takes posts.
	ErrThreadLocked = errors.New("the thread takes no replies")
	// ErrRejected is a known fault of the content, which would be refused again.
	ErrRejected = errors.New("not valid for Slack")
	// ErrRefused is any other refusal, known or not. The same call may be taken later.
	ErrRefused = errors.New("refused by Slack")
)

// Error is a failed call. Its text never holds a token or a response URL.
type Error struct {
	// Kind is one of the Err values.
	Kind error
	// Method is the call that failed, and Detail is Slack's error code or the network's complaint.
	Method string
	Detail string
	// Remedy is what a person can do about it, if anything.
	Remedy     string
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	text := e.Kind.Error()
	if e.Method != "" {
		text = e.Method + ": " + text
	}
	if e.Detail != "" {
		text += " (" + e.Detail + ")"
	}
	if e.Remedy != "" {
		text += "; " + e.Remedy
	}
	return text
}

func (e *Error) Unwrap() error { return e.Kind }

// RetryAfter is how long Slack asked us to wait, or zero.
func RetryAfter(err error) time.Duration {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.RetryAfter
	}
	return 0
}

// Remedy is what a person can do about err, or "".
func Remedy(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Remedy
	}
	return ""
}
