package chat

import (
	"context"
	"time"
)

// Handler takes what people do. Each call has its own goroutine and comes after Slack was
// acknowledged, so it may take its time; it answers through a Responder. An envelope that Slack
// repeats to the same process is dropped, but another replica may get it, and people click twice.
type Handler interface {
	Command(ctx context.Context, c Command)
	Click(ctx context.Context, c Click)
	HomeOpened(ctx context.Context, h HomeOpened)
}

// ClickKeeper is a Handler that stores each click before Slack is told that it arrived.
type ClickKeeper interface {
	// Keep stores a click before ctx ends, and reports whether it is new. Only a new one is handed to Click.
	// After an error Slack is not acknowledged, and so shows the person that the click failed.
	Keep(ctx context.Context, c Click) (isNew bool, err error)
}

// Origin says who acted and where, and so where a private answer goes.
type Origin struct {
	User string `json:"user"`
	// Team is the user's own workspace. Directory.User says whether that is ours.
	Team string `json:"team,omitempty"`
	// Channel is empty in the Home tab.
	Channel string `json:"channel,omitempty"`
	// Thread is the parent's TS when the clicked message is a reply, or has one.
	Thread string `json:"thread,omitempty"`
	// ResponseURL is good for 5 answers in 30 minutes. It is a credential: keep it out of logs.
	ResponseURL string `json:"-"`
	// Trigger opens one popup, within 3 seconds of a click on a public message. Keep it out of logs too.
	Trigger string `json:"-"`
	// View is the popup that this click has opened.
	View string `json:"-"`
}

// Command is a slash command.
type Command struct {
	Origin
	// Name is the command with its slash, such as "/upgrade".
	Name string
	// Text is the rest as it was typed: Slack's entities and auto-links are undone.
	Text string
}

// Click is the press of a Button, after its confirm dialog if it has one.
type Click struct {
	Origin
	// ID is the same each time that Slack delivers this press, and differs for the next press.
	ID string `json:"id"`
	// At is when it reached the bot.
	At     time.Time `json:"at"`
	Action string    `json:"action"`
	Value  string    `json:"value"`
	// Message is the message that holds the button; zero in the Home tab.
	Message Ref `json:"message"`
	// Private is set when that message is ephemeral, Home when the button is in the Home tab.
	Private bool `json:"private,omitempty"`
	Home    bool `json:"home,omitempty"`
}

// HomeOpened says that somebody is looking at the Home tab.
type HomeOpened struct {
	User string
}
