// Package triage finds the cause of a stuck OpenShift upgrade.
//
// [Diagnose] reads a cluster through a [Source], runs a list of [Playbook] values over it, and ranks causes above
// symptoms. The package has no network, files or wall clock of its own: the same input gives the same [Diagnosis].
package triage

import "time"

// SchemaVersion is the version of a Diagnosis's JSON form. Fields are added within a version, never changed.
const SchemaVersion = 1

// A Diagnosis is what one look at a cluster found. Its lists are never nil.
type Diagnosis struct {
	SchemaVersion int       `json:"schemaVersion"`
	Cluster       string    `json:"cluster"`
	ObservedAt    time.Time `json:"observedAt"`
	Verdict       Verdict   `json:"verdict"`

	// ClusterID is the cluster's own identity, which outlives names and addresses.
	ClusterID string `json:"clusterID,omitempty"`
	// Version is the last release that the control plane completed. It is empty during an install.
	Version string `json:"version,omitempty"`
	// Deep reports whether the checks that no symptom prompts were run too.
	Deep bool `json:"deep"`
	// Upgrade is the update that is wanted or under way, or nil.
	Upgrade  *Upgrade `json:"upgrade"`
	Progress Progress `json:"progress"`

	// Findings holds root causes only, the most important first.
	Findings []Finding `json:"findings"`
	// Unexplained holds the symptoms that have outlasted their patience and that no finding explains.
	Unexplained []Finding `json:"unexplained"`
	// Waiting holds the symptoms that no finding explains and that are still young enough to be normal.
	Waiting []Symptom `json:"waiting"`
	// BlindSpots lists what could not be read.
	BlindSpots []BlindSpot `json:"blindSpots"`
	// Readiness says what stands in the way of the next update. Only a deep pass sets it.
	Readiness *Readiness `json:"readiness,omitempty"`

	// The rest needs [Options.Memory]. Comparison is set during an update, and for a while after.
	Comparison *Comparison `json:"comparison,omitempty"`
	// KnownRisks are those that the cluster was exposed to, or may have been, when that update began.
	KnownRisks []UpdateRisk `json:"knownRisks,omitempty"`
	// Memory is for the next diagnosis.
	Memory *Memory `json:"-"`
}

// A Verdict is a Diagnosis in one word.
type Verdict string

// The verdicts. A blocker gives Stuck or Degraded whatever is unread.
const (
	Healthy     Verdict = "healthy"     // no update under way, nothing broken
	Progressing Verdict = "progressing" // updating, or rolling out a config, and nothing blocks it
	Held        Verdict = "held"        // waiting only on a pause that looks planned
	Stuck       Verdict = "stuck"       // an update, install or rollout is wanted and something blocks it
	Degraded    Verdict = "degraded"    // no update under way, but something is broken
	Unknown     Verdict = "unknown"     // too little could be read to tell
)

// An Upgrade is a move from one release to another. It lasts until the last pool has followed the control plane.
type Upgrade struct {
	// From is empty during an install. It equals To in a move to a multi-architecture release.
	From      string    `json:"from"`
	To        string    `json:"to"`
	Phase     Phase     `json:"phase"`
	StartedAt time.Time `json:"startedAt,omitzero"`
}

// A Phase is how far an Upgrade has come.
type Phase string

// The phases of an upgrade.
const (
	PhaseRequested    Phase = "requested"     // asked for, and not yet accepted
	PhaseInstalling   Phase = "installing"    // the cluster's first release
	PhaseControlPlane Phase = "control-plane" // the operators, then the control-plane nodes
	PhaseWorkers      Phase = "workers"       // the control plane is done and other pools are not
)

// Progress counts what has reached the release and config that the cluster is heading for.
type Progress struct {
	OperatorsDone  int `json:"operatorsDone"`
	OperatorsTotal int `json:"operatorsTotal"`
	// OperatorsBehind names the operators that the update has not finished with, in the order they update.
	OperatorsBehind []string       `json:"operatorsBehind"`
	Pools           []PoolProgress `json:"pools"`
	// Nodes holds the nodes that are between two configs now.
	Nodes []NodeProgress `json:"nodes"`
}

// PoolProgress counts the nodes of one pool that are on its target config. During an update, that is the new release's.
type PoolProgress struct {
	Name    string `json:"name"`
	Updated int    `json:"updated"`
	Total   int    `json:"total"`
	Paused  bool   `json:"paused"`
}

// NodeProgress is the step that one updating node is at, such as "draining" or "rebooting".
type NodeProgress struct {
	Name  string    `json:"name"`
	Pool  string    `json:"pool"`
	Step  string    `json:"step"`
	Since time.Time `json:"since,omitzero"`
}

// LogKind is the Kind of a blind spot that is a container's log.
const LogKind = "Log"

// A BlindSpot is something that a diagnosis wanted to read and could not.
type BlindSpot struct {
	What string `json:"what"` // "pods in openshift-etcd"
	Why  string `json:"why"`  // "forbidden"
	// Kind is the kind of object that could not be read, or LogKind. It is empty for what is no read, such as a broken file.
	Kind string `json:"kind,omitempty"`
	// Command collects what is missing.
	Command string `json:"command,omitempty"`
	// Core marks the ClusterVersion and the lists of operators, pools and nodes, without which no cluster reads as well.
	Core bool `json:"core,omitempty"`
	// Denied marks a read that failed with [ErrDenied].
	Denied bool `json:"denied,omitempty"`
}
