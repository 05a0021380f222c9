package approval_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/lifttest"
	"github.com/upgradebot/upgradebot/lab/postgres"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

type records = map[store.AuditAction]int

func TestAClickResumesThePoolAndTheThreadFollowsIt(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	s.Start()
	parent := s.offered(resume)
	if button, _ := parent.Button(resume); button.Confirm != nil || strings.Contains(button.Value, "master") || !parent.Contains("reboots 2 control-plane nodes, one at a time") {
		t.Errorf("a routine fix is one opaque click beside what will follow: %+v\n%s", button, parent)
	}
	s.click(labslack.Approver, parent, "Preview")
	s.Slack.WaitReply(t, parent, "Preview", "spec.paused: true → false", "oc patch machineconfigpool/master")
	s.Slack.WaitModal(t, labslack.Approver, "Preview: "+resume, "spec.paused: true → false")
	s.wantWrites()

	s.click(labslack.Approver, parent, resume)
	s.Slack.WaitReply(t, parent, "Applied.", "1 of 3 nodes updated", "spec.paused: true → false", "[Undo]")
	s.Slack.WaitModal(t, labslack.Approver, "Approved: "+resume+" on prod-east")
	s.wantRecords(records{store.AuditWritten: 1, store.AuditWorked: 0})
	s.finishRollout()
	s.Slack.WaitReply(t, parent, "It worked: "+resume, "@"+labslack.Approver)
	if followed := s.Slack.WaitReply(t, parent, "It worked.", "dry run"); followed.Contains("[Undo]") {
		t.Errorf("a finished rollout cannot be undone:\n%s", followed)
	}
	s.wantWrites("events", "machineconfigpools")

	var actions []string
	for _, r := range s.audit() {
		actions = append(actions, string(r.Action))
		if r.User != labslack.Approver || r.Cluster != "prod-east" || r.Subject != "MachineConfigPool/master" ||
			r.Action == store.AuditWritten && (r.Before != "spec.paused: true" || r.After != "spec.paused: false") {
			t.Errorf("got the record %+v", r)
		}
	}
	if got, want := strings.Join(actions, " "), "requested previewed requested approved writing written worked"; got != want {
		t.Errorf("got the records %q, want %q", got, want)
	}
}

func TestOnlyAnApproverWhoIsAFullMemberIsHeard(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "approvers: [U0GUEST, U0OUTSIDER, U0OTHERBOT, S0ONCALL]")
	s.Start()
	parent := s.offered(resume)
	for user, reason := range map[string]string{
		labslack.Member: "not an approver", labslack.Guest: "a guest", labslack.Outsider: "another workspace", labslack.OtherBot: "a bot",
	} {
		s.click(user, parent, resume)
		s.Slack.WaitPrivate(t, user, "Refused: "+resume+" on prod-east", reason, "Who can approve", "@"+labslack.OnCallGroup)
	}
	s.Slack.Inject(labslack.Fault{Kind: labslack.ServerError, Method: "usergroups.users.list"})
	s.click(labslack.Approver, parent, resume)
	s.Slack.WaitPrivate(t, labslack.Approver, "Refused", "could not say who is in the group")
	s.wantWrites()
	s.wantRecords(records{store.AuditRequested: 5, store.AuditRefused: 5, store.AuditApproved: 0})

	s.click(labslack.Approver, parent, resume)
	s.Slack.WaitReply(t, parent, "Applied.")
	s.wantWrites("events", "machineconfigpools")
}

func TestAClickThatThePolicyRefuses(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	run := s.Start()
	parent := s.offered(resume)
	tomorrow := time.Now().UTC().Add(48 * time.Hour).Weekday().String()[:3]
	for _, tc := range []struct{ config, reason string }{
		{"approvers: []", "Nobody can approve"},
		{"fixes: {rules: [{clusters: env=prod, fixes: [resume-pool], approvers: [U0APPROVER2]}]}", "Who can approve: @U0APPROVER2"},
		{"fixes: {freezes: [{until: 2999-01-01, reason: year end}]}", "year end"},
		{"fixes: {windows: [{days: [" + tomorrow + "], timeZone: UTC}]}", "maintenance window"},
		{"fixes: {readOnly: true}", "read-only mode"},
	} {
		s.reconfigure(run, tc.config)
		s.click(labslack.Approver, parent, resume)
		s.Slack.WaitPrivate(t, labslack.Approver, "Refused", tc.reason)
	}
	if shown := s.Slack.WaitMessage(t, "is not offered", "read-only mode"); shown.Contains("[" + resume + "]") {
		t.Errorf("a read-only bot shows a button:\n%s", shown)
	}
	s.wantWrites()
}

func TestAnOfferExpiresAndIsRenewed(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	s.Start()
	old := s.offered(resume)
	s.clock.Advance(5 * time.Hour)
	s.click(labslack.Approver, old, resume)
	s.Slack.WaitPrivate(t, labslack.Approver, "expired")
	s.wantWrites()
	s.Slack.Wait(t, "the button is renewed", func() bool { return s.Slack.Current(old).Buttons[0].Value != old.Buttons[0].Value })
	s.click(labslack.Approver, s.Slack.Current(old), resume)
	s.Slack.WaitReply(t, old, "Applied.")
}

func TestFiftyClicksOnTwoReplicasWriteOnce(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "store: "+postgres.Database(t))
	s.Start()
	s.Start()
	s.Slack.WaitConnected(t, 4)
	s.clickFiftyTimes()
}

func TestFiftyClicksWriteOnce(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	s.Start()
	s.clickFiftyTimes()
}

func (s *site) clickFiftyTimes() {
	parent := s.offered(resume)
	var wg sync.WaitGroup
	for i := range 50 {
		wg.Go(func() {
			if _, err := s.Slack.Click([]string{labslack.Approver, labslack.SecondApprover}[i%2], parent, resume); err != nil {
				s.Error(err)
			}
		})
	}
	wg.Wait()
	s.Slack.WaitReply(s.T, parent, "Applied.")
	s.Slack.Wait(s.T, "49 are refused", func() bool {
		return len(s.Slack.Private(labslack.Approver))+len(s.Slack.Private(labslack.SecondApprover)) == 49
	})
	s.wantWrites("events", "machineconfigpools")
	s.wantRecords(records{store.AuditRequested: 50, store.AuditRefused: 49, store.AuditApproved: 1, store.AuditWritten: 1})
}

func TestAnOldButtonWorksAfterARestartAndItsReplayDoesNot(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	run := s.Start()
	parent := s.offered(resume)
	run.Stop()
	run = s.Start()
	s.offered(resume)
	envelope := s.click(labslack.Approver, parent, resume)
	s.Slack.WaitReply(t, parent, "Applied.")

	// Only the store tells a new process of the envelope, and only a pool that is paused again could be resumed twice.
	s.editPool("kubectl-patch", `{"spec":{"paused":true}}`)
	s.Slack.WaitReply(t, parent, "It was put back", `"kubectl-patch"`)
	run.Stop()
	s.Start()
	s.Slack.WaitConnected(t, 2)
	_, err := s.Slack.Replay(envelope)
	s.check(err)
	// The replay is the same click, so it is not even a request. A new click on the same button is one.
	s.click(labslack.SecondApprover, parent, resume)
	s.Slack.WaitPrivate(t, labslack.SecondApprover, "already used")
	s.wantRecords(records{store.AuditRequested: 2, store.AuditRefused: 1, store.AuditApproved: 1})
	s.wantWrites("events", "machineconfigpools")
}

func TestAButtonValueThatTheBotNeverGaveIsRefused(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	s.Start()
	parent := s.offered(resume)
	button, _ := parent.Button(resume)
	values := []string{"master", `{"spec":{"paused":false}}`, strings.ToUpper(button.Value), button.Value[1:], "' OR '1'='1", strings.Repeat("a", 2000)}
	for _, value := range values {
		button.Value = value
		_, err := s.Slack.ClickButton(labslack.Approver, parent, button)
		s.check(err)
	}
	s.Slack.Wait(t, "each is refused", func() bool { return len(s.Slack.Private(labslack.Approver)) == len(values) })
	s.wantWrites()
	s.wantRecords(records{store.AuditRefused: len(values), store.AuditApproved: 0})
}

func TestADangerousFixTakesTwoDifferentPeople(t *testing.T) {
	s := newSite(t, scenario.EtcdDeadlock, "")
	etcd := lifttest.New(t, s.server)
	etcd.Operate()
	run := s.Start()
	s.Slack.WaitMessage(t, repair+" is not offered", "fixes.allowDangerous")
	s.reconfigure(run, allowRepair)
	parent := s.offered(repair)
	if button, _ := parent.Button(repair); button.Confirm == nil {
		t.Error("a dangerous fix has no confirm dialog")
	}
	s.click(labslack.Approver, parent, repair)
	waiting := s.Slack.WaitReply(t, parent, "1 more approver", "Step 1 of 2", "x-kubernetes-validations", "Step 2 of 2", "[Reject]")
	s.click(labslack.Approver, waiting, "Approve")
	s.Slack.WaitPrivate(t, labslack.Approver, "needs a different person")
	s.wantWrites()

	s.click(labslack.SecondApprover, waiting, "Approve")
	s.Slack.WaitReply(t, parent, "Applied.", "@"+labslack.Approver, "@"+labslack.SecondApprover)
	s.wantWrites("events", "customresourcedefinitions", "customresourcedefinitions")
	etcd.WantAsItBegan()
}

func TestAFirstApprovalEnds(t *testing.T) {
	for outcome, end := range map[string]func(*site, labslack.Message){
		"It was rejected": func(s *site, m labslack.Message) { s.click(labslack.SecondApprover, m, "Reject") },
		"It lapsed":       func(s *site, _ labslack.Message) { s.clock.Advance(16 * time.Minute) },
	} {
		t.Run(outcome, func(t *testing.T) {
			s := newSite(t, scenario.EtcdDeadlock, allowRepair)
			s.Start()
			parent := s.offered(repair)
			s.click(labslack.Approver, parent, repair)
			waiting := s.Slack.WaitReply(t, parent, "[Reject]")
			end(s, waiting)
			ended := s.Slack.WaitReply(t, parent, outcome, "Nothing was written")
			if outcome == "It was rejected" && (!ended.Contains("Rejected by second-approver.") || ended.Contains("U0") || ended.Contains("Approved by")) {
				t.Errorf("want the person who rejected it, by name, and no approval:\n%s", ended)
			}
			s.click(labslack.SecondApprover, waiting, "Approve")
			s.Slack.WaitPrivate(t, labslack.SecondApprover, "already used")
			s.wantWrites()
		})
	}
}

func TestAnAnswerToWhyHasAWorkingButton(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "grace: 24h")
	s.Start().AwaitPolls(1)
	s.Slack.WaitConnected(t, 2)
	_, err := s.Slack.Command(labslack.Approver, labslack.SecondChannel, "/upgrade why prod-east")
	s.check(err)
	s.click(labslack.Approver, s.Slack.WaitPrivate(t, labslack.Approver, "["+resume+"]"), resume)
	followed := s.Slack.WaitMessage(t, resume, "Applied.")
	s.finishRollout()
	s.Slack.WaitReply(t, followed, "It worked")
	if !slices.ContainsFunc(s.Slack.Messages(labslack.Channel), func(m labslack.Message) bool { return m.TS == followed.TS }) {
		t.Errorf("the fix is not followed in the cluster's own channel: %+v", followed)
	}
}
