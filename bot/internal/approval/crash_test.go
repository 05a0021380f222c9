//go:build unix

package approval_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/postgres"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

// A moment is the nth request of one step, either on its way to the server or once the server has carried it out.
type moment struct {
	step    string
	n       int64
	arrived bool
}

func (m moment) String() string {
	if m.arrived {
		return fmt.Sprintf("after %s %d", m.step, m.n)
	}
	return fmt.Sprintf("before %s %d", m.step, m.n)
}

// killAt has the real binary get SIGKILL at a moment, and returns a function that waits for that.
func (s *site) killAt(run *bottest.Run, at moment) (await func()) {
	return s.at(at.step, at.n, func(e *kube.Exchange) {
		if at.arrived {
			e.Forward()
		}
		run.Kill()
		e.Lose()
	})
}

func TestKilledAtEachStepOfAResume(t *testing.T) {
	for _, at := range []moment{
		{"access review", 1, false}, {"read", 1, false}, {"dry run", 1, true},
		{"event", 1, false}, {"event", 1, true}, {"write", 1, false}, {"write", 1, true},
	} {
		t.Run(at.String(), func(t *testing.T) {
			s := newSite(t, scenario.PausedMaster, "")
			run := s.StartBinary()
			parent := s.offered(resume)
			killed := s.killAt(run, at)
			s.click(labslack.Approver, parent, resume)
			killed()
			watching := s.StartBinary()
			s.Slack.WaitReply(t, parent, "Applied.")
			if at.arrived && at.step == "write" {
				// The last step of a fix is to watch it, so die in that too.
				watching.Kill()
				s.StartBinary()
			}
			s.finishRollout()
			s.Slack.WaitReply(t, parent, "It worked: ")
			s.wantWrites("events", "machineconfigpools")
			s.wantRecords(records{store.AuditRequested: 1, store.AuditApproved: 1, store.AuditWritten: 1, store.AuditWorked: 1})
			if told := slices.DeleteFunc(s.Slack.Thread(parent), func(m labslack.Message) bool { return !m.Contains(resume + " on") }); len(told) != 2 {
				t.Errorf("want one message for the fix and one for its outcome:\n%s", s.Slack.Transcript())
			}
		})
	}
}

// The freeze outlasts a lapse that is set short. UPGRADEBOT_TEST_FREEZE=10m runs it at full length, on the default config.
func TestFrozenPastTheLapseItMakesNoLateWrite(t *testing.T) {
	freeze, config := 8*time.Second, "fixes: {lapseAfter: 8s}"
	if long, err := time.ParseDuration(os.Getenv("UPGRADEBOT_TEST_FREEZE")); err == nil {
		freeze, config = long, ""
	}
	s := newSite(t, scenario.PausedMaster, config)
	run := s.StartBinary()
	parent := s.offered(resume)
	// The Event is the last request before the write: all else has been checked and recorded.
	frozen := s.at("event", 1, func(*kube.Exchange) { run.Signal(syscall.SIGSTOP) })
	s.click(labslack.Approver, parent, resume)
	frozen()
	time.Sleep(freeze)
	run.Signal(syscall.SIGCONT)
	s.Slack.WaitReply(t, parent, "It lapsed", "Nothing was written")
	s.wantWrites("events")
}

func TestALeaderThatThawsLeavesTheFixToItsSuccessor(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "store: "+postgres.Database(t))
	leader := s.StartBinary()
	parent := s.offered(resume)
	frozen := s.at("event", 1, func(*kube.Exchange) { leader.Signal(syscall.SIGSTOP) })
	s.click(labslack.Approver, parent, resume)
	frozen()
	s.StartBinary()
	s.Slack.WaitReply(t, parent, "Applied.")
	leader.Signal(syscall.SIGCONT)
	leader.Await("it knows", func() bool { return strings.Contains(leader.Log(), "no longer leading") })
	leader.Stop()
	s.wantWrites("events", "machineconfigpools")
	s.wantRecords(records{store.AuditWritten: 1, store.AuditNotWritten: 0})
}

func TestOnYesterdaysDatabaseItMakesNoLateWrite(t *testing.T) {
	for _, tc := range []struct {
		at     moment
		says   []string
		writes []string
	}{
		{moment{"read", 1, false}, []string{"It lapsed", "Nothing was written"}, nil},
		{moment{"write", 1, false}, []string{"It lapsed", "Nothing was written"}, []string{"events"}},
	} {
		t.Run(tc.at.String(), func(t *testing.T) {
			s := newSite(t, scenario.PausedMaster, "")
			run := s.StartBinary()
			parent := s.offered(resume)
			killed := s.killAt(run, tc.at)
			s.click(labslack.Approver, parent, resume)
			killed()
			s.withStore(ageByADay)
			s.StartBinary()
			s.Slack.WaitReply(t, parent, tc.says...)
			s.wantWrites(tc.writes...)
		})
	}
}

func ageByADay(tx *store.Tx) error {
	offers, err := tx.OffersUnderWay()
	for _, offer := range offers {
		offer.ApprovedAt, offer.ExpiresAt = offer.ApprovedAt.AddDate(0, 0, -1), offer.ExpiresAt.AddDate(0, 0, -1)
		err = errors.Join(err, tx.SaveOffer(&offer))
	}
	return err
}

// upgradebot runs the real binary on the site's config, and returns what it prints.
func (s *site) upgradebot(args ...string) string {
	s.Helper()
	out, err := exec.Command(bottest.Binary(s.T), append(args, "--config", s.ConfigPath())...).CombinedOutput()
	if err != nil {
		s.Fatalf("%v: %v: %s", args, err, out)
	}
	return string(out)
}

func TestABackupFromBeforeTheWriteDoesNotRepeatIt(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	run := s.StartBinary()
	parent := s.offered(resume)
	backup := filepath.Join(s.Dir, "backup.db")
	await, release := s.hold("dry run")
	s.click(labslack.Approver, parent, resume)
	await()
	s.upgradebot("store", "backup", backup)
	release()
	s.Slack.WaitReply(t, parent, "Applied.")
	if lines, table := s.upgradebot("audit"), s.upgradebot("audit", "prod-east", "--since", "24h", "-o", "csv"); strings.Count(lines, "\n") != 4 ||
		!strings.Contains(table, ",written,") || !strings.Contains(table, "spec.paused: true,spec.paused: false") {
		t.Errorf("got the audit log:\n%s%s", lines, table)
	}
	run.Stop()

	s.editPool("kubectl-patch", `{"spec":{"paused":true}}`)
	s.Configure(clusters + "store: backup.db")
	s.StartBinary()
	s.Slack.WaitReply(t, parent, "It was refused", "has changed")
	s.wantWrites("events", "machineconfigpools")
}
