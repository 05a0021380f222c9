package approval_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// permissive is the keeper of somebody who has already said yes.
type permissive struct{}

func (permissive) Allow(context.Context) error                { return nil }
func (permissive) Confirm(context.Context) error              { return nil }
func (permissive) Record(context.Context, remedy.Entry) error { return nil }

// fixFromTerminal applies the first fix on offer as "upgradebot fix" does, with no word to the bot.
func (s *site) fixFromTerminal(user string) {
	s.Helper()
	source, err := live.New(s.server.Config())
	s.check(err)
	defer source.Close()
	d := triage.Diagnose(s.Context(), source, playbooks.All(), triage.Options{Now: time.Now(), Deep: true})
	cluster, err := remedy.Connect(s.server.Config())
	s.check(err)
	s.check(cluster.Apply(s.Context(), &remedy.Job{
		ID: "abc", Fix: d.Findings[0].Fixes[0], Approver: user + " in a terminal", ApprovedAt: time.Now(), Lapse: remedy.Lapse, Keeper: permissive{},
	}))
}

func TestTheThreadReportAndAuditNameWhoFixedItFromATerminal(t *testing.T) {
	for user, shown := range map[string]string{
		"kube:admin":                            "kube:admin",
		"<!channel> <@U0APPROVER>\n*x* \x1b[2J": `<!channel> <@U0APPROVER> *x* \x1b[2J`,
	} {
		t.Run("", func(t *testing.T) {
			s := newSite(t, scenario.PausedMaster, "")
			s.Start()
			parent := s.offered(resume)
			s.fixFromTerminal(user)
			who := `Approved in a terminal by "` + shown + `", says Event default/upgradebot.abc.`
			if reply := s.Slack.WaitReply(t, parent, resume+" on prod-east", who); len(reply.Mentions) > 0 {
				t.Errorf("an Event's text notifies %v", reply.Mentions)
			}
			s.finishRollout()
			s.Slack.WaitReply(t, parent, "Resolved")
			if got := s.audit(); len(got) != 1 || got[0].Action != store.AuditApproved || got[0].User != "" || got[0].UserName != shown || got[0].Fix != "resume-pool" {
				t.Errorf("got the records %+v", got)
			}
			for _, command := range []string{"report", "audit"} {
				_, err := s.Slack.Command(labslack.Approver, labslack.Channel, "/upgrade "+command+" prod-east")
				s.check(err)
				if answer := s.Slack.WaitPrivate(t, labslack.Approver, strings.ToUpper(command[:1])+command[1:], "Approved in a terminal by"); user == shown && !answer.Contains(user) {
					t.Errorf("no %s in\n%s", user, answer)
				}
			}
		})
	}
}

func TestAFixFromSlackIsNotCreditedToATerminal(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	s.Start()
	parent := s.offered(resume)
	s.click(labslack.Approver, parent, resume)
	s.Slack.WaitReply(t, parent, "Applied.")
	s.finishRollout()
	s.Slack.WaitReply(t, parent, "Resolved")
	s.wantRecords(records{store.AuditApproved: 1})
}
