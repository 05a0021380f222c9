package slack

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"

	"github.com/upgradebot/upgradebot/lab/slack/internal/blockkit"
)

const (
	maxMessageBlocks = 50
	maxViewBlocks    = 100
	maxViewBytes     = 250_000
	// maxBlocksBytes is undocumented, and lower than any size at which Slack is reported to refuse.
	maxBlocksBytes = 12_000
	maxPostedText  = 40_000
	maxEditedText  = 4_000
)

// content is what a message says.
type content struct {
	text   string
	blocks json.RawMessage
	parts  []blockkit.Part
}

// readContent takes text and blocks from a call, or gives Slack's refusal.
func readContent(args url.Values) (content, reply) {
	c := content{text: args.Get("text")}
	if runes := []rune(c.text); len(runes) > maxPostedText {
		c.text = string(runes[:maxPostedText])
	}
	if blocks := []byte(args.Get("blocks")); len(blocks) > 0 {
		if !json.Valid(blocks) {
			return c, refuse("invalid_blocks_format")
		}
		parts, problems := blockkit.Parse(blocks, maxMessageBlocks)
		if problems != nil {
			return c, refuse("invalid_blocks", problems...)
		}
		if len(blocks) > maxBlocksBytes {
			return c, refuse("msg_blocks_too_long")
		}
		c.blocks, c.parts = blocks, parts
	}
	if c.text == "" && c.parts == nil {
		return c, refuse("no_text")
	}
	return c, nil
}

// shown is what a client draws: the blocks, or the text where there are none.
func (c content) shown() []blockkit.Part {
	if c.parts != nil || c.text == "" {
		return c.parts
	}
	return []blockkit.Part{c.textPart()}
}

func (c content) textPart() blockkit.Part {
	return blockkit.Part{Kind: "text", Lines: [][]blockkit.Run{blockkit.Mrkdwn(c.text, false)}}
}

func (c content) hasRichText() bool {
	return slices.ContainsFunc(c.parts, func(p blockkit.Part) bool { return p.Rich })
}

// Metadata is what an app attaches to a message.
type Metadata struct {
	EventType    string         `json:"event_type"`
	EventPayload map[string]any `json:"event_payload,omitempty"`
}

var eventType = regexp.MustCompile(`^\w{1,255}$`)

// readMetadata drops bad metadata in silence, as Slack does.
func readMetadata(args url.Values) *Metadata {
	var m Metadata
	if json.Unmarshal([]byte(args.Get("metadata")), &m) != nil || !eventType.MatchString(m.EventType) || m.EventPayload == nil {
		return nil
	}
	return &m
}
