package preflight

import (
	"fmt"

	"github.com/upgradebot/upgradebot/internal/versions"
	"github.com/upgradebot/upgradebot/playbooks/internal/addon"
	"github.com/upgradebot/upgradebot/triage"
)

// AddOns checks the operators that OLM has installed.
var AddOns = triage.Precheck{
	ID: "add-ons", Title: "Add-on operators", Reads: addon.Kinds,
	Doc: "Fails where OLM holds the update for an operator's maxOpenShiftVersion. Warns of a cap that a later hop will meet, and of an operator that does not run or cannot update.",
	Run: func(c *triage.Cluster, d *triage.Diagnosis) triage.ReadinessCheck {
		installed := addon.Installed(c)
		if len(installed) == 0 {
			return answer("No ClusterServiceVersion of an add-on is installed.")
		}
		check := answer(fmt.Sprintf("Of %s, none has a fault or caps this update.", triage.Count(len(installed), "add-on operator")))
		hops, known := max(versions.Hops(current(c), c.Target()), 1), covered(d)
		for _, operator := range installed {
			if operator.Allows(current(c), hops) || c.TargetIsPatch() || known[operator.Ref] {
				continue
			}
			check.Problems = append(check.Problems, triage.Problem{
				Result: triage.Warn, MinorOnly: true, Cause: "An installed operator caps the cluster's version", Object: operator.Ref,
				Summary:   fmt.Sprintf("The installed operator %s allows OpenShift %s at most.", operator.Path(), operator.Max),
				NextSteps: describe("Update it before the cluster goes past that, or remove it.", operator.Ref),
			})
		}
		return check
	},
}
