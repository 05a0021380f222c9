package remedy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/upgradebot/upgradebot/triage"
)

// A Change is one field as it is, and as the server's dry run left it. It includes what admission webhooks alter.
type Change struct {
	Field  string `json:"field"`
	Before string `json:"before"`
	After  string `json:"after"`
	// Step labels the change, in a fix of several steps.
	Step string `json:"step,omitempty"`
}

// String returns "spec.paused: true → false".
func (c Change) String() string { return fmt.Sprintf("%s: %s → %s", c.Field, c.Before, c.After) }

// Describe returns a line for each change, beneath a heading for each step that has a label.
func Describe(changes []Change) []string {
	var lines []string
	for i, change := range changes {
		if change.Step == "" {
			lines = append(lines, change.String())
			continue
		}
		if i == 0 || changes[i-1].Step != change.Step {
			lines = append(lines, change.Step+":")
		}
		lines = append(lines, "  "+change.String())
	}
	return lines
}

func changesOf(step triage.Step, before, after object) []Change {
	switch step.Verb {
	case triage.Patch:
		return difference(before, after)
	case triage.Evict:
		return []Change{{Field: step.Target.Ref().String(), Before: "present", After: "evicted"}}
	}
	return []Change{{Field: step.Target.Ref().String(), Before: "present", After: "deleted"}}
}

// bookkeeping is what the server changes on every write.
var bookkeeping = []string{"metadata.managedFields", "metadata.resourceVersion", "metadata.generation"}

func difference(before, after object) []Change {
	return differences(nil, map[string]any(before), map[string]any(after))
}

func differences(path triage.Path, before, after any) []Change {
	was, now := triage.ValueOf(before), triage.ValueOf(after)
	if was == now || slices.Contains(bookkeeping, path.String()) {
		return nil
	}
	oldParts, newParts := parts(before), parts(after)
	if len(oldParts)+len(newParts) == 0 || len(path) > 0 && isEntry(path[len(path)-1]) && (before == nil || after == nil) {
		return []Change{{Field: path.String(), Before: shown(was), After: shown(now)}}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(oldParts)), maps.Keys(newParts))
	slices.Sort(names)
	var changes []Change
	for _, name := range slices.Compact(names) {
		changes = append(changes, differences(append(slices.Clip(path), name), oldParts[name], newParts[name])...)
	}
	return changes
}

// parts returns an object's fields, or the entries of a list that has keys. Anything else has none.
func parts(node any) map[string]any {
	if fields, ok := node.(map[string]any); ok {
		return fields
	}
	list, _ := node.([]any)
	for _, key := range []string{"nodeName", "type", "name", "rule"} {
		entries := map[string]any{}
		for _, entry := range list {
			if name, ok := child(entry, key).(string); ok {
				entries[triage.Entry(key, name)] = entry
			}
		}
		if len(entries) == len(list) {
			return entries
		}
	}
	return nil
}

func shown(value triage.Value) string { return triage.Clip(triage.Mask(value.String()), 300) }
