package dump

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump/internal/manifest"
)

const (
	recordingKind    = "UpgradebotCapture"
	recordingVersion = "upgradebot/v1"
)

// A recording is every question that one diagnosis asked, with its answer.
type recording struct {
	manifest.Type
	Cluster    string             `json:"cluster"`
	ObservedAt time.Time          `json:"observedAt"`
	Target     string             `json:"target,omitempty"`
	Patience   triage.Patience    `json:"patience,omitzero"`
	Memory     *triage.Memory     `json:"memory,omitempty"`
	BlindSpots []triage.BlindSpot `json:"blindSpots,omitempty"`
	Reads      []savedRead        `json:"reads"`
	Logs       []savedLog         `json:"logs,omitempty"`
	Journals   []savedJournal     `json:"journals,omitempty"`
	Alerts     *savedAlerts       `json:"alerts,omitempty"`
}

type savedRead struct {
	Query triage.Query `json:"query"`
	outcome
	Objects []json.RawMessage `json:"objects,omitempty"`
}

type savedLog struct {
	Query triage.LogQuery `json:"query"`
	outcome
	Text string `json:"text,omitempty"`
}

type outcome struct {
	Absent bool   `json:"absent,omitempty"`
	Unread string `json:"unread,omitempty"`
	Denied bool   `json:"denied,omitempty"`
}

// denial is a saved error that was [triage.ErrDenied], in its own words.
type denial string

func (d denial) Error() string { return string(d) }
func (denial) Unwrap() error   { return triage.ErrDenied }

func outcomeOf(err error) outcome {
	if err == nil || errors.Is(err, triage.ErrAbsent) {
		return outcome{Absent: err != nil}
	}
	return outcome{Unread: triage.Mask(err.Error()), Denied: errors.Is(err, triage.ErrDenied)}
}

func (o outcome) err() error {
	switch {
	case o.Absent:
		return triage.ErrAbsent
	case o.Denied:
		return denial(o.Unread)
	case o.Unread != "":
		return errors.New(o.Unread)
	}
	return nil
}

func (r *recording) read(q triage.Query) (savedRead, bool) {
	if r != nil {
		if i := slices.IndexFunc(r.Reads, func(saved savedRead) bool { return saved.Query == q }); i >= 0 {
			return r.Reads[i], true
		}
	}
	return savedRead{}, false
}

func (r *recording) log(q triage.LogQuery) (savedLog, bool) {
	if r != nil {
		if i := slices.IndexFunc(r.Logs, func(saved savedLog) bool { return saved.Query == q }); i >= 0 {
			return r.Logs[i], true
		}
	}
	return savedLog{}, false
}

func (c *Capture) addRecording(file string, object manifest.Object) error {
	if c.recording != nil {
		return fmt.Errorf(`%s is a second file from "upgradebot capture": give one at a time`, file)
	}
	if object.APIVersion != recordingVersion {
		return fmt.Errorf("%s has format %q, and this version reads %q: use a newer upgradebot", file, object.APIVersion, recordingVersion)
	}
	data, err := object.WholeJSON()
	if err == nil {
		err = c.memory.Take(int64(len(data)) + manifest.DecodedSize(data))
	}
	if err == nil {
		err = c.Unmarshal(respellTimes(data), &c.recording)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	r := c.recording
	c.defaults = triage.Options{Cluster: r.Cluster, Now: r.ObservedAt, Target: r.Target, Patience: r.Patience, Memory: r.Memory}
	c.problems = append(c.problems, r.BlindSpots...)
	return nil
}

// A Recorder is a [triage.Source] that remembers what another one answered, failures included.
type Recorder struct {
	source triage.Source

	mu       sync.Mutex
	reads    map[triage.Query]savedRead
	logs     map[triage.LogQuery]savedLog
	journals map[journalKey]savedJournal
	alerts   *savedAlerts
}

// NewRecorder records the answers of source.
func NewRecorder(source triage.Source) *Recorder {
	return &Recorder{source: source, reads: map[triage.Query]savedRead{}, logs: map[triage.LogQuery]savedLog{}, journals: map[journalKey]savedJournal{}}
}

// Read implements [triage.Source].
func (r *Recorder) Read(ctx context.Context, q triage.Query) ([]json.RawMessage, error) {
	objects, err := r.source.Read(ctx, q)
	saved := savedRead{Query: q, outcome: outcomeOf(err)}
	for _, object := range objects {
		saved.Objects = append(saved.Objects, maskObject(q.Resource, object))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reads[q] = saved
	return objects, err
}

// Logs implements [triage.Source].
func (r *Recorder) Logs(ctx context.Context, q triage.LogQuery) (string, error) {
	text, err := r.source.Logs(ctx, q)
	saved := savedLog{Query: q, outcome: outcomeOf(err), Text: triage.Mask(text)}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.logs[q] = saved
	return text, err
}

// BlindSpots passes on those of the source.
func (r *Recorder) BlindSpots() []triage.BlindSpot {
	if source, ok := r.source.(interface{ BlindSpots() []triage.BlindSpot }); ok {
		return source.BlindSpots()
	}
	return nil
}

// Unmarshal decodes as the source does.
func (r *Recorder) Unmarshal(data []byte, object any) error {
	if c, ok := r.source.(*Capture); ok {
		return c.Unmarshal(data, object)
	}
	return json.Unmarshal(data, object)
}

// Save writes the answers, with secrets masked, as JSON that [Open] reads. opts are those of the diagnosis.
func (r *Recorder) Save(w io.Writer, opts triage.Options) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	spots := r.BlindSpots()
	slices.SortFunc(spots, func(a, b triage.BlindSpot) int {
		return cmp.Or(strings.Compare(a.What, b.What), strings.Compare(a.Why, b.Why))
	})
	for i := range spots {
		spots[i].Why = triage.Mask(spots[i].Why)
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	return encoder.Encode(recording{
		Type:    manifest.Type{APIVersion: recordingVersion, Kind: recordingKind},
		Cluster: opts.Cluster, ObservedAt: opts.Now.UTC(), Target: opts.Target, Patience: opts.Patience, Memory: opts.Memory,
		BlindSpots: spots, Reads: inOrder(r.reads), Logs: inOrder(r.logs), Journals: inOrder(r.journals), Alerts: r.alerts,
	})
}

func inOrder[Q comparable, A any](answers map[Q]A) []A {
	queries := slices.SortedFunc(maps.Keys(answers), func(a, b Q) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	ordered := make([]A, len(queries))
	for i, q := range queries {
		ordered[i] = answers[q]
	}
	return ordered
}
