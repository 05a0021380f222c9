// Package updategate reads why a cluster does not start an update.
package updategate

import (
	"fmt"
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// Scope returns the updates that the gate holds.
func (g Gate) Scope() triage.Scope {
	if g.Kind == Overrides && !wording.PatchesAllowed.In(g.Message) {
		return triage.AllUpdates
	}
	return triage.MinorUpdates
}

// Holds reports whether a closed gate of some scope holds the update that is wanted.
func Holds(c *triage.Cluster, scope triage.Scope) bool {
	wanted := WantedRelease(c)
	inScope := scope == triage.AllUpdates || !triage.SameMinor(wanted, c.Completed())
	if _, refused := Refusal(c); refused {
		// Overrides aside, the cluster's word counts: the first builds refused patch updates too.
		return slices.ContainsFunc(lists.Filter(FailedPreconditions(c), IsGate), func(p wording.Precondition) bool {
			return inScope || !wording.Overrides.In(p.Text())
		})
	}
	forced := c.Version().Spec.DesiredUpdate != nil && c.Version().Spec.DesiredUpdate.Force
	retargetsPatch := c.Updating() && scope != triage.AllUpdates && triage.SameMinor(wanted, c.Upgrade().To)
	return wanted != "" && inScope && !forced && !retargetsPatch
}

// Report completes the finding of a gate: a blocker if it holds the update that is wanted, and else a warning.
// The summary that comes in gives the cause.
func Report(c *triage.Cluster, f triage.Finding, scope triage.Scope) []triage.Finding {
	f.Blocks = scope
	if !Holds(c, scope) {
		if !c.Deep() || c.Updating() {
			return nil
		}
		f.Severity = triage.Warning
		f.Summary += map[triage.Scope]string{triage.MinorUpdates: " That holds minor updates, and not patch updates.", triage.AllUpdates: " That holds every update."}[scope]
		return []triage.Finding{f}
	}
	f.Severity = triage.Blocker
	f.Summary = fmt.Sprintf("The update to %s has not started. %s", WantedRelease(c), f.Summary)
	ExplainRefusal(&f, c)
	f.Fixes = append(f.Fixes, fixes.OfferCancelUpdate(c)...)
	return []triage.Finding{f}
}

// Refused starts the blocker for an update that the cluster refuses.
func Refused(c *triage.Cluster, why string) triage.Finding {
	f := triage.Finding{Severity: triage.Blocker, Subject: triage.VersionRef, Fixes: fixes.OfferCancelUpdate(c)}
	f.Summary = NotStarted(c, why)
	ExplainRefusal(&f, c)
	return f
}

// NotStarted returns the summary for an update that the cluster refuses.
func NotStarted(c *triage.Cluster, why string) string {
	return fmt.Sprintf("The update to %s has not started: %s.", WantedRelease(c), why)
}
