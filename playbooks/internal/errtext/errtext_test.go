package errtext

import (
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

func TestEachSampleIsOfItsOwnKind(t *testing.T) {
	for _, kind := range Kinds {
		for _, w := range kind.wordings {
			w.pattern()
		}
		if e := Read(kind.Sample); e.Kind != kind || e.Clause == "" || strings.Contains(e.Problem()+e.Advice(), "HOST") {
			t.Errorf("%s: got %s, %q", kind.ID, e.KindID(), e.Clause)
		}
	}
}

func TestRead(t *testing.T) {
	padding := strings.Repeat("while syncing one more thing: ", 400)
	for message, want := range map[string]string{
		`timed out: Get "https://a.example.com:8443/x": dial tcp 192.0.2.1:8443: connect: connection refused`:    "refused a.example.com:8443 connection refused",
		"i/o timeout\n" + `Get "https://b.example.com": x509: certificate signed by unknown authority` + "\nEOF": "untrusted b.example.com x509: certificate signed by unknown authority",
		`E0612 11:00:00.000001 1 main.go:3] "failed" err="open /etc/a.yaml: no such file or directory"`:          "no-file  open /etc/a.yaml: no such file or directory",
		`read udp 10.128.0.9:41234->172.30.0.10:53: i/o timeout`:                                                 "timeout 172.30.0.10:53 i/o timeout",
		`Get "https://bob:hunter2@c.example.com": EOF`:                                                           `dropped c.example.com EOF`,
		padding + `json: unknown field "grafana". ` + padding:                                                    `bad-setting  unknown field "grafana"`,
		"waiting for the rollout: context deadline exceeded":                                                     "other  waiting for the rollout: context deadline exceeded",
		"Failed to resync 4.19.10 because: sync failed: the pull secret of this cluster holds nothing at all":    "other  the pull secret of this cluster holds nothing at all",
	} {
		e := Read(message)
		if got := e.KindID() + " " + e.Host + " " + e.Clause; got != want || !strings.Contains(e.Context, e.Clause) || len(e.Context) > 2*longestContext || strings.Contains(e.Context, "hunter2") {
			t.Errorf("got %q in %q\nwant %q", got, e.Context, want)
		}
	}
}

func TestObjects(t *testing.T) {
	for message, want := range map[string]string{
		`DaemonSet "/openshift-multus/multus" rollout is not making progress`:           "DaemonSet/openshift-multus/multus",
		`waiting for DeploymentRollout of openshift-monitoring/metrics-server: timeout`: "Deployment/openshift-monitoring/metrics-server",
		`could not apply (apps/v1, Kind=DaemonSet) openshift-dns/dns-default: no`:       "DaemonSet/openshift-dns/dns-default",
		`secret/router-certs -n openshift-authentication: not found`:                    "Secret/openshift-authentication/router-certs",
		`1 of 3 requested instances are unavailable for apiserver.openshift-apiserver`:  "Deployment/openshift-apiserver/apiserver",
		`routes.route.openshift.io "console" not found`:                                 "Route/console",
		`open /var/run/secrets/tls/key: the pull-secret "x" of a job: failed`:           "",
	} {
		if got := strings.Join(lists.Map(Objects(message), triage.Ref.String), " "); got != want {
			t.Errorf("%s: got %q, want %q", message, got, want)
		}
	}
}

func TestLastLine(t *testing.T) {
	for want, lines := range map[string][]string{
		"F0130 15:39:27 1 server.go:121] no file": {"Waiting for port", "F0130 15:39:27 1 server.go:121] no file", "goroutine 1 [running]:", "main.cannot(0x1)", "error: exit 255"},
		"failed to listen":                        {"starting", "failed to listen", "shutting down"},
		"error: no space left on device":          {"error: no space left on device", "error: exit status 1"},
		"bye":                                     {"hello", "bye", " "},
	} {
		if got := LastLine(lines); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
