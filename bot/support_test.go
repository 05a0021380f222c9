package bot_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/bot/internal/rbac"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/store/storetest"
	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

// directTo is what a person has had by direct message since they had so many.
func directTo(s *labslack.Server, user string, had int) []labslack.Message {
	return slices.DeleteFunc(s.Private(user), func(m labslack.Message) bool { return m.Ephemeral })[had:]
}

func replayed(t *testing.T, file *labslack.File) *triage.Diagnosis {
	t.Helper()
	capture, err := dump.Open(t.Context(), []string{"-"}, dump.Options{Stdin: strings.NewReader(file.Content)})
	if err != nil {
		t.Fatal(err)
	}
	defer capture.Close()
	options := capture.Options()
	options.Deep = true
	return triage.Diagnose(t.Context(), capture, playbooks.All(), options)
}

func TestASupportCaseHasTheClusterAsItWasWhenTheIncidentOpened(t *testing.T) {
	const printed = "F0101 12:00:00.000000       1 server.go:1] no licence for customer Zephyr"
	now, pod := time.Now(), triage.Pods.Ref("openshift-kube-scheduler", "openshift-kube-scheduler-master-1")
	onVSphere := func() *scenario.Cluster {
		return scenario.Healthy(now).AddYAML(triage.Infrastructures.Resource, `{metadata: {name: cluster}, spec: {}, status: {platformStatus: {type: VSphere}}}`)
	}
	server := kube.New(t)
	if err := server.Apply(t.Context(), onVSphere().Updating(scenario.NextPatch, 3*time.Hour).WaitingOn("kube-scheduler").
		StaticPod(pod.Namespace, "openshift-kube-scheduler", "master-1", 8, scenario.Crashing(printed, 2*time.Hour))); err != nil {
		t.Fatal(err)
	}
	readLogs := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"pods/log"}, Verbs: []string{"get"}}
	reader, err := server.Identity(t.Context(), "reader", append(rbac.Read(playbooks.All()).Rules, readLogs)...)
	if err != nil {
		t.Fatal(err)
	}
	const config = "approvers: [" + labslack.OnCallGroup + ", " + labslack.Guest + "]\n"
	clock := &bottest.Clock{}
	b := bottest.New(t, bottest.Options{Now: clock.Now, Clusters: map[string]*rest.Config{"prod-east": reader}, Config: config + "slack: {hideLogs: true}"})
	run, s := b.Start(), b.Slack
	thread := s.WaitMessage(t, "prod-east", "[Support case]")
	button, _ := thread.Button("Support case")
	kept := storetest.Open(t, filepath.Join(b.Dir, "upgradebot.db"))
	run.Await("the capture is kept", func() bool {
		_, err := store.Read(t.Context(), kept, func(tx *store.Tx) (store.Capture, error) { return tx.Capture(button.Value) })
		return err == nil
	})

	run.Stop()
	if err := server.Reset(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := server.Apply(t.Context(), onVSphere()); err != nil {
		t.Fatal(err)
	}
	restart := func(overlay string) {
		run.Stop()
		s.Wait(t, "the sockets to close", func() bool { return s.Connections() == 0 })
		b.Configure(config + overlay)
		run = b.Start()
		s.WaitConnected(t, 2)
	}
	restart("slack: {hideLogs: true}")
	run.Await("the incident is over", func() bool {
		clock.Advance(time.Minute)
		return s.Current(thread).Contains("resolved")
	})
	// click returns the answer, and what came by direct message.
	click := func(t *testing.T, user string) (labslack.Message, []labslack.Message) {
		t.Helper()
		had, direct := len(s.Private(user)), len(directTo(s, user, 0))
		if _, err := s.Click(user, s.Current(thread), "Support case"); err != nil {
			t.Fatal(err)
		}
		var all []labslack.Message
		s.Wait(t, "an answer", func() bool {
			all = s.Private(user)
			return len(all) > had && all[len(all)-1].Ephemeral
		})
		return all[len(all)-1], directTo(s, user, direct)
	}

	t.Run("only an approver who is a full member gets anything", func(t *testing.T) {
		for _, user := range []string{labslack.Member, labslack.Guest, labslack.Outsider} {
			if answer, sent := click(t, user); len(sent) > 0 || !answer.Contains("Nothing was sent", "prod-east", labslack.OnCallGroup) {
				t.Errorf("%s is told %q, and sent %q", user, answer, sent)
			}
		}
	})
	t.Run("under hideLogs no file has a log", func(t *testing.T) {
		_, sent := click(t, labslack.Approver)
		if len(sent) != 3 || !sent[0].Contains("Logs are left out") {
			t.Fatalf("sent %q", sent)
		}
		if all := sent[0].Text + sent[1].File.Content + sent[2].File.Content; strings.Contains(all, "Zephyr") {
			t.Errorf("the log is in:\n%s", all)
		}
		if d := replayed(t, sent[2].File); len(d.Findings) == 0 || d.Findings[0].Subject != pod {
			t.Errorf("the replay finds %+v", d.Findings)
		}
	})
	restart("")
	t.Run("the capture replays to the cause after it was mended", func(t *testing.T) {
		answer, sent := click(t, labslack.Approver)
		if len(sent) != 3 || !answer.Contains("by direct message") {
			t.Fatalf("told %q, and sent %q", answer, sent)
		}
		d := replayed(t, sent[2].File)
		if d.Verdict != triage.Stuck || d.Findings[0].Subject != pod || !strings.Contains(d.Findings[0].Summary, "Zephyr") {
			t.Errorf("the replay is %s: %+v", d.Verdict, d.Findings)
		}
		if !sent[0].Contains("Cause: ", "master-1", "Cluster ID: "+d.ClusterID, d.Version+" → "+scenario.NextPatch, "Platform: VSphere", "oc adm must-gather --context prod-east", "The capture was taken") {
			t.Errorf("the message is:\n%s", sent[0])
		}
		if report := sent[1].File.Content; !strings.Contains(report, printed) || !strings.Contains(report, "Resolved") {
			t.Errorf("the report is:\n%s", report)
		}
		if history := s.Ask(t, labslack.Member, labslack.Channel, "/upgrade history prod-east"); !history.Contains("Support case sent to @" + labslack.Approver) {
			t.Errorf("the history is:\n%s", history)
		}
	})
	t.Run("without files:write the text still goes", func(t *testing.T) {
		s.WithholdScopes("files:write")
		answer, sent := click(t, labslack.SecondApprover)
		if len(sent) != 2 || !sent[0].Contains("must-gather") || !sent[1].Contains("report-prod-east", "capture-prod-east", "files:write") || !answer.Contains("Files are missing") {
			t.Errorf("told %q, and sent %q", answer, sent)
		}
	})
	restart("visibility: [{channels: [" + labslack.Channel + "], clusters: [dev]}]")
	t.Run("a channel that may no longer see the cluster gets nothing", func(t *testing.T) {
		if answer, sent := click(t, labslack.Approver); len(sent) > 0 || answer.Contains("prod-east") {
			t.Errorf("told %q, and sent %q", answer, sent)
		}
	})
}
