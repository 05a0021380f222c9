package view

import (
	"strings"
	"unicode/utf8"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
)

// What a screen of 390 by 844 points holds between a page's title and its footer, as measured in the local Slack.
const (
	phoneLines   = 24
	phoneColumns = 35
	// A button takes the width of its label and this much more, and the height of two lines.
	buttonPadding = 5
)

// splitForPhone keeps the cause and its first fix, and of the other parts those that still fit on one screen.
func (p findingParts) splitForPhone() (first, rest []chat.Block) {
	var later findingParts
	if linesOnPhone(p.blocks()) > phoneLines {
		p.asides, later.asides = nil, p.asides
	}
	if linesOnPhone(p.blocks()) > phoneLines {
		p.otherFixes, later.otherFixes = nil, p.otherFixes
	}
	if linesOnPhone(p.blocks()) > phoneLines {
		p.incident, later.incident = nil, p.incident
	}
	return p.blocks(), later.blocks()
}

// linesOnPhone estimates the height of some blocks.
func linesOnPhone(blocks []chat.Block) (lines int) {
	wrapped := func(columns int) int { return (columns + phoneColumns - 1) / phoneColumns }
	for _, block := range blocks {
		if block.Kind == chat.ButtonsBlock {
			lines += 2 * wrapped(utf8.RuneCountInString(block.String())+(buttonPadding-len("[] "))*len(block.Buttons))
			continue
		}
		for paragraph := range strings.SplitSeq(block.String(), "\n") {
			lines += wrapped(utf8.RuneCountInString(paragraph))
		}
	}
	return lines
}
