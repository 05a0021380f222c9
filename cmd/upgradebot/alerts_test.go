package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func monitoringDown() *scenario.Cluster {
	return scenario.Healthy(savedAt).Unavailable("monitoring", "Unknown", "it broke", time.Hour)
}

// unscheduledAlert takes the fields in which Prometheus and Alertmanager differ.
func unscheduledAlert(fields string) string {
	return `{"labels":{"alertname":"KubePodNotScheduled","job":"kube-state-metrics","namespace":"openshift-monitoring","pod":"prometheus-k8s-1","severity":"warning","key":"s3cr3t"},` +
		`"annotations":{"summary":"Pod cannot be scheduled. password=hunter2","runbook_url":"https://runbooks.example.com/unscheduled"},` +
		fmt.Sprintf(fields, savedAt.Add(-2*time.Hour).Format(time.RFC3339)) + "}"
}

var (
	firingAlert = unscheduledAlert(`"state":"firing","activeAt":%q`)
	alertsReply = `{"status":"success","data":{"alerts":[` + firingAlert + `]}}`
	rulesReply  = `{"status":"success","data":{"groups":[{"rules":[{"type":"recording"},{"alerts":[` + firingAlert + `]}]}]}}`
)

// zipped returns an archive of the cluster with one more file.
func zipped(t *testing.T, cluster *scenario.Cluster, name, text string) string {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range map[string]string{"cluster.yaml": asSaved(t, cluster), name: text} {
		file, err := archive.Create(name)
		if err == nil {
			_, err = file.Write([]byte(text))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func TestSavedAlertsAreReadInEachShapeAndSurviveACapture(t *testing.T) {
	for name, text := range map[string]string{
		"reply.txt":                           "\ufeff" + alertsReply,
		"mg/monitoring/prometheus/rules.json": rulesReply,
		"mg/monitoring/alerts.json":           rulesReply,
		"config/alerts.json":                  "[" + unscheduledAlert(`"startsAt":%q,"status":{"state":"active"}`) + "]",
	} {
		t.Run(name, func(t *testing.T) {
			input, now := zipped(t, monitoringDown(), name, text), "--now="+savedAt.Format(time.RFC3339)
			upgradebot(t, input, "triage", "-", now).mustSay(t, exitBlocked,
				"Pod openshift-monitoring/prometheus-k8s-1 has alert KubePodNotScheduled, active for 2h.",
				"oc describe pod/prometheus-k8s-1 -n openshift-monitoring", "https://runbooks.example.com/unscheduled")

			file := filepath.Join(t.TempDir(), "capture.json")
			upgradebot(t, input, "capture", "-", now, "-o", file).mustSay(t, exitOK, "Saved")
			want := upgradebot(t, input, "triage", "-", now, "-o", "json").diagnosis(t)
			if got := upgradebot(t, "", "triage", file, "-o", "json").diagnosis(t); !reflect.DeepEqual(got, want) {
				t.Errorf("the capture gives\n%+v\nand the files gave\n%+v", got, want)
			}
			if saved, err := os.ReadFile(file); err != nil || strings.Contains(string(saved), "hunter2") || strings.Contains(string(saved), "s3cr3t") {
				t.Errorf("the capture keeps a credential (%v)", err)
			}
		})
	}
}

func TestSavedAlertsThatCannotBeReadAreABlindSpot(t *testing.T) {
	const rules = "monitoring/prometheus/rules.json"
	route := "apiVersion: route.openshift.io/v1\nkind: Route\nmetadata:\n  namespace: openshift-monitoring\n  name: thanos-querier\n"
	for want, input := range map[string]string{
		"an empty file: not in the capture":      zipped(t, monitoringDown(), rules, ""),
		"only their Route: not in the capture":   zipped(t, monitoringDown(), "route.yaml", route),
		"a cut file: it is not a list of alerts": zipped(t, monitoringDown(), rules, rulesReply[:90]),
	} {
		_, why, _ := strings.Cut(want, ": ")
		d := upgradebot(t, input, "triage", "-", "--now", savedAt.Format(time.RFC3339), "-o", "json").diagnosis(t)
		var spots string
		for _, spot := range d.BlindSpots {
			if spot.Kind == triage.AlertKind || strings.HasSuffix(spot.What, rules) {
				spots += spot.Why + "\n"
			}
		}
		if d.Verdict != triage.Degraded || !strings.Contains(spots, why) {
			t.Errorf("%s: got %s with %+v", want, d.Verdict, d.BlindSpots)
		}
	}
}

func TestAlertsTellTheTimeOfACaptureThatHasNone(t *testing.T) {
	later := savedAt.Add(90 * time.Minute)
	pending := fmt.Sprintf(`{"status":"success","data":{"alerts":[{"labels":{"alertname":"A"},"state":"pending","activeAt":%q}]}}`, later.Format(time.RFC3339))
	if d := upgradebot(t, zipped(t, monitoringDown(), "alerts.json", pending), "triage", "-", "-o", "json").diagnosis(t); !d.ObservedAt.Equal(later) {
		t.Errorf("got %s, want %s", d.ObservedAt, later)
	}
}

func TestRealAlerts(t *testing.T) {
	upgradebot(t, "", "triage", realCapture(t, "13-alerts")).mustSay(t, exitBlocked, "degraded", "1h 28m", "monitoring is not available",
		"Pod openshift-monitoring/prometheus-k8s-0 has alert KubePodNotScheduled", "ClusterOperatorDown.md")
}
