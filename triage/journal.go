package triage

import (
	"context"
	"strings"
)

// Journal returns the last lines that a systemd unit logged on a node, as journalctl prints them. A source has them only
// if it has the method Journal(ctx context.Context, node, unit string) string, as a must-gather does. They only add to
// a finding, so their lack is no blind spot.
func (c *Cluster) Journal(node, unit string) []string {
	c.mustDeclare(Logs)
	source, ok := c.reader.source.(interface {
		Journal(ctx context.Context, node, unit string) string
	})
	if !ok {
		return nil
	}
	type key struct{ node, unit string }
	lines, _ := remember(c.reader, key{node, unit}, func() ([]string, State) {
		return strings.FieldsFunc(source.Journal(c.reader.ctx, node, unit), func(r rune) bool { return r == '\n' || r == '\r' }), Found
	})
	return lines
}
