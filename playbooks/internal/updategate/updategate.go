// Package updategate reads why a cluster does not start an update.
package updategate

import (
	"cmp"
	"fmt"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// Refusal returns the cluster's reason for not starting the update that it was asked for. Old builds say it as Failing.
func Refusal(c *triage.Cluster) (triage.Symptom, bool) {
	for _, s := range c.OperatorSymptoms() {
		if s.Trouble == triage.IsRefusing || s.Trouble == triage.IsFailing && (wording.Precondition.In(symptom.Text(s)) || wording.NotRetrieved.In(s.Reason)) {
			return s, true
		}
	}
	return triage.Symptom{}, false
}

// WantedRelease returns the release that the cluster has been asked for and has not started on, or "".
func WantedRelease(c *triage.Cluster) string {
	release, requested := c.Requested()
	if s, refused := Refusal(c); refused {
		var inSpec string
		if wanted := c.Version().Spec.DesiredUpdate; wanted != nil {
			inSpec = wanted.Version
		}
		return cmp.Or(inSpec, wording.RefusedVersion.First(s.Message), release, c.Version().Status.Desired.Version)
	}
	if requested {
		return release
	}
	return ""
}

// Conditions returns all that the ClusterVersion says about shut gates.
func Conditions(c *triage.Cluster) (evidence []triage.Evidence) {
	for _, k := range c.Version().Status.Conditions {
		if strings.HasPrefix(string(k.Type), "Upgradeable") && k.Status == configv1.ConditionFalse {
			evidence = append(evidence, finding.ConditionEvidence(triage.VersionRef, k))
		}
	}
	if s, refused := Refusal(c); refused {
		evidence = append(evidence, s.Evidence())
	}
	return evidence
}

func Matching(evidence []triage.Evidence, phrase wording.Phrase) []triage.Evidence {
	return lists.Filter(evidence, func(e triage.Evidence) bool { return phrase.In(e.Value) })
}

// Relevant reports whether to look at gates at all. They hold only the start of an update.
func Relevant(c *triage.Cluster) bool { return WantedRelease(c) != "" || c.Deep() && !c.Updating() }

// Report completes the finding of a gate: a blocker if it holds the update that is wanted, and else a warning.
// The summary that comes in gives the cause.
func Report(c *triage.Cluster, f triage.Finding, scope triage.Scope) []triage.Finding {
	wanted := WantedRelease(c)
	s, refused := Refusal(c)
	byGate := refused && wording.Precondition.In(symptom.Text(s))
	forced := c.Version().Spec.DesiredUpdate != nil && c.Version().Spec.DesiredUpdate.Force
	held := wanted != "" && (byGate || !refused && !forced) && (scope == triage.AllUpdates || !triage.SameMinor(wanted, c.Completed()))
	if !held {
		if !c.Deep() || c.Updating() {
			return nil
		}
		f.Severity, f.Blocks = triage.Warning, scope
		f.Summary += map[triage.Scope]string{triage.MinorUpdates: " That holds minor updates, and not patch updates.", triage.AllUpdates: " That holds every update."}[scope]
		return []triage.Finding{f}
	}
	f.Severity, f.Blocks, f.Since = triage.Blocker, scope, s.Since
	f.Summary = fmt.Sprintf("The update to %s has not started. %s", wanted, f.Summary)
	f.Explains = append(f.Explains, triage.VersionRef)
	if refused {
		f.Evidence = append(f.Evidence, s.Evidence())
	}
	f.Fixes = append(f.Fixes, fixes.OfferCancelUpdate(c)...)
	return []triage.Finding{f}
}

// Older reports whether release a is known to come before b.
func Older(a, b string) bool {
	x, errA := version.ParseSemantic(a)
	y, errB := version.ParseSemantic(b)
	return errA == nil && errB == nil && x.LessThan(y)
}
