package dump_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

var gatheredAt = time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)

// insightsArchive keeps of a cluster what the Insights operator does.
func insightsArchive(t *testing.T, cluster *scenario.Cluster) files {
	archive := files{"insights-operator/gathers.json": `{"status_reports":[
		{"name":"clusterconfig/certificate_signing_requests","records_count":0,"errors":null,"panic":null},
		{"name":"clusterconfig/mutating_webhook_configurations","records_count":0},
		{"name":"clusterconfig/validating_webhook_configurations","records_count":0},
		{"name":"clusterconfig/pdbs","records_count":0}]}`}
	folders := map[string]string{versions.Kind: "", operators.Kind: "clusteroperator/", pools.Kind: "machineconfigpools/", nodes.Kind: "node/"}
	for _, o := range cluster.Source().Objects {
		if folder, kept := folders[o.GetKind()]; kept {
			data, err := json.Marshal(o.Object)
			must(t, err)
			archive["config/"+folder+o.GetName()+".json"] = string(data)
		}
	}
	return archive
}

func blindSpotsOf(t *testing.T, source triage.Source) (spots []string) {
	for _, spot := range triage.Diagnose(t.Context(), source, playbooks.All(), triage.Options{Now: gatheredAt, Deep: true}).BlindSpots {
		spots = append(spots, spot.What+": "+spot.Why)
	}
	return spots
}

func TestAHealthyInsightsArchiveSaysOnceWhatItHolds(t *testing.T) {
	recorder := dump.NewRecorder(piped(t, gzipped(t, insightsArchive(t, scenario.Healthy(gatheredAt)).tar(t))))
	first := blindSpotsOf(t, recorder)
	for _, spots := range [][]string{first, blindSpotsOf(t, piped(t, save(t, recorder, triage.Options{})))} {
		if len(spots) != 1 || !strings.Contains(spots[0], "Insights archive, which covers the version, operators") {
			t.Errorf("got %q", spots)
		}
	}
}

func TestInsightsStillNamesWhatAFaultOrAFailedGathererLeavesUnread(t *testing.T) {
	archive := insightsArchive(t, scenario.Healthy(gatheredAt).Degraded("ingress", "IngressDegraded", "too few", time.Hour))
	const report = "insights-operator/gathers.json"
	archive[report] = strings.Replace(archive[report], `"errors":null`, `"errors":["forbidden"]`, 1)
	got := strings.Join(blindSpotsOf(t, open(t, archive.folder(t))), "\n")
	for _, want := range []string{"certificatesigningrequests: not in the capture", "apiservices: not in an Insights archive"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestInsightsEventsAreTiedToTheirPodsWhereTheMessageTells(t *testing.T) {
	c := open(t, files{
		"config/version.json":        `{"metadata":{"name":"version"}}`,
		"config/pod/shop/web-0.json": `{"metadata":{"name":"web-0","namespace":"shop"},"status":{"containerStatuses":[{"image":"web:2","state":{"waiting":{}}}]}}`,
		"config/pod/shop/web-1.json": `{"metadata":{"name":"web-1","namespace":"shop"},"status":{"containerStatuses":[{"image":"web:2","state":{"running":{}}}]}}`,
		"events/shop.json": `{"items":[
			{"namespace":"shop","lastTimestamp":"2025-03-01T13:00:00+01:00","reason":"Failed","type":"Warning","message":"Failed to pull image \"web:2\": manifest unknown"},
			{"namespace":"shop","lastTimestamp":"2025-03-01T12:00:00Z","reason":"FailedCreatePodSandBox","type":"Warning","message":"failed to create pod network sandbox k8s_db-0_shop_1f2e_0(ab)"},
			{"namespace":"shop","lastTimestamp":"2025-03-01T12:00:00Z","reason":"FailedScheduling","type":"Warning","message":"0/6 nodes are available"},
			{"namespace":"shop","lastTimestamp":"2025-03-01T12:00:00Z","reason":"Pulled","type":"Normal","message":"Pulled"}]}`,
	}.folder(t))
	raws, err := c.Read(t.Context(), triage.Query{Resource: triage.Events.Resource, Namespace: "shop", Fields: "type=Warning"})
	must(t, err)
	var got []string
	for _, raw := range raws {
		var event corev1.Event
		must(t, json.Unmarshal(raw, &event))
		if got = append(got, event.Reason+":"+event.InvolvedObject.Name); !event.LastTimestamp.Time.Equal(gatheredAt) {
			t.Errorf("%s was at %v", event.Reason, event.LastTimestamp)
		}
	}
	if strings.Join(got, " ") != "Failed:web-0 FailedCreatePodSandBox:db-0 FailedScheduling:" {
		t.Errorf("got %v", got)
	}
}
