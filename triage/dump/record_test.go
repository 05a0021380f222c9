package dump_test

import (
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

func save(t *testing.T, recorder *dump.Recorder, opts triage.Options) string {
	t.Helper()
	var out strings.Builder
	must(t, recorder.Save(&out, opts))
	return out.String()
}

func TestAReplayGivesEveryAnswerAgain(t *testing.T) {
	recorder := dump.NewRecorder(open(t, mustGather().with(files{"broken.yaml": "kind: [\n"}).folder(t)))
	gatheredAnswers.check(t, recorder)
	log := triage.LogQuery{Namespace: "openshift-etcd", Pod: "etcd-a", Container: "etcd", Lines: 1}
	_, err := recorder.Logs(t.Context(), log)
	must(t, err)
	opts := triage.Options{Cluster: "prod", Now: time.Date(2024, 7, 1, 0, 0, 0, 0, time.UTC), Target: "4.17.1", Patience: triage.Patience{Drain: time.Hour}}
	recording := save(t, recorder, opts)

	replay := piped(t, recording)
	gatheredAnswers.check(t, replay)
	answers{{Resource: triage.Leases.Resource}: "(not in the capture)"}.check(t, replay)
	if text, err := replay.Logs(t.Context(), log); text != "no leader\n" {
		t.Errorf("log: got %q, %v", text, err)
	}
	if got := replay.Options(); got != opts {
		t.Errorf("options: got %+v", got)
	}
	if spots := replay.BlindSpots(); len(spots) != 1 || !strings.HasSuffix(spots[0].What, "broken.yaml") {
		t.Errorf("broken files: got %v", spots)
	}

	// A file that is collected later fills a blind spot.
	filled := open(t, files{"a.json": recording, "b.yaml": list("List", object(budgets, "shop/db", ""))}.folder(t))
	answers{{Resource: budgets, Namespace: "shop"}: "db"}.check(t, filled)
}

func TestARecordingHoldsNoSecrets(t *testing.T) {
	recorder := dump.NewRecorder(open(t, files{
		"mc.yaml": object(configs, "a", `spec:
  config:
    ignition: {version: 3.4.0}
    passwd: {users: [{name: core, passwordHash: hunter2, sshAuthorizedKeys: [hunter2]}]}
    storage: {files: [{path: /var/lib/kubelet/config.json, contents: {source: "data:,hunter2"}}]}
    systemd: {units: [{name: a.service, contents: hunter2}]}
`),
		"pod.yaml": object(pods, "shop/db", `  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"env":[{"value":"hunter2"}]}'
spec:
  terminationGracePeriodSeconds: 9007199254740993
  volumes: [{secret: {secretName: db-login}}]
  containers:
  - env: [{name: DSN, value: hunter2}]
    args: [--password, hunter2, --token=hunter2, --port, "5432"]
    readinessProbe: {httpGet: {httpHeaders: [{name: X-Auth, value: hunter2}]}}
`),
		"cm.yaml":    object(triage.ConfigMaps.Resource, "shop/db", "data: {db.password: hunter2, ack: \"true\"}\nbinaryData: {a: hunter2}\n"),
		"proxy.yaml": object(triage.Proxies.Resource, "cluster", "spec: {httpProxy: \"http://me:hunter2@proxy.example.com\"}\n"),

		"config/pod/shop/logs/db/db_current.log": "login with password=hunter2 failed\n",
	}.folder(t)))
	for _, r := range []triage.Resource{configs, pods, triage.ConfigMaps.Resource, triage.Proxies.Resource} {
		answer(t, recorder, triage.Query{Resource: r})
	}
	_, err := recorder.Logs(t.Context(), triage.LogQuery{Namespace: "shop", Pod: "db", Container: "db"})
	must(t, err)
	recording := save(t, recorder, triage.Options{})
	if strings.Contains(recording, "hunter2") {
		t.Errorf("a secret is in\n%s", recording)
	}
	for _, kept := range []string{"3.4.0", "/var/lib/kubelet/config.json", "DSN", "db-login", "5432", `"ack": "true"`, "proxy.example.com", "9007199254740993", "login with"} {
		if !strings.Contains(recording, kept) {
			t.Errorf("%s was lost", kept)
		}
	}
}
