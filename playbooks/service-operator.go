package playbooks

import (
	"cmp"
	"fmt"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

var serviceOperator = &triage.Playbook{
	ID:    "service-operator",
	Title: "A managed service's own operator reports a fault",
	Doc: `Warns when a ClusterOperator that is no part of the release, such as aro, has been degraded or unavailable for longer than its patience. The cluster-version operator does not wait for it.

An operator that reports a release's version, carries a release's annotations, or that the ClusterVersion names is treated like any other.

Tell whoever runs the service.`,
	Run: func(c *triage.Cluster) (findings []triage.Finding) {
		for _, operator := range lists.Filter(c.Operators(), c.OutsideRelease) {
			k, trouble := triage.OperatorCondition(operator, configv1.OperatorAvailable), triage.IsUnavailable
			if k.Status != configv1.ConditionFalse {
				if k, trouble = triage.OperatorCondition(operator, configv1.OperatorDegraded), triage.IsDegraded; k.Status != configv1.ConditionTrue {
					continue
				}
			}
			ref, since := refs.Operator(operator.Name), k.LastTransitionTime.Time
			if !c.MayBeOverdue(since, c.Patience().Operator) {
				continue
			}
			findings = append(findings, triage.Finding{
				Severity: triage.Warning, Subject: ref, Since: since, Evidence: []triage.Evidence{finding.ConditionEvidence(ref, k)},
				Summary:   fmt.Sprintf("The %s operator has been %s%s. It is no part of the release, so no update waits for it.", operator.Name, trouble, sentence.Lasting(c, since)),
				Details:   []string{"It says: " + sentence.Quote(cmp.Or(k.Message, k.Reason))},
				NextSteps: []triage.NextStep{{Text: "Tell whoever installed it. On a managed service, that is the provider's support.", Command: ref.OC("describe")}},
			})
		}
		return findings
	},
}
