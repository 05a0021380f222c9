package preflight

import (
	"cmp"
	"maps"
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/triage"
)

// Gates checks what makes the cluster itself hold an update back.
var Gates = triage.Precheck{
	ID: "gates", Title: "Gates", Reads: append([]triage.Readable{triage.Operators}, updategate.Reads...),
	Doc: "Fails a minor update on an admin gate that is not acknowledged, and on any Upgradeable=False, whatever its wording.",
	Run: func(c *triage.Cluster, d *triage.Diagnosis) triage.ReadinessCheck {
		switch {
		case c.Updating():
			return whileUpdating
		case c.TargetIsPatch():
			return answer("No gate holds a patch update.")
		}
		check := answer("Every admin gate is acknowledged, and nothing says Upgradeable=False.")
		findings := reported(d)
		if !slices.ContainsFunc(findings, func(f triage.Finding) bool { return f.Subject == updategate.AdminAcks }) {
			asked := updategate.Unacknowledged(c)
			for _, key := range slices.Sorted(maps.Keys(asked)) {
				check.Problems = append(check.Problems, triage.Problem{
					Result: triage.Fail, MinorOnly: true, Cause: "An administrator's acknowledgement is missing", Object: updategate.AdminAcks,
					Summary: "An administrator has not acknowledged " + key + ": " + sentence.Quote(asked[key]), NextSteps: []triage.NextStep{updategate.Acknowledge},
				})
			}
		}
		for _, gate := range updategate.Closed(c, updategate.Operator, updategate.Other) {
			if !slices.ContainsFunc(findings, func(f triage.Finding) bool { return f.Blocks != "" && slices.Contains(f.Evidence, gate.Evidence) }) {
				who := cmp.Or(gate.Operator, "The cluster")
				check.Problems = append(check.Problems, triage.Problem{
					Result: triage.Fail, MinorOnly: true, Cause: who + " is not upgradeable", Object: gate.Evidence.Object,
					Summary:   who + " is not upgradeable: " + sentence.Quote(cmp.Or(gate.Message, gate.Reason)),
					NextSteps: describe(cmp.Or(gate.Advise(c)[0].Text, "Read its conditions."), gate.Evidence.Object),
				})
			}
		}
		return check
	},
}
