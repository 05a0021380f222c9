package triage

import (
	"maps"
	"slices"
)

// withdrawn holds the fixes that an earlier release offered and that proved unsafe, each with the reason.
var withdrawn = map[string]string{
	"repair-status": "repair-status is withdrawn: the operator undoes it within a second, and it can start a reinstall of a healthy etcd member. " +
		"Do not finish it by hand: the operator adds missing entries back by itself. Use lift-status-rule instead.",
}

// Withdrawn says why the fix with this id is never applied any more, or "" if it may be.
func Withdrawn(id string) string { return withdrawn[id] }

// WithdrawnFixes returns the ids that configs and command lines may still name, although no playbook offers them.
func WithdrawnFixes() []string { return slices.Sorted(maps.Keys(withdrawn)) }
