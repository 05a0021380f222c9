// Package preflight holds the checks to make before an update, one to a file, and the plan for a far release.
// Most of what they know comes from the playbooks, whose findings the engine adds to them.
package preflight

import (
	"cmp"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

// answer is a check that says a sentence unless it has problems.
func answer(otherwise string, problems ...triage.Problem) triage.ReadinessCheck {
	return triage.ReadinessCheck{Summary: otherwise, Problems: problems}
}

func unchecked(why string, details ...string) triage.ReadinessCheck {
	return triage.ReadinessCheck{Result: triage.Unchecked, Summary: why, Details: details}
}

var whileUpdating = unchecked("This can be checked once the running update has finished.")

// current is the release that oc and the cluster judge the next update from.
func current(c *triage.Cluster) string {
	return cmp.Or(c.Version().Status.Desired.Version, c.Completed())
}

// saying ends a sentence with a condition's own words.
func saying(words string, k configv1.ClusterOperatorStatusCondition) string {
	return strings.TrimRight(words+": "+sentence.Quote(cmp.Or(k.Message, k.Reason)), ":. ") + "."
}

// reported returns the warnings and blockers, with those that are folded beneath them.
func reported(d *triage.Diagnosis) (all []triage.Finding) {
	for _, f := range slices.Concat(d.Findings, d.Unexplained) {
		if f.Severity != triage.Note {
			all = append(append(all, f), f.Consequences...)
		}
	}
	return all
}

// covered returns the objects that a warning or a blocker is about, or explains.
func covered(d *triage.Diagnosis) map[triage.Ref]bool {
	objects := map[triage.Ref]bool{}
	for _, f := range reported(d) {
		for _, object := range slices.Concat(f.Objects(), f.Explains) {
			objects[object] = true
		}
	}
	return objects
}

func describe(advice string, object triage.Ref) []triage.NextStep {
	return []triage.NextStep{{Text: advice, Command: object.OC("describe")}}
}
