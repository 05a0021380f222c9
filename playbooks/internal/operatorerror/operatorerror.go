// Package operatorerror finds the error that stops an operator.
package operatorerror

import (
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

var Reads = []triage.Readable{triage.Pods, triage.Logs, triage.Deployments}

// An Error is an error that stops an operator, and where it was found.
type Error struct {
	Stops    triage.Symptom
	Evidence triage.Evidence
}

func (k Error) Text() string { return k.Evidence.Value }

// Find finds an error behind each struggling operator: in its conditions, or failing that in its
// Deployments' conditions and its own log. The cluster-version operator's conditions leave out the server's answer.
func Find(c *triage.Cluster, wanted func(text string) bool) []Error {
	symptoms := lists.Filter(c.OperatorSymptoms(), func(s triage.Symptom) bool { return symptom.Struggling(c, s) && s.Trouble != triage.IsRollingOut })
	return slices.Concat(lists.MapParallel(lists.GroupBy(symptoms, symptom.Subject), func(own []triage.Symptom) []Error {
		if i := slices.IndexFunc(own, func(s triage.Symptom) bool { return wanted(s.Message) }); i >= 0 {
			return []Error{{Stops: own[i], Evidence: own[i].Evidence()}}
		}
		if evidence, ok := behind(c, own[0], wanted); ok {
			return []Error{{Stops: own[0], Evidence: evidence}}
		}
		return nil
	})...)
}

func behind(c *triage.Cluster, s triage.Symptom, wanted func(string) bool) (triage.Evidence, bool) {
	namespaces := symptom.Namespaces(c, s)
	for _, namespace := range namespaces {
		deployments, _ := triage.Deployments.List(c, triage.Filter{Namespace: namespace})
		for _, deployment := range deployments {
			if refusal := podhealth.ReplicaFailure(deployment); refusal != nil && wanted(refusal.Message) {
				return podhealth.ReplicaFailureEvidence(deployment), true
			}
		}
	}
	// An operator that gives a reason of its own is believed. Only a silent one's log is searched.
	if s.Subject == triage.VersionRef && s.Trouble == triage.IsFailing {
		namespaces = []string{refs.VersionNamespace}
	} else if s.Trouble != triage.IsBehind || !s.Overdue || s.Subject.Name == "machine-config" && slices.ContainsFunc(c.Pools(), func(p *mcfgv1.MachineConfigPool) bool { return c.Pending(p) > 0 }) {
		return triage.Evidence{}, false
	}
	var operators []*corev1.Pod
	for _, namespace := range namespaces {
		operators = append(operators, lists.Filter(podhealth.In(c, namespace), func(pod *corev1.Pod) bool { return strings.HasSuffix(podhealth.WorkloadOf(pod).Name, "operator") })...)
	}
	// One line may be a passing error. A loop repeats it.
	const repeats = 3
	seen := 0
	return podhealth.SearchLogs(c, operators, func(line string) bool {
		if wanted(line) {
			seen++
		}
		return seen == repeats
	})
}

// Finding starts the finding for complaints that have one cause.
func Finding(subject triage.Ref, group []Error) triage.Finding {
	f := finding.About(triage.Blocker, subject)
	for _, k := range group {
		f.Since = finding.Earliest(f.Since, k.Stops.Since)
		f.Explains = append(f.Explains, k.Stops.Subject)
	}
	f.Evidence = lists.Map(lists.First(group, finding.MostEvidence), func(k Error) triage.Evidence { return k.Evidence })
	return f
}

// Operators names who complains: "the dns operator".
func Operators(group []Error) string {
	names := lists.Distinct(lists.Map(group, func(k Error) string {
		if k.Stops.Subject == triage.VersionRef {
			return "cluster-version"
		}
		return k.Stops.Subject.Name
	}))
	return "the " + sentence.List(names) + sentence.Plural(len(names), " operator", " operators")
}
