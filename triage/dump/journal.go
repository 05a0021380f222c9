package dump

import (
	"compress/gzip"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump/internal/unpack"
)

// A journalKey names a unit's journal on one node or, with no node, on all the nodes of a role.
type journalKey struct{ node, unit string }

// journalUnits are those that a playbook quotes.
var journalUnits = []string{"kubelet", "rpm-ostreed", "ostree-finalize-staged"}

// locateJournal reads host_service_logs/ROLE/UNIT_service.log and nodes/NODE/NODE_logs_kubelet.gz.
func locateJournal(parts []string) (journalKey, bool) {
	if len(parts) < 3 {
		return journalKey{}, false
	}
	top, folder, base := parts[len(parts)-3], parts[len(parts)-2], parts[len(parts)-1]
	if top == "nodes" && base == folder+"_logs_kubelet.gz" {
		return journalKey{folder, "kubelet"}, true
	}
	unit, found := strings.CutSuffix(base, "_service.log")
	return journalKey{unit: unit}, found && top == "host_service_logs" && slices.Contains(journalUnits, unit)
}

// Journal returns the end of a unit's journal on a node, or "" if the capture has none.
func (c *Capture) Journal(_ context.Context, node, unit string) string {
	if c.recording != nil {
		if i := slices.IndexFunc(c.recording.Journals, func(j savedJournal) bool { return j.Node == node && j.Unit == unit }); i >= 0 {
			return c.recording.Journals[i].Text
		}
	}
	for _, f := range c.journals[journalKey{node, unit}] {
		text, err := c.gunzipTail(f)
		if err != nil {
			c.broken(f.Name, err)
		} else if text != "" {
			return text
		}
	}
	var text strings.Builder
	for _, f := range c.journals[journalKey{unit: unit}] {
		data, err := f.Lines(logTail)
		if err != nil {
			c.broken(f.Name, err)
		}
		for line := range strings.Lines(string(data)) {
			// The fourth word is the host's name, which may lack the node's domain or add one.
			if words := strings.Fields(line); len(words) > 3 && (strings.HasPrefix(node+".", words[3]+".") || strings.HasPrefix(words[3], node+".")) {
				text.WriteString(strings.TrimSuffix(line, "\n") + "\n")
			}
		}
	}
	return text.String()
}

// gunzipTail returns the whole lines at the end of a compressed log.
func (c *Capture) gunzipTail(f unpack.File) (string, error) {
	if f.Size == 0 {
		return "", nil
	}
	file, err := f.Open()
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	r, err := gzip.NewReader(file)
	if err != nil {
		return "", err
	}
	var end tailWriter
	size, err := io.Copy(&end, io.LimitReader(r, c.limits.File+1))
	if size > c.limits.File {
		return "", c.tooLarge()
	}
	text := string(end)
	if size > logTail {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text, err
}

// A tailWriter keeps the last logTail bytes.
type tailWriter []byte

func (w *tailWriter) Write(p []byte) (int, error) {
	*w = append(*w, p...)
	*w = (*w)[max(0, len(*w)-logTail):]
	return len(p), nil
}

type savedJournal struct {
	Node string `json:"node"`
	Unit string `json:"unit"`
	Text string `json:"text"`
}

// Journal passes on the source's, if it has any.
func (r *Recorder) Journal(ctx context.Context, node, unit string) string {
	source, ok := r.source.(interface {
		Journal(ctx context.Context, node, unit string) string
	})
	if !ok {
		return ""
	}
	text := source.Journal(ctx, node, unit)
	r.mu.Lock()
	defer r.mu.Unlock()
	if text != "" {
		r.journals[journalKey{node, unit}] = savedJournal{node, unit, triage.Mask(text)}
	}
	return text
}
