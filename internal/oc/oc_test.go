package oc_test

import (
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/triage"
)

func TestCommandsThatWriteNameTheCluster(t *testing.T) {
	// In each line, @ stands where the flags belong.
	for _, marked := range []string{
		"oc adm uncordon worker-1@",
		"oc adm upgrade --clear@",
		"upgradebot fix resume-pool master@",
		`oc patch mcp/master -p '{"a":"; oc delete x | oc "}'@`,
		"echo 'oc' | oc create --raw /api -f -@",
		"oc adm certificate approve a@ &&\noc adm certificate approve b@",
		"oc debug node/a@ -- chroot /host oc delete x",
		"oc get csr -o name@ | xargs -r oc adm certificate approve@",
		`kubectl delete "$(oc get pod -o name@)"@ > out # née oc`,
		"oc some-plugin é@",
		"oc getaway@",
		"oc get nodes -o yaml",
		"oc adm upgrade",
		"oc adm inspect clusteroperator/dns",
		"grep oc file",
		"oc --context=hub delete policy x",
		"",
	} {
		line, want := strings.ReplaceAll(marked, "@", ""), strings.ReplaceAll(marked, "@", " --context 'prod; west'")
		flags := oc.Context("prod; west")
		if got := flags.AddTo(line); got != want || flags.AddTo(got) != want {
			t.Errorf("got %q, then %q, want %q", got, flags.AddTo(got), want)
		}
	}
}

func TestALineThatNoShellReadsStillNamesTheCluster(t *testing.T) {
	if got := oc.Context("east").AddTo("oc delete pod <name>"); got != "# With --context east:\noc delete pod <name>" {
		t.Errorf("got %q", got)
	}
}

func TestShowingADiagnosisLeavesItsFixesAsTheyWere(t *testing.T) {
	const write = "oc delete x"
	fix := triage.Fix{Command: write, Steps: []triage.Step{{Command: write}}, Undo: &triage.Fix{Command: write, Steps: []triage.Step{{Command: write}}}}
	finding := triage.Finding{NextSteps: []triage.NextStep{{Command: write}}, Fixes: []triage.Fix{fix}, Withheld: []triage.Fix{fix}}
	finding.Consequences = []triage.Finding{finding}
	d := &triage.Diagnosis{Findings: []triage.Finding{finding}, Unexplained: []triage.Finding{finding}}
	before, fingerprint := triage.ValueOf(d), fix.Fingerprint()

	shown := triage.ValueOf(oc.Context("east").AddToDiagnosis(d))
	if want := strings.ReplaceAll(string(before), write, write+" --context east"); string(shown) != want {
		t.Errorf("got %s\nwant %s", shown, want)
	}
	if triage.ValueOf(d) != before || d.Findings[0].Fixes[0].Fingerprint() != fingerprint {
		t.Errorf("the diagnosis itself changed: %s", triage.ValueOf(d))
	}
}
