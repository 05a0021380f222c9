//go:build unix

package approval_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/lifttest"
	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// killedInALift returns a site whose bot has been killed at a moment of the fix.
func killedInALift(t *testing.T, at moment, operate bool) (*site, *lifttest.Etcd, labslack.Message) {
	s := newSite(t, scenario.EtcdDeadlock, allowRepair)
	etcd := lifttest.New(t, s.server)
	if operate {
		etcd.Operate()
	}
	killed := s.killAt(s.StartBinary(), at)
	parent := s.offered(repair)
	s.approveTwice(parent)
	killed()
	return s, etcd, parent
}

func TestKilledAtEachStepOfALift(t *testing.T) {
	for at, says := range map[moment]string{
		{"write", 1, false}: "It did not work",
		{"write", 1, true}:  "It did not work",
		{"write", 2, false}: "Applied.",
		{"write", 2, true}:  "Applied.",
	} {
		t.Run(at.String(), func(t *testing.T) {
			s, etcd, parent := killedInALift(t, at, at.n == 2)
			s.StartBinary()
			s.Slack.WaitReply(t, parent, says)
			etcd.WantAsItBegan()
		})
	}
}

func TestADayLaterAndReadOnlyItStillPutsTheRuleBack(t *testing.T) {
	s, etcd, parent := killedInALift(t, moment{"write", 1, true}, false)
	s.withStore(ageByADay)
	s.Configure(clusters + "fixes: {readOnly: true}")
	s.StartBinary()
	s.Slack.WaitReply(t, parent, "It did not work", "The rule is back in place")
	etcd.WantAsItBegan()
	s.wantWrites("events", "customresourcedefinitions", "customresourcedefinitions")
}

func TestABotThatCannotOpenItsStoreStillPutsTheRuleBack(t *testing.T) {
	s, etcd, _ := killedInALift(t, moment{"write", 1, true}, false)
	if !etcd.RuleOut() {
		t.Fatal("the kill left nothing to put back")
	}
	s.check(os.WriteFile(filepath.Join(s.Dir, "ruined.db"), []byte(strings.Repeat("not a database ", 100)), 0o600))
	s.Configure(clusters + "store: ruined.db")
	out, err := exec.CommandContext(t.Context(), bottest.Binary(t), "serve", "--config", s.ConfigPath()).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "ruined.db") || !strings.Contains(string(out), "put back a rule") {
		t.Errorf("got %v: %s", err, out)
	}
	etcd.WantAsItBegan()
}

func TestAStoppingBotPutsTheRuleBack(t *testing.T) {
	s := newSite(t, scenario.EtcdDeadlock, allowRepair)
	etcd := lifttest.New(t, s.server)
	run := s.Start()
	lifted := s.at("write", 1, (*kube.Exchange).Forward)
	s.approveTwice(s.offered(repair))
	lifted()
	run.Stop()
	etcd.WantAsItBegan()
}

func TestAStoredRepairWritesNothingAndPrintsNoCommand(t *testing.T) {
	const command = "oc patch etcd/cluster --subresource status"
	for name, stored := range map[string]store.Offer{
		"seconding": {State: store.OfferSeconding},
		"approved":  {State: store.OfferApproved},
		"in doubt":  {State: store.OfferApplying, Position: remedy.Position{Sent: "1"}},
		"half done": {State: store.OfferApplying, Position: remedy.Position{Step: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, scenario.EtcdDeadlock, "fixes: {allowDangerous: [repair-status]}")
			step := triage.Step{Target: triage.Target{Resource: triage.Etcds.Resource, Name: "cluster"}, Subresource: "status", Verb: triage.Patch, Command: command}
			stored.Fix = triage.Fix{ID: "repair-status", Risk: triage.Dangerous, Title: "Repair Etcd status", Command: command, Steps: []triage.Step{step, step}}
			stored.ID, stored.Cluster, stored.Channel = store.NewID(), "prod-east", labslack.Channel
			stored.Approvers, stored.ApprovedAt, stored.ExpiresAt = []store.Approver{{ID: labslack.Approver}}, time.Now(), time.Now().Add(time.Hour)
			s.withStore(func(tx *store.Tx) error { return tx.SaveOffer(&stored) })
			s.Start().AwaitDelivered()
			s.Slack.WaitMessage(t, "Repair Etcd status", "can start a reinstall of a healthy etcd member")
			if transcript := s.Slack.Transcript(); strings.Contains(transcript, "--subresource") {
				t.Errorf("its command is printed:\n%s", transcript)
			}
			s.wantWrites()
		})
	}
}
