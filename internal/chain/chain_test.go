package chain

import (
	"testing"

	"github.com/upgradebot/upgradebot/triage"
)

func TestLine(t *testing.T) {
	config, monitoring := triage.ConfigMaps.Ref("openshift-monitoring", "config"), triage.Operators.Ref("", "monitoring")
	for _, test := range []struct {
		chain    []triage.Ref
		updating bool
		want     string
	}{
		{nil, true, ""},
		{[]triage.Ref{config}, true, ""},
		{[]triage.Ref{config, monitoring, triage.VersionRef}, true, "ConfigMap → monitoring Degraded → the update waits"},
		{[]triage.Ref{config, monitoring, triage.VersionRef}, false, "ConfigMap → monitoring Degraded → ClusterVersion"},
		{[]triage.Ref{config, triage.Deployments.Ref("ns", "web"), triage.Operators.Ref("", "console")}, true, "ConfigMap → Deployment web → operator console"},
	} {
		f := triage.Finding{Severity: triage.Blocker, Subject: config, Evidence: []triage.Evidence{{Object: monitoring, Field: "status.conditions[Degraded]"}}}
		for _, object := range test.chain {
			f.Chain = append(f.Chain, triage.Link{Object: object})
		}
		if got := Line(&f, test.updating); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
