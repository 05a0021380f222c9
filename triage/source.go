package triage

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// A Source is where a cluster's objects come from: an API server, or files. It must be safe for concurrent use.
//
// An error other than [ErrAbsent] makes the read a blind spot, and its text is shown as the reason, so keep it short.
// A Source that also has the method BlindSpots() []BlindSpot is asked for more at the end, such as broken files.
// One that has the method Unmarshal([]byte, any) error decodes its objects in place of [json.Unmarshal].
// One that has the method ReadInto(context.Context, Query, any) error is first asked to fill a *[]*T with objects
// that it has decoded, and may keep. Read is called if that returns [errors.ErrUnsupported].
type Source interface {
	// Read returns the JSON of each object that matches. A source that has some of a list, and cannot tell whether
	// that is all, returns what it has together with an error.
	Read(ctx context.Context, q Query) ([]json.RawMessage, error)
	// Logs returns the end of a container's log.
	Logs(ctx context.Context, q LogQuery) (string, error)
}

// A Clock knows how far a cluster's clock is ahead of this machine's.
type Clock interface {
	Skew() time.Duration
}

// ErrAbsent is a Source's answer when it knows that the named object, or the whole API, does not exist.
var ErrAbsent = errors.New("does not exist")

// A Query asks for one object or a list.
type Query struct {
	Resource Resource `json:"resource"`
	// Namespace is empty for all namespaces, and for kinds that have none.
	Namespace string `json:"namespace,omitempty"`
	// Name is empty for a list.
	Name string `json:"name,omitempty"`
	// Labels is a label selector.
	Labels string `json:"labels,omitempty"`
	// Fields is a field selector. The playbooks select by spec.nodeName (pods) and type (events).
	Fields string `json:"fields,omitempty"`
	// Summary lets the source leave out all but the metadata, managedFields too.
	// Of a Node it must also keep spec.unschedulable and the status of the Ready condition,
	// and need keep no annotations but the machine-config and SR-IOV operators'.
	Summary bool `json:"summary,omitempty"`
}

// A LogQuery asks for the last lines of one container's log.
type LogQuery struct {
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	Container string `json:"container"`
	// Previous asks for the run before the last restart.
	Previous bool `json:"previous,omitempty"`
	Lines    int  `json:"lines"`
}

// Command returns the oc command that prints the same log.
func (q LogQuery) Command() string {
	words := []string{"oc", "logs", "pod/" + q.Pod, "-n", q.Namespace, "-c", q.Container}
	if q.Previous {
		words = append(words, "--previous")
	}
	return Command(words...)
}
