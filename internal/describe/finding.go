package describe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
)

// Findings returns all that was found, in the order to read it: a blocker that nobody explains comes before the warnings.
func Findings(d *triage.Diagnosis) []triage.Finding {
	all := slices.Concat(d.Findings, d.Unexplained)
	slices.SortStableFunc(all, func(a, b triage.Finding) int { return WorstFirst(a.Severity, b.Severity) })
	return all
}

// WorstFirst orders severities for a sort.
func WorstFirst(a, b triage.Severity) int {
	order := []triage.Severity{triage.Blocker, triage.Warning, triage.Note}
	return slices.Index(order, a) - slices.Index(order, b)
}

// The tags, of which one leads each finding.
const (
	Cause       = "Cause"
	Warning     = "Warning"
	Note        = "Note"
	Unexplained = "Unexplained"
)

// Tag returns the word that leads a finding.
func Tag(d *triage.Diagnosis, f triage.Finding) string {
	if slices.ContainsFunc(d.Unexplained, func(u triage.Finding) bool { return u.Key == f.Key }) {
		return Unexplained
	}
	return map[triage.Severity]string{triage.Blocker: Cause, triage.Warning: Warning, triage.Note: Note}[f.Severity]
}

// Consequences returns all that follows from a finding, at any depth.
func Consequences(f triage.Finding) (all []triage.Finding) {
	for _, consequence := range f.Consequences {
		all = append(append(all, consequence), Consequences(consequence)...)
	}
	return all
}

// Explained returns the objects whose symptoms or findings follow from a finding.
func Explained(f *triage.Finding) []triage.Ref {
	refs := slices.Clone(f.Explains)
	for _, consequence := range f.Consequences {
		if !slices.Contains(refs, consequence.Subject) && consequence.Subject != f.Subject {
			refs = append(refs, consequence.Subject)
		}
	}
	return refs
}

// Fixes returns a finding's fixes as they are shown. One that is withdrawn, or that a GitOps tool would put back, has no command.
func Fixes(f triage.Finding) []triage.Fix {
	fixes := slices.Clone(f.AllFixes())
	for i, fix := range fixes {
		if reason := triage.Withdrawn(fix.ID); reason != "" { // an older version may have stored it
			fixes[i].Withheld, fixes[i].Command = reason, ""
		} else if fix.GovernedBy != "" && fix.Withheld != "" {
			fixes[i].Command = ""
		}
	}
	return fixes
}

// PausedPools names the pools whose pause a finding reports. The finding may be nil.
func PausedPools(f *triage.Finding) (pools []string) {
	if f == nil || f.Subject.Kind != triage.Pools.Kind ||
		!slices.ContainsFunc(f.Evidence, func(e triage.Evidence) bool {
			return e.Object == f.Subject && e.Field == "spec.paused" && e.Value == "true"
		}) {
		return nil
	}
	for _, pool := range f.Objects() {
		pools = append(pools, pool.Name)
	}
	return pools
}

// Object names one object: "Node master-0".
func Object(object triage.Ref) string { return Objects([]triage.Ref{object}, 1) }

// Objects names each kind once, with at most so many of its objects: "ClusterOperator dns, etcd; Node a and 3 more".
// Operators have short names, and which ones they are matters, so more of them are shown.
func Objects(objects []triage.Ref, most int) string {
	var kinds []string
	for _, alike := range groupBy(objects, func(r triage.Ref) string { return r.Kind }) {
		var paths []string
		for _, object := range alike {
			paths = append(paths, object.Path())
		}
		switch kind := alike[0].Kind; kind {
		case triage.VersionRef.Kind: // there is only one
			kinds = append(kinds, kind)
		case triage.Operators.Kind:
			kinds = append(kinds, kind+" "+Names(paths, max(most, 10)))
		default:
			kinds = append(kinds, kind+" "+Names(paths, most))
		}
	}
	return strings.Join(kinds, "; ")
}

// Names joins the first few names, and counts the rest if that is more than one.
func Names(names []string, most int) string {
	if len(names)-1 <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
