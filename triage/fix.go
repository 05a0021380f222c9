package triage

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
)

// Risk decides who must approve a fix.
type Risk string

// The risks.
const (
	Routine    Risk = "routine"    // lets through what somebody already asked for
	Disruptive Risk = "disruptive" // starts reboots or an update that were being held
	Dangerous  Risk = "dangerous"  // touches etcd's CRD or a leader lock
)

// FieldManager is the client name under which fixes write.
const FieldManager = "upgradebot"

// PauseFix is the id of the fix that pauses a pool, so that an update's harm spreads no further.
const PauseFix = "pause-pool"

// A FixKind describes one sort of fix. The catalogue, and the roles and admission policy in deploy/, are derived from it.
type FixKind struct {
	ID  string
	Doc string
	// Risk is the highest that a fix of this kind has.
	Risk Risk
	// Reads lists what is read to decide on an offer. A playbook that names the FixKind may read these too.
	Reads []Readable
	// Rules are the cluster-wide rights that applying the fix needs.
	Rules []rbacv1.PolicyRule
	// NamespaceRules are the rights that it needs in single namespaces, by namespace.
	NamespaceRules map[string][]rbacv1.PolicyRule
	// Changes lists all that the fix and its undo write, apart from an Event.
	Changes []Change
}

// A Change is one sort of write.
type Change struct {
	Resource    Resource
	Subresource string // "status", "approval" or "eviction"
	Verb        Verb
	// Fields are the only fields that a Patch changes, such as "spec.paused".
	Fields []string
}

// A Fix is a change that would mend a finding. It is data: only package remedy writes to a cluster.
type Fix struct {
	// ID is that of its FixKind.
	ID   string `json:"id"`
	Risk Risk   `json:"risk"`
	// Subject is the object that the fix changes.
	Subject Ref `json:"subject"`
	// Title is the button's text: "Resume master pool".
	Title string `json:"title"`
	// Command makes the same change by hand.
	Command string `json:"command"`
	// Effect says what will follow: "Resuming reboots 2 control-plane nodes, one at a time."
	Effect string `json:"effect,omitempty"`
	// Notice is text from the cluster that an approver must see first, such as an admin gate's.
	Notice string `json:"notice,omitempty"`
	// Withheld, if set, says why the fix must not be applied now. It then gets no button.
	Withheld string `json:"withheld,omitempty"`
	// GovernedBy names the GitOps tool that would put the change back, if that is the only reason to withhold it.
	GovernedBy string `json:"governedBy,omitempty"`

	// ClusterID is the identity of the cluster that the fix was made for. No other is written to.
	ClusterID string  `json:"clusterID,omitempty"`
	Steps     []Step  `json:"steps,omitempty"`
	Success   Success `json:"success,omitzero"`
	// Undo takes the change back, where that can be done.
	Undo *Fix `json:"undo,omitempty"`
}

// Obstacle says why the fix must not be applied, or "" if it may be.
func (f *Fix) Obstacle(allowGitOps bool) string {
	if reason := Withdrawn(f.ID); reason != "" {
		return reason
	}
	if allowGitOps && f.GovernedBy != "" {
		return ""
	}
	return f.Withheld
}

// Fingerprint is the same for two fixes only if they make the same change to the same objects, on the same premises.
func (f *Fix) Fingerprint() string {
	sum := sha256.Sum256([]byte(ValueOf(Fix{ID: f.ID, Risk: f.Risk, Subject: f.Subject, Notice: f.Notice, ClusterID: f.ClusterID, Steps: f.Steps})))
	return hex.EncodeToString(sum[:16])
}

// AllFixes returns the fixes that the finding offers, then those that it withholds.
func (f *Finding) AllFixes() []Fix { return slices.Concat(f.Fixes, f.Withheld) }
