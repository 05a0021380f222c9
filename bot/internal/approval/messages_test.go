package approval_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

var printedWrite = regexp.MustCompile(`oc patch .*`)

func TestEveryWriteThatSlackShowsNamesTheCluster(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	s.Start()
	parent := s.offered(resume)
	shown := []labslack.Message{s.Slack.WaitReply(t, parent, "What to do", "by hand. If you run it: Resuming")}
	s.click(labslack.Approver, parent, "Preview")
	shown = append(shown, s.Slack.WaitReply(t, parent, "Preview: ", "If you approve: Resuming reboots"))
	s.click(labslack.Approver, parent, resume)
	applied := s.Slack.WaitReply(t, parent, "Expected effect: Resuming reboots", "[Undo]", "If you approve: Pausing")
	s.clock.Advance(25 * time.Hour)
	s.click(labslack.Approver, applied, "Undo")
	shown = append(shown, applied, s.Slack.WaitPrivate(t, labslack.Approver, "To undo it by hand"))
	for _, message := range shown {
		lines := printedWrite.FindAllString(message.Text, -1)
		if len(lines) == 0 || slices.ContainsFunc(lines, func(line string) bool { return !strings.HasSuffix(line, " --context prod-east") }) {
			t.Errorf("want each write to name the cluster:\n%s", message)
		}
	}
}

func TestAnOfferAndItsRefusalDoNotReadAsDone(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	s.Start()
	parent := s.offered(resume)
	if !parent.Contains("If you approve: Resuming reboots") || parent.Contains("second approver") {
		t.Errorf("got the offer\n%s", parent)
	}
	await, release := s.hold("dry run")
	s.click(labslack.Approver, parent, resume)
	await()
	s.editPool("kubectl-patch", `{"spec":{"paused":false}}`)
	release()
	s.Slack.WaitReply(t, parent, "It was refused.", "If you approve: Resuming reboots")
}

func TestADangerousOfferSaysAllBeforeTheFirstClick(t *testing.T) {
	s := newSite(t, scenario.EtcdDeadlock, allowRepair)
	s.Start()
	parent := s.offered(repair)
	const warning = "It needs a second approver, a different person, within 15 minutes of the first."
	if button, _ := parent.Button(repair); !parent.Contains(warning) || !strings.Contains(button.Confirm.Text, warning) {
		t.Errorf("got the dialog %+v under\n%s", button.Confirm, parent)
	}
	s.click(labslack.Approver, parent, "Preview")
	s.Slack.WaitReply(t, parent, "Preview: ", "step by step", "Step 1 of 2", "Step 2 of 2", "--context prod-east")
	s.wantWrites()

	s.click(labslack.Approver, parent, repair)
	s.Slack.WaitMessage(t, "Cause: ", "1 more approver", "["+repair+"] [Preview] [Reject]")
}
