package triage

import (
	"slices"
	"strings"
	"time"
)

// A Finding is one cause, with what proves it and what to do about it.
type Finding struct {
	// Key names the finding from poll to poll, so it holds no times, counts or message text.
	// A playbook may give the part after its id, and by default that is the subject's namespace and name. One that
	// gathers several objects names their common cause, so that the key stays as they come and go.
	Key string `json:"key"`
	// Playbook is the id of the playbook that reported it. The engine sets it.
	Playbook string   `json:"playbook"`
	Severity Severity `json:"severity"`
	// Subject is the object that a person must act on: the budget, not the node that it holds up.
	// Where the culprit could not be read, it is the nearest object known.
	Subject Ref `json:"subject"`
	// AlsoAffects holds the other objects that have the same fault.
	AlsoAffects []Ref `json:"alsoAffects"`
	// ByObject may word the fault for each of several objects, whose owners and GitOps applications differ.
	ByObject []Problem `json:"-"`
	// Summary states the cause in a sentence or two. Under [Options.HideLogs], neither it nor Details quotes a log.
	Summary string `json:"summary"`
	// Details are further sentences, the most useful first.
	Details []string `json:"details"`
	// Since is when the fault began, if the cluster says.
	Since     time.Time  `json:"since,omitzero"`
	Evidence  []Evidence `json:"evidence"`
	NextSteps []NextStep `json:"nextSteps"`
	// Fixes holds the fixes on offer. The engine moves those that a playbook withholds to Withheld.
	Fixes    []Fix `json:"fixes"`
	Withheld []Fix `json:"withheld,omitempty"`

	// Explains holds the objects whose symptoms follow from this finding.
	// A Note that explains a symptom excuses it: a rebooting node is why etcd is one member short.
	Explains []Ref `json:"explains"`
	// ExplainsParts is Explains for single parts of conditions, and leaves an operator's other parts to be explained
	// by themselves. The engine adds their subjects to Explains.
	ExplainsParts []Symptom `json:"-"`
	// Chain holds the objects from the cause to the symptom. A playbook may give its start, and the engine completes it.
	Chain []Link `json:"chain"`
	// CausedBy holds objects that would cause this fault if they were at fault themselves. The engine folds the
	// finding beneath a warning or blocker that has one of them as its subject or explains it.
	CausedBy []Ref `json:"-"`
	// Consequences holds the findings that the engine folded beneath this one.
	Consequences []Finding `json:"consequences"`

	// Blocks says which future updates the finding will hold up. The engine sets it for every blocker.
	Blocks Scope `json:"blocks,omitempty"`
	// Rollout marks a finding about nodes that are updating although no pool shows it, as in a hosted cluster.
	// The verdict then counts an update as under way.
	Rollout bool `json:"rollout,omitempty"`
	// Harm marks something that an update broke, and that does not hold the update up.
	Harm bool `json:"harm,omitempty"`
	// Deep marks a finding that only a deep pass sees, so a shallow poll says nothing about it. The engine sets it.
	Deep bool `json:"deep,omitempty"`
}

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Blocker Severity = "blocker" // holds up the update, or the cluster is broken now
	Warning Severity = "warning" // will hold one up, or needs a look
	Note    Severity = "note"    // a plan or a wait
)

// Outranks reports whether s matters more than other.
func (s Severity) Outranks(other Severity) bool {
	order := []Severity{Note, Warning, Blocker}
	return slices.Index(order, s) > slices.Index(order, other)
}

// A Scope is a set of updates.
type Scope string

// The scopes. The zero Scope is no update.
const (
	MinorUpdates Scope = "minor" // 4.16 to 4.17, but not 4.16.1 to 4.16.2
	AllUpdates   Scope = "all"
)

// Evidence is one thing that the cluster said.
type Evidence struct {
	Object Ref    `json:"object"`
	Field  string `json:"field"` // "spec.paused"
	Value  string `json:"value"`
	// Manager is the client that owns the field, from managedFields. It never names a person.
	Manager string `json:"manager,omitempty"`
	// Since is when the value was set. Beside a Manager it is that client's last write, so "at or before".
	Since time.Time `json:"since,omitzero"`
	// Command shows the same. By default it prints the object.
	Command string `json:"command"`
	// Log marks a Value that a container printed, which some sites keep out of chat.
	Log bool `json:"log,omitempty"`
}

// A NextStep is something for a person to do.
type NextStep struct {
	Text    string `json:"text"`
	Command string `json:"command,omitempty"`
}

// A Ref names an object in a cluster.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Group is set only for a kind whose name is in several API groups, such as Ingress or Config.
	Group string `json:"group,omitempty"`
}

// Path returns "namespace/name", or the name alone for an object with no namespace.
func (r Ref) Path() string {
	if r.Namespace == "" {
		return r.Name
	}
	return r.Namespace + "/" + r.Name
}

// String returns "Kind/namespace/name".
func (r Ref) String() string { return r.Kind + "/" + r.Path() }

// OC returns the oc command that applies a verb, such as "get" or "describe", to the object.
func (r Ref) OC(verb string, flags ...string) string {
	words := []string{"oc", verb, strings.TrimSuffix(strings.ToLower(r.Kind)+"."+r.Group, ".") + "/" + r.Name}
	if r.Namespace != "" {
		words = append(words, "-n", r.Namespace)
	}
	return Command(append(words, flags...)...)
}

// Objects returns the subject and the other objects that have the same fault.
func (f *Finding) Objects() []Ref { return append([]Ref{f.Subject}, f.AlsoAffects...) }

// covers reports whether the finding is about the object, or explains it.
func (f *Finding) covers(object Ref) bool {
	return f.Subject == object || slices.Contains(f.AlsoAffects, object) || slices.Contains(f.Explains, object)
}
