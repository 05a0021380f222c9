package preflight

import (
	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// ClusterVersion checks the conditions on which oc refuses to start any update.
var ClusterVersion = triage.Precheck{
	ID: "cluster-version", Title: "ClusterVersion",
	Doc: "Fails while it is Invalid, Failing or Progressing, however briefly: oc refuses to start an update then.",
	Run: func(c *triage.Cluster, _ *triage.Diagnosis) triage.ReadinessCheck {
		check := answer("It is not invalid, failing or updating.")
		for _, refusal := range []struct {
			condition     configv1.ClusterStatusConditionType
			cause, advice string
		}{
			{"Invalid", "The ClusterVersion is invalid", "Correct its spec."},
			{"Failing", "The ClusterVersion is failing", "Mend what it names. A short failure may pass by itself."},
			{configv1.OperatorProgressing, "An update is running", "Wait until it has finished."},
		} {
			k := c.VersionCondition(refusal.condition)
			if k.Status != configv1.ConditionTrue {
				continue
			}
			problem := triage.Problem{
				Result: triage.Fail, Cause: refusal.cause, Object: triage.VersionRef,
				Summary:   saying(refusal.cause+", so oc starts no other update", k),
				NextSteps: []triage.NextStep{{Text: refusal.advice, Command: "oc adm upgrade"}},
			}
			if c.Target() != "" && c.Target() == current(c) {
				problem.Result, problem.Summary = triage.Warn, saying(refusal.cause, k)
			}
			check.Problems = append(check.Problems, problem)
		}
		return check
	},
}
