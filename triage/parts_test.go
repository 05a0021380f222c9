package triage

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	for name, tc := range map[string]struct {
		reason, message string
		want            []string
	}{
		"a union": {"A_One::Cert_x__Two", "ADegraded: one\nADegraded: more\nCert_x_Degraded: two", []string{"A A_One", "Cert_x_ Cert_x__Two"}},
		"a nested union": {"CR_Check_failed::Node_Deploying", "CRDegraded: CheckDegraded: one\nCRDegraded: more\nCRDegraded: NodeDegraded: two",
			[]string{"CR Check CR_Check_failed", "CR Node Node_Deploying"}},
		"healthy parts beside a bad one": {"NoReplicasAvailable", "Available: no replicas\nNodeCADaemonAvailable: has available replicas", []string{" NoReplicasAvailable"}},
		"tasks":                          {"MultipleTasksFailed", "UpdatingAlertmanager: one, UpdatingPrometheus: two", []string{"UpdatingAlertmanager MultipleTasksFailed", "UpdatingPrometheus MultipleTasksFailed"}},
		"conditions": {"IngressDegraded", `The "default" ingress controller reports Degraded=True: a degraded state: DNSReady=False (NoZones: one), CanaryChecksSucceeding=False (Failing: two)`,
			[]string{"DNSReady IngressDegraded", "CanaryChecksSucceeding IngressDegraded"}},
		"plain text": {"RolloutHung", "one\ntwo", []string{" RolloutHung"}},
	} {
		var got []string
		for _, part := range split(Symptom{Trouble: IsDegraded, Reason: tc.reason, Message: tc.message}) {
			got = append(got, part.Part+" "+part.Reason)
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}
