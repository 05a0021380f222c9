package alertjson

import (
	"fmt"
	"testing"
)

func decodeOne(t *testing.T, labels, rest string) string {
	t.Helper()
	reply, err := Decode(fmt.Appendf(nil, `{"status":"success","data":{"alerts":[{"labels":{"severity":"warning",%s}%s}]}}`, labels, rest))
	if err != nil {
		t.Fatal(err)
	}
	if len(reply.Alerts) == 0 {
		return ""
	}
	return reply.Alerts[0].Object.String() + reply.Alerts[0].Runbook
}

func TestAnAlertIsAboutWhatItNamesAndNotItsExporter(t *testing.T) {
	const monitoring = `"namespace":"openshift-monitoring",`
	for labels, want := range map[string]string{
		`"alertname":"ClusterOperatorDown","name":"dns","namespace":"openshift-cluster-version","pod":"cvo"`: "ClusterOperator/dns",
		`"alertname":"ClusterOperatorDegraded","name":"version"`:                                             "ClusterVersion/version",
		`"alertname":"ClusterOperatorDown","name":"dns","namespace":"shop"`:                                  "",
		`"alertname":"KubePodNotReady","namespace":"openshift-dns","pod":"a","node":"n"`:                     "Pod/openshift-dns/a",
		`"namespace":"shop","poddisruptionbudget":"cart"`:                                                    "PodDisruptionBudget/shop/cart",
		`"namespace":"openshift-machine-config-operator","pod":"mcc","node":"m","exported_node":"w"`:         "Node/w",
		monitoring + `"job":"node-exporter","pod":"node-exporter-a","instance":"w"`:                          "Node/w",
		monitoring + `"job":"kube-state-metrics","pod":"kube-state-metrics-a"`:                               "",
		monitoring + `"alertname":"AlertmanagerReceiversNotConfigured"`:                                      "",
		monitoring + `"pod":"a","severity":"info"`:                                                           "",
		`"namespace":"openshift-etcd","severity":"critical"`:                                                 "Namespace/openshift-etcd",
	} {
		if got := decodeOne(t, labels, ""); got != want {
			t.Errorf("%s: got %q, want %q", labels, got, want)
		}
	}
}

func TestPendingAlertsAndRunbooksThatAreNoAddressAreLeftOut(t *testing.T) {
	for rest, want := range map[string]string{
		`,"state":"pending"`: "",
		`,"annotations":{"runbook_url":"javascript:alert(1)"}`:      "Node/w",
		`,"annotations":{"runbook_url":"https://a.test/ then run"}`: "Node/w",
		`,"annotations":{"runbook_url":"https://a.test/b"}`:         "Node/whttps://a.test/b",
	} {
		if got := decodeOne(t, `"node":"w"`, rest); got != want {
			t.Errorf("%s: got %q, want %q", rest, got, want)
		}
	}
}

func TestOtherTextIsNoReply(t *testing.T) {
	for _, text := range []string{`{}`, `<html>`, `{"status":"error","error":"no store"}`, `{"data":{"alerts":"a ConfigMap's key"}}`, `[{"labels":7}]`} {
		if _, err := Decode([]byte(text)); err == nil || IsReply([]byte(text)) {
			t.Errorf("%s passes for alerts", text)
		}
	}
}
