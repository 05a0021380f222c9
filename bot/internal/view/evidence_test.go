package view

import (
	"fmt"
	"testing"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// answersWith returns the text of everything that shows a finding's next steps.
func answersWith(f triage.Finding) map[string]string {
	f.Severity = triage.Blocker
	d := &triage.Diagnosis{Cluster: "prod-west", Verdict: triage.Stuck, Findings: []triage.Finding{f}}
	cause := store.Cause{Finding: &f}
	return map[string]string{
		"thread":        fmt.Sprint(Proof(store.Incident{Cluster: d.Cluster, Cause: cause}, true)),
		"shared thread": fmt.Sprint(Proof(store.Incident{Members: []store.Member{{Cluster: d.Cluster}, {Cluster: "prod-east"}}, Cause: cause}, true)),
		"why":           Why(Cluster{Diagnosis: d}, true, now).text(),
		"check":         Check(d, now).text(),
		"report":        string(Report(Past{Cluster: store.Cluster{Name: d.Cluster}}, d, nil, true, now).file.Content),
	}
}

func TestNextStepsThatWriteNameTheCluster(t *testing.T) {
	for answer, text := range answersWith(triage.Finding{
		NextSteps: []triage.NextStep{{Text: "Look.", Command: "oc get csr"}, {Text: "Approve.", Command: "oc adm certificate approve a"}},
		Fixes:     []triage.Fix{{Title: "Uncordon a", Effect: "Pods can be scheduled on the node again.", Command: "oc adm uncordon a"}},
		Withheld:  []triage.Fix{{Title: "Uncordon b", Withheld: "It is in maintenance.", Command: "oc adm uncordon b"}},
	}) {
		t.Run(answer, func(t *testing.T) {
			shows(t, text, "approve a --context prod-west", "If you run it: Pods can be scheduled", "uncordon a --context prod-west",
				"uncordon b --context prod-west", "!oc get csr --context")
		})
	}
}

func TestAStoredFixThatWasWithdrawnShowsNoCommand(t *testing.T) {
	stored := triage.Fix{ID: "repair-status", Title: "Repair Etcd status", Effect: "The status is reset.", Command: "oc patch etcd/cluster"}
	for answer, text := range answersWith(triage.Finding{Fixes: []triage.Fix{stored}}) {
		t.Run(answer, func(t *testing.T) { shows(t, text, "Repair Etcd status is not offered", "!oc patch", "!is reset") })
	}
}
