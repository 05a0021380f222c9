package chat

import (
	"context"
	"time"
)

// Service is all that the bot asks of Slack. No method retries or waits out a rate limit; each
// has a timeout, and fails with an *Error.
type Service interface {
	Poster
	Responder
	Directory
	Inspector
}

// Poster writes what everybody in a channel sees.
type Poster interface {
	// Post sends a message. After ErrUnknownOutcome, Find it before posting again. A reply whose
	// parent is gone is taken back and gives ErrDeleted.
	Post(ctx context.Context, p Post) (Ref, error)
	// Edit replaces a message, and is safe to repeat. It gives ErrDeleted if the message is gone.
	Edit(ctx context.Context, ref Ref, m Message) error
	// Find looks for an earlier Post or Upload. It gives ErrMissingScope where the history scopes
	// are withheld, and ErrDeleted if the thread is gone.
	Find(ctx context.Context, s Search) (ref Ref, found bool, err error)
	// Upload shares a file in a channel, or in a thread when thread is a parent's TS. For a direct message the channel
	// is that of the Ref which Post gave, not the user.
	Upload(ctx context.Context, channel, thread string, f File) error
	Permalink(ctx context.Context, ref Ref) (string, error)
}

// Responder writes what one person sees.
type Responder interface {
	// Respond answers a command or click with one ephemeral message, in the clicked message's thread if it has one,
	// and as a Popup. It leaves the clicked message alone. From the Home tab it sends a direct message.
	Respond(ctx context.Context, to Origin, m Message) error
	// Popup shows m, without its buttons, over the place where a public message was clicked, if it can. Slow work
	// calls it at once, and answers to the Origin that it returns, which rewrites the same popup.
	Popup(ctx context.Context, to Origin, m Message) Origin
	// Replace overwrites the private answer that was clicked, as when turning a page. It never
	// overwrites a public message: there it is Respond.
	Replace(ctx context.Context, clicked Click, m Message) error
	// DeleteOriginal removes the private answer that was clicked, and never a public message.
	DeleteOriginal(ctx context.Context, clicked Click) error
	PublishHome(ctx context.Context, user string, m Message) error
}

// Directory says who people are. It caches nothing, so a removed approver is refused at once.
type Directory interface {
	User(ctx context.Context, id string) (Person, error)
	GroupMembers(ctx context.Context, group string) ([]string, error)
}

// Inspector checks the installation.
type Inspector interface {
	// Identity tests the bot token.
	Identity(ctx context.Context) (Identity, error)
	// CheckAppToken tests the app token without opening a socket, so it takes no click away
	// from a running bot.
	CheckAppToken(ctx context.Context) error
	Channel(ctx context.Context, id string) (ChannelInfo, error)
}

// Ref names a posted message.
type Ref struct {
	Channel string `json:"channel"`
	TS      string `json:"ts"`
}

// Post is a message on its way to a channel.
type Post struct {
	Channel string
	// Thread is the parent's TS, for a reply.
	Thread string
	// Broadcast shows a reply in the channel too.
	Broadcast bool
	// Key is stored in the message's metadata for Find. Members of the channel can read it.
	Key     string
	Message Message
}

// Search describes a Post by its Key, or an Upload by its FileName, since files have no metadata.
type Search struct {
	Channel  string
	Thread   string
	Key      string
	FileName string
	// Since is when the first attempt began. Find allows for clock skew.
	Since time.Time
}

// File is an attachment.
type File struct {
	Name    string `json:"name"`
	Title   string `json:"title,omitempty"`
	Content []byte `json:"content"`
}

// Person is a Slack account.
type Person struct {
	ID   string
	Name string
	// Outsider is set for another workspace, unless it is in our Enterprise Grid organisation.
	Outsider bool
	Guest    bool
	Bot      bool
	Deleted  bool
}

// FullMember reports whether p is a live, human, non-guest member of our own organisation.
func (p Person) FullMember() bool { return !p.Outsider && !p.Guest && !p.Bot && !p.Deleted }

// Identity is who the bot token belongs to, and what it may do.
type Identity struct {
	Team       string
	TeamName   string
	Enterprise string
	BotUser    string
	BotName    string
	Scopes     []string
}

// ChannelInfo is a channel as the bot sees it.
type ChannelInfo struct {
	ID       string
	Name     string
	Member   bool
	Archived bool
	Private  bool
	// Shared is set when people of another organisation can read the channel.
	Shared bool
}

// Scope is a permission of the bot token.
type Scope struct {
	Name string
	// Without says what is lost if the scope is withheld.
	Without string
	// Required is set when the bot is of no use without it.
	Required bool
}

// Scopes are all the scopes that the bot uses: the same as in the app manifest.
var Scopes = []Scope{
	{"chat:write", "nothing can be posted", true},
	{"commands", "the slash command does not exist", true},
	{"users:read", "nobody can approve a fix, since guests and outsiders cannot be told from members", true},
	{"usergroups:read", "approvers named by user group are refused", false},
	{"files:write", "reports, long lists and the files of a support case cannot be attached", false},
	{"channels:history", "a post to a public channel may be repeated when Slack's reply is lost", false},
	{"groups:history", "a post to a private channel may be repeated when Slack's reply is lost", false},
	{"channels:read", "doctor cannot check that the bot is in a public channel", false},
	{"groups:read", "doctor cannot check that the bot is in a private channel", false},
}
