package preflight

import (
	"fmt"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/upgradebot/upgradebot/playbooks/internal/hypershift"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

// Risks checks the known risks of the update.
var Risks = triage.Precheck{
	ID: "risks", Title: "Known risks",
	Doc: "Fails if a risk of the release applies, or could not be evaluated, and is not accepted: oc refuses such an update.",
	Run: func(c *triage.Cluster, d *triage.Diagnosis) triage.ReadinessCheck {
		ready, target := d.Readiness, c.Target()
		i := slices.IndexFunc(ready.Releases, func(r triage.OfferedRelease) bool { return r.Version == target })
		switch {
		case i >= 0:
			return risksOf(c, ready.Releases[i], ready.Risks)
		case target == current(c), target == "" && hasGraph(c) && len(ready.Releases) == 0:
			return triage.ReadinessCheck{}
		case target != "" || len(ready.Releases) == 0:
			return unchecked("A cluster knows the risks only of the releases that it is offered.")
		}
		clean := lists.Filter(ready.Releases, func(r triage.OfferedRelease) bool { return len(r.Risks) == 0 })
		if len(clean) > 0 {
			return answer(fmt.Sprintf("No known risk applies to %d of the %s on offer.", len(clean), triage.Count(len(ready.Releases), "release")))
		}
		return answer("", triage.Problem{
			Result: triage.Warn, Cause: "Every release on offer has a known risk", Object: triage.VersionRef,
			Summary:   "Every release on offer has a known risk that applies, or may.",
			NextSteps: []triage.NextStep{{Text: "Read the risks.", Command: "oc adm upgrade --include-not-recommended"}},
		})
	},
}

func risksOf(c *triage.Cluster, release triage.OfferedRelease, risks []triage.UpdateRisk) triage.ReadinessCheck {
	check := answer("No known risk of " + release.Version + " applies to this cluster.")
	refused := !release.Recommended && !recommends(c, release.Version)
	// A hosted cluster's updates do not go through oc.
	result := map[bool]triage.CheckResult{true: triage.Warn, false: triage.Fail}[hypershift.Guest(c)]
	var accepted []string
	for _, risk := range risks {
		switch {
		case risk.Exposure == triage.NotExposed:
		case risk.Accepted:
			accepted = append(accepted, risk.Name)
		case refused:
			applies := map[bool]string{true: "applies", false: "could not be evaluated"}[risk.Exposure == triage.Exposed]
			check.Problems = append(check.Problems, triage.Problem{
				Result: result, Cause: "Risk " + risk.Name + " " + applies, Object: triage.VersionRef,
				Summary:   strings.TrimSpace(fmt.Sprintf("Risk %s %s, so %s is not recommended. %s", risk.Name, applies, release.Version, sentence.Quote(risk.Message))),
				NextSteps: []triage.NextStep{{Text: "Choose another release, or read about the risk and accept it: " + risk.URL}},
			})
		}
	}
	switch {
	case len(accepted) > 0:
		check.Summary = "Accepted: " + sentence.List(accepted) + ". No other known risk applies."
		if refused {
			check.Details = []string{"oc takes this release only with --allow-not-recommended."}
		}
	case refused && len(check.Problems) == 0:
		check.Problems = []triage.Problem{{
			Result: result, Cause: "The release is not recommended", Object: triage.VersionRef,
			Summary: "The cluster does not recommend " + release.Version + ", and names no risk.",
		}}
	}
	return check
}

func recommends(c *triage.Cluster, release string) bool {
	return slices.ContainsFunc(c.Version().Status.ConditionalUpdates, func(u configv1.ConditionalUpdate) bool {
		return u.Release.Version == release && meta.IsStatusConditionTrue(u.Conditions, "Recommended")
	})
}
