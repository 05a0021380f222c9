package preflight

import (
	"regexp"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

// Etcd checks that etcd can spare a member.
var Etcd = triage.Precheck{
	ID: "etcd", Title: "etcd", Reads: []triage.Readable{triage.Operators},
	Doc: "Fails on a lasting fault of etcd's operator. Warns of a new one, a missing member and a rollout. It cannot tell whether there is a backup.",
	Run: func(c *triage.Cluster, d *triage.Diagnosis) triage.ReadinessCheck {
		operator, ref := c.Operator("etcd"), refs.Operator("etcd")
		if operator == nil {
			return unchecked("No etcd operator was found to ask.")
		}
		check := answer("Its operator reports no fault.")
		check.Details = []string{"Take a backup before the update. Whether there is one was not checked."}
		for _, f := range reported(d) {
			if f.Subject == ref {
				return check
			}
		}
		problem := triage.Problem{Result: triage.Warn, Object: ref, NextSteps: describe("Start the update only when every member is healthy.", ref)}
		for _, s := range symptom.Of(c, "etcd") {
			if s.Trouble == triage.IsBehind {
				continue
			}
			problem.Cause = "etcd is " + string(s.Trouble)
			problem.Summary = saying(problem.Cause, configv1.ClusterOperatorStatusCondition{Reason: s.Reason, Message: s.Message})
			if s.Overdue && covered(d)[ref] && len(d.Readiness.Patch) > 0 {
				problem.Result = triage.Fail
			}
			check.Problems = []triage.Problem{problem}
			return check
		}
		switch members := membersAvailable.FindStringSubmatch(triage.OperatorCondition(operator, configv1.OperatorAvailable).Message); {
		case members == nil:
		case members[1] != "":
			problem.Cause, problem.Summary = "etcd is a member short", "Only "+members[0]+", so etcd can spare none."
			check.Problems = []triage.Problem{problem}
		default:
			check.Summary = "Its operator reports no fault, and " + members[0] + "."
		}
		return check
	},
}

var membersAvailable = regexp.MustCompile(`(\d+ of )?\d+ members are available`)
