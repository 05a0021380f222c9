package triage

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// A Step is one write of a Fix. Every step after the first puts back what the first took away, and is safe to repeat.
type Step struct {
	Target      Target `json:"target"`
	Subresource string `json:"subresource,omitempty"`
	Verb        Verb   `json:"verb"`
	// Edits are the exact change that a Patch makes.
	Edits []Edit `json:"edits,omitempty"`
	// Command takes the same step by hand.
	Command string `json:"command"`
	// Requires holds the values that were seen when the fix was offered. If one has changed, nothing is written.
	Requires []Check `json:"requires,omitempty"`
	// Done tells that the step has been taken, when all of it holds.
	Done []Check `json:"done"`
	// Moot tells that the step is no longer needed, when any of it holds.
	Moot []Check `json:"moot,omitempty"`
}

// A Verb is a way to write.
type Verb string

// The verbs.
const (
	Patch  Verb = "patch"
	Delete Verb = "delete"
	Evict  Verb = "evict" // unlike Delete, it honours a pod's disruption budget

	// LiftRule takes [StatusRule] out of the CRD of its target, and waits until the target shows Done.
	// It is a fix's first step, and RestoreRule, which puts the rule back, is then the second and last.
	LiftRule    Verb = "lift-rule"
	RestoreRule Verb = "restore-rule"
)

// A Target is one object. Its UID tells it from a later object of the same name.
type Target struct {
	Resource  Resource `json:"resource"`
	Namespace string   `json:"namespace,omitempty"`
	Name      string   `json:"name"`
	UID       string   `json:"uid"`
}

// Ref names the target.
func (t Target) Ref() Ref { return t.Resource.Ref(t.Namespace, t.Name) }

// An Edit sets one field or list entry. Null removes it.
type Edit struct {
	Path Path  `json:"path"`
	To   Value `json:"to"`
	// IfAbsent leaves alone a value that is already there.
	IfAbsent bool `json:"ifAbsent,omitempty"`
}

// A Check is a statement about one field.
type Check struct {
	// What names the field for people: "the pool's target config".
	What string `json:"what,omitempty"`
	// In is the object to look at, if it is not the step's target.
	In   *Target `json:"in,omitempty"`
	Path Path    `json:"path"`
	// Is lists the values for which the check holds or, with Not, those for which it does not.
	Is  []Value `json:"is"`
	Not bool    `json:"not,omitempty"`
}

// Success says how to tell, from the first step's target, what became of a fix that was applied.
type Success struct {
	// Goals are reached in order. The fix has worked once the last is, and has not if one is overdue.
	Goals []Goal `json:"goals,omitempty"`
	// Settle is how long the change must last before it counts, where nothing else shows that it worked.
	Settle time.Duration `json:"settle,omitempty"`
	// Final says that once the fix has worked, its undo would take nothing back.
	Final bool `json:"final,omitempty"`
	// Overtaken tells that the fix worked although the cluster has since moved past it, when any of it holds.
	Overtaken []Check `json:"overtaken,omitempty"`
	// Failed tells that the fix did not work, when any of it holds. What is then the whole explanation.
	Failed []Check `json:"failed,omitempty"`
	// PutBack tells that somebody reversed the change, when any of it holds.
	PutBack []Check `json:"putBack,omitempty"`
	Tally   *Tally  `json:"tally,omitempty"`
}

// A Goal is something that follows from a fix that works.
type Goal struct {
	// Says completes "waiting until …": "every node of the pool is updated".
	Says   string        `json:"says"`
	Holds  []Check       `json:"holds"`
	Within time.Duration `json:"within"`
}

// A Tally is a count that shows progress: "2 of 3 nodes updated".
type Tally struct {
	Done  Path   `json:"done"`
	Total Path   `json:"total"`
	Unit  string `json:"unit"`
}

// A Path leads to a field. An element is a field's name or an [Entry].
type Path []string

const entryPrefix = "k:"

// Entry is the element of a Path that picks the list entry whose key has this value. It has the form that
// managedFields use, so a Path also suits [Owners].
func Entry(key, value string) string {
	return entryPrefix + string(ValueOf(map[string]string{key: value}))
}

// ParseEntry undoes [Entry]. It reports false for a field's name.
func ParseEntry(element string) (key, value string, ok bool) {
	var pair map[string]string
	if text, isEntry := strings.CutPrefix(element, entryPrefix); isEntry && json.Unmarshal([]byte(text), &pair) == nil {
		for key, value := range pair {
			return key, value, true
		}
	}
	return "", "", false
}

// String returns the path as in "status.conditions[type=Ready].status".
func (p Path) String() string {
	var text strings.Builder
	for _, element := range p {
		if key, value, ok := ParseEntry(element); ok {
			fmt.Fprintf(&text, "[%s=%s]", key, value)
		} else {
			text.WriteString("." + element)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// A Value is compact JSON.
type Value string

// Null is the Value of a field that is absent.
const Null Value = "null"

// ValueOf encodes plain data. It panics on what JSON cannot hold.
func ValueOf(data any) Value {
	encoded, err := json.Marshal(data)
	if err != nil {
		panic(err)
	}
	return Value(encoded)
}

// String returns the JSON, or "unset".
func (v Value) String() string {
	if v == Null {
		return "unset"
	}
	return string(v)
}
