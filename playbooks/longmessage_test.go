package playbooks

import (
	"fmt"
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
)

// floods holds the i-th piece of each shape of long message.
var floods = map[string]func(i int) string{
	"one line":    func(int) string { return "waiting for the operand to settle, " },
	"one word":    func(int) string { return "abcdefghijklmnopqrstuvwxyz" },
	"many lines":  func(i int) string { return fmt.Sprintf("SyncDegraded: attempt %d did not settle\n", i) },
	"many parts":  func(i int) string { return fmt.Sprintf("Sync%dDegraded: it did not settle\n", i) },
	"long parts":  func(i int) string { return fmt.Sprintf("Sync%dDegraded: waiting for the operand to settle\n", i/600) },
	"many tasks":  func(i int) string { return fmt.Sprintf("UpdatingTask%d: it did not settle, ", i) },
	"many names":  func(i int) string { return fmt.Sprintf("deployment team-%d/web-%d on node \"worker-%d\", ", i, i, i) },
	"credentials": func(i int) string { return fmt.Sprintf("password: hunter%d-hunter2 at https://u:hunter2@h%d ", i, i) },
}

func flood(piece func(int) string, size int) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		text.WriteString(piece(i))
	}
	return strings.TrimSpace(text.String())
}

const noSuchHost = `: Get "https://sso.example.com/keys": dial tcp: lookup sso.example.com: no such host`

func TestTheErrorAtTheEndOfAFloodIsFound(t *testing.T) {
	for name, piece := range floods {
		t.Run(name, func(t *testing.T) {
			d := deep(t, healthy().Degraded("insights", "Failed", flood(piece, 100<<10)+noSuchHost, hour).Source())
			if len(d.Findings) != 1 || !strings.Contains(d.Findings[0].Summary, "cannot resolve sso.example.com") || strings.Contains(encode(t, d), "hunter") {
				t.Errorf("got %.2000s", encode(t, d))
			}
		})
	}
}

func TestAFloodHidesNoOtherPart(t *testing.T) {
	noise := flood(floods["one line"], 100<<10)
	d := deep(t, healthy().Degraded("insights", "Failed", "ADegraded: "+noise+"\nBDegraded"+noSuchHost+"\nCDegraded: "+noise, hour).Source())
	if len(d.Findings) != 1 || !strings.Contains(d.Findings[0].Summary, "cannot resolve sso.example.com") || len(d.Unexplained) != 1 {
		t.Errorf("got %q", roots(d))
	}
}

func TestACutExposesNoCredential(t *testing.T) {
	// It is so long that a cut falls in it, and its end is what a finding would quote.
	key := "-----BEGIN PRIVATE KEY-----" + strings.Repeat(" hunter2", 20<<10) + " -----END PRIVATE KEY-----" + noSuchHost
	for name, c := range map[string]*scenario.Cluster{
		"of a condition": healthy().Degraded("insights", "Failed", key, hour),
		"of a node":      healthy().Rendered("worker", hour).Told("worker-0").Failing("worker-0", key+" "+strings.TrimSuffix(key, noSuchHost), hour),
		"of a log":       healthy().Degraded("dns", "Failed", "pods are missing", hour).Deployment("openshift-dns", "dns", scenario.On("worker-0", scenario.Crashing(key, hour))),
	} {
		if d := deep(t, c.Source()); len(d.Findings) == 0 || strings.Contains(encode(t, d), "hunter") {
			t.Errorf("%s: got %.2000s", name, encode(t, d))
		}
	}
}
