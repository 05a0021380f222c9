package chat

import (
	"strings"
	"time"
)

// String is the message as plain text, a block a line, for tests and logs.
func (m Message) String() string {
	if len(m.Blocks) == 0 {
		return m.Fallback
	}
	lines := make([]string, len(m.Blocks))
	for i, b := range m.Blocks {
		lines[i] = b.String()
	}
	return strings.Join(lines, "\n")
}

// AllButtons lists the message's buttons in order.
func (m Message) AllButtons() []Button {
	var buttons []Button
	for _, b := range m.Blocks {
		buttons = append(buttons, b.Buttons...)
	}
	return buttons
}

// String is the block as plain text, with buttons as "[label]".
func (b Block) String() string {
	var parts []string
	switch b.Kind {
	case DividerBlock:
		return "---"
	case ListBlock:
		for _, item := range b.Items {
			parts = append(parts, "• "+plain(item))
		}
		return strings.Join(parts, "\n")
	case ButtonsBlock:
		for _, button := range b.Buttons {
			parts = append(parts, "["+button.Label+"]")
		}
		return strings.Join(parts, " ")
	default:
		return plain(b.Spans)
	}
}

// String is the span as plain text, with times in UTC and mentions as "@id".
func (s Span) String() string {
	switch s.Kind {
	case TimeSpan, AgoSpan:
		return time.Unix(s.Unix, 0).UTC().Format("2 Jan 2006 15:04 UTC")
	case ClockSpan:
		return time.Unix(s.Unix, 0).UTC().Format("15:04 UTC")
	case UserSpan, GroupSpan:
		return "@" + s.Target
	case ChannelSpan:
		return "#" + s.Target
	case LinkSpan:
		if s.Text == "" {
			return s.Target
		}
	}
	return s.Text
}

func plain(spans []Span) string {
	var b strings.Builder
	for _, s := range spans {
		b.WriteString(s.String())
	}
	return b.String()
}
