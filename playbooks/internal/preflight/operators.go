// Package preflight holds the checks to make before an update, one to a file.
package preflight

import (
	"fmt"

	"github.com/upgradebot/upgradebot/triage"
)

// Operators checks that nothing is broken now.
var Operators = &triage.Precheck{
	ID: "operators", Title: "Operators", Reads: []triage.Readable{triage.Operators},
	Doc: "Fails on a fault that the cluster has now.",
	Run: func(c *triage.Cluster, d *triage.Diagnosis) triage.ReadinessCheck {
		var check triage.ReadinessCheck
		for _, f := range append(d.Findings[:len(d.Findings):len(d.Findings)], d.Unexplained...) {
			if f.Severity == triage.Blocker {
				check.Problems = append(check.Problems, triage.Problem{
					Result: triage.Fail, Cause: f.Playbook, Object: f.Subject, Summary: f.Summary, NextSteps: f.NextSteps, Finding: f.Key,
				})
			}
		}
		if len(check.Problems) == 0 {
			check.Summary = fmt.Sprintf("None of %s reports a lasting fault.", triage.Count(len(c.Operators()), "operator"))
		}
		return check
	},
}
