package approval_test

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/mco"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

func TestWhatChangesAfterTheClickStopsTheWrite(t *testing.T) {
	for reason, change := range map[string]func(*site, *bottest.Run){
		"year end": func(s *site, run *bottest.Run) {
			s.reconfigure(run, "fixes: {freezes: [{until: 2999-01-01, reason: year end}]}")
		},
		"approver may no longer approve": func(s *site, run *bottest.Run) { s.reconfigure(run, "approvers: [U0APPROVER2]") },
		"target config has changed": func(s *site, _ *bottest.Run) {
			s.editPool("machine-config-controller", `{"spec":{"configuration":{"name":"rendered-master-new"}}}`)
		},
	} {
		t.Run(reason, func(t *testing.T) {
			s := newSite(t, scenario.PausedMaster, "")
			run := s.Start()
			parent := s.offered(resume)
			await, release := s.hold("event")
			s.click(labslack.Approver, parent, resume)
			await()
			change(s, run)
			release()
			s.Slack.WaitReply(t, parent, "It was refused", reason, "Nothing was written")
			s.wantWrites("events")
		})
	}
}

func TestACredentialThatLeadsElsewhereGetsNoWrite(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	s.Start()
	parent := s.offered(resume)
	_, err := s.server.Client().Resource(configv1.GroupVersion.WithResource("clusterversions")).
		Patch(t.Context(), "version", types.MergePatchType, []byte(`{"spec":{"clusterID":"00000000-0000-4000-8000-00000000beef"}}`), metav1.PatchOptions{})
	s.check(err)
	s.click(labslack.Approver, parent, resume)
	s.Slack.WaitReply(t, parent, "It was refused", "00000000beef")
	s.wantWrites()
}

func TestAStoreThatTakesNoRecordMeansNoWrite(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	run := s.Start()
	parent := s.offered(resume)
	await, release := s.hold("dry run")
	s.click(labslack.Approver, parent, resume)
	await()
	db, err := sql.Open("sqlite", filepath.Join(s.Dir, "upgradebot.db")+"?_pragma=busy_timeout(30000)")
	s.check(err)
	defer func() { s.check(db.Close()) }()
	_, err = db.Exec(`CREATE TRIGGER full BEFORE INSERT ON fix_audit BEGIN SELECT RAISE(FAIL, 'disk full'); END`)
	s.check(err)
	release()
	run.Await("the record fails", func() bool { return strings.Contains(run.Log(), "cannot write the audit record") })
	s.click(labslack.Member, parent, resume)
	s.Slack.WaitPrivate(t, labslack.Member, "could not be recorded")
	s.wantWrites()

	_, err = db.Exec(`DROP TRIGGER full`)
	s.check(err)
	s.Slack.WaitReply(t, parent, "Applied.")
	s.wantWrites("events", "machineconfigpools")
}

// twoFaults has two fixes on offer at once.
func twoFaults(now time.Time) *scenario.Cluster {
	return scenario.PausedMaster(now).Rendered("worker", 2*time.Hour).Cordoned("worker-1", "oc", 2*time.Hour)
}

const uncordon = "Uncordon worker-1"

func TestOneWriteAtATimeAndTheTurnEndsBeforeTheRollout(t *testing.T) {
	s := newSite(t, twoFaults, "")
	run := s.Start()
	first, second := s.offered(resume), s.offered(uncordon)
	await, release := s.hold("write")
	s.click(labslack.Approver, first, resume)
	await()
	s.click(labslack.Approver, second, uncordon)
	s.Slack.WaitReply(t, second, uncordon, "Approved by")
	run.AwaitPolls(3)
	s.wantWrites("events")

	release()
	s.Slack.WaitReply(t, second, "Applied.")
	s.wantWrites("events", "machineconfigpools", "events", "nodes")
}

func TestTheHourlyCap(t *testing.T) {
	s := newSite(t, twoFaults, "fixes: {maxPerHour: 1}")
	s.Start()
	first, second := s.offered(resume), s.offered(uncordon)
	s.click(labslack.Approver, first, resume)
	s.Slack.WaitReply(t, first, "Applied.")
	s.click(labslack.Approver, second, uncordon)
	s.Slack.WaitPrivate(t, labslack.Approver, "fixes.maxPerHour")
	s.wantWrites("events", "machineconfigpools")

	s.clock.Advance(61 * time.Minute)
	s.click(labslack.Approver, second, uncordon)
	s.Slack.WaitReply(t, second, "Applied.")
}

func TestUndoSaysWhichNodeStillReboots(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	s.Start()
	parent := s.offered(resume)
	s.click(labslack.Approver, parent, resume)
	applied := s.Slack.WaitReply(t, parent, "[Undo]")
	s.check(mco.Step(t.Context(), s.server.Client()))
	s.check(s.server.AwaitCaches(t.Context()))
	s.click(labslack.SecondApprover, applied, "Undo")
	s.Slack.WaitReply(t, parent, "Pause master pool again", "spec.paused: false → true", "still rebooting: master-1")
	s.Slack.WaitReply(t, parent, resume, "It was undone")
	s.wantWrites("events", "machineconfigpools", "events", "machineconfigpools")
	s.wantRecords(records{store.AuditUndone: 1, store.AuditPutBack: 0})
}

func TestAResumeThatDegradesThePoolDidNotWork(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	s.Start()
	parent := s.offered(resume)
	s.click(labslack.Approver, parent, resume)
	s.Slack.WaitReply(t, parent, "Applied.")
	_, err := s.server.Client().Resource(pools).Patch(t.Context(), "master", types.MergePatchType,
		[]byte(`{"status":{"conditions":[{"type":"Degraded","status":"True"}]}}`), metav1.PatchOptions{}, "status")
	s.check(err)
	s.Slack.WaitReply(t, parent, "It did not work", "The pool became degraded. 1 of 3 nodes updated.")
}

func TestAFieldThatGitOpsGovernsHasNoButton(t *testing.T) {
	s := newSite(t, func(now time.Time) *scenario.Cluster {
		return scenario.Healthy(now).UpdatingNodes(scenario.NextPatch, 3*time.Hour).Paused("master", "argocd-controller", 2*time.Hour)
	}, "")
	run := s.Start()
	if parent := s.Slack.WaitMessage(t, "In Git, set spec.paused to false"); parent.Contains("[" + resume + "]") {
		t.Fatalf("got a button:\n%s", parent)
	}
	s.reconfigure(run, "fixes: {allowGitOps: true}")
	parent := s.offered(resume)
	s.click(labslack.Approver, parent, resume)
	s.Slack.WaitReply(t, parent, "Applied.")
	s.editPool("argocd-controller", `{"spec":{"paused":true}}`)
	s.Slack.WaitReply(t, parent, "It was put back", `"argocd-controller"`, "Argo CD")
}
