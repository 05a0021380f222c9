package compat

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/mco"
	"github.com/upgradebot/upgradebot/lab/postgres"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

// The labels are the release's own, and are only looked for in messages that it wrote.
const resume, acknowledge, snooze, undo = "Resume master pool", "Acknowledge", "Snooze 4h", "Undo"

// A site runs a release on a cluster whose master pool is paused, and then the working tree on the same store.
type site struct {
	*bottest.Bot
	t            *testing.T
	old, current version
	server       *kube.Server
	running      *bottest.Run
	incident     labslack.Message
}

func eachStore(t *testing.T, test func(*testing.T, *site)) {
	eachRelease(t, func(t *testing.T, old, current version) {
		t.Run("SQLite", func(t *testing.T) { test(t, newSite(t, old, current, "upgradebot.db")) })
		t.Run("PostgreSQL", func(t *testing.T) { test(t, newSite(t, old, current, postgres.Database(t))) })
	})
}

func newSite(t *testing.T, old, current version, store string) *site {
	s := &site{t: t, old: old, current: current, server: kube.Serving(t, scenario.PausedMaster(time.Now()))}
	s.Bot = bottest.New(t, bottest.Options{Clusters: map[string]*rest.Config{"prod-east": s.server.Config()}, Config: "store: " + store})
	s.running = s.StartBinaryAt(old.binary)
	s.incident = s.Slack.WaitMessage(t, "["+resume+"]")
	s.Slack.WaitConnected(t, 2)
	return s
}

func (s *site) click(user string, m labslack.Message, label string) {
	s.t.Helper()
	i := slices.IndexFunc(m.Buttons, func(b labslack.Button) bool { return strings.HasPrefix(b.Label, label) })
	if i < 0 {
		s.t.Fatalf("no button %q in %s", label, m)
	}
	_, err := s.Slack.ClickButton(user, m, m.Buttons[i])
	check(s.t, err)
}

func (s *site) audit(v version) (records []map[string]any) {
	for line := range strings.Lines(v.run(s.t, exitOK, "audit", "--config", s.ConfigPath())) {
		records = append(records, decode[map[string]any](s.t, line))
	}
	return records
}

func (s *site) awaitAudit(v version, action string) {
	s.t.Helper()
	s.running.Await("the audit has "+action, func() bool { return s.audited(v, action) })
}

func (s *site) audited(v version, action string) bool {
	return slices.ContainsFunc(s.audit(v), func(record map[string]any) bool { return record["action"] == action })
}

// replaceRelease stops the release and starts the working tree, which must keep every thread and audit record.
func (s *site) replaceRelease() {
	s.t.Helper()
	s.running.AwaitPolls(1)
	s.running.AwaitDelivered()
	s.running.Stop()
	s.Slack.Wait(s.t, "the release's sockets to close", func() bool { return s.Slack.Connections() == 0 })
	threads, audit := len(s.Slack.Messages(labslack.Channel)), auditFields(s.audit(s.old))

	s.running = s.StartBinaryAt(s.current.binary)
	s.Slack.WaitConnected(s.t, 2)
	s.running.AwaitPolls(2)
	s.running.AwaitDelivered()
	if len(s.Slack.Messages(labslack.Channel)) != threads {
		s.t.Fatalf("a thread was started again:\n%s", s.Slack.Transcript())
	}
	keeps(s.t, audit, auditFields(s.audit(s.current)), "audit record 1 has fix=resume-pool")
}

func auditFields(records []map[string]any) (promises []string) {
	for i, record := range records {
		for field, value := range record {
			promises = append(promises, fmt.Sprintf("audit record %d has %s=%v", i+1, field, value))
		}
	}
	return promises
}

func TestAnIncidentInAReleasedStoreGoesOnToItsEnd(t *testing.T) {
	eachStore(t, func(t *testing.T, s *site) {
		acknowledger := "@" + labslack.Member
		s.click(labslack.Member, s.incident, acknowledge)
		s.Slack.WaitReply(t, s.incident, acknowledger)
		s.click(labslack.Member, s.incident, resume)
		s.awaitAudit(s.old, "refused")
		s.replaceRelease()

		// The snooze has the parent written anew from the store.
		edits := s.Slack.Current(s.incident).Edits
		s.click(labslack.SecondApprover, s.incident, snooze)
		s.Slack.WaitReply(t, s.incident, "@"+labslack.SecondApprover)
		s.Slack.Wait(t, "an edit that still names who acknowledged", func() bool {
			parent := s.Slack.Current(s.incident)
			return parent.Edits > edits && parent.Contains(acknowledger)
		})

		s.click(labslack.Approver, s.incident, resume)
		s.awaitAudit(s.current, "written")
		s.Slack.WaitReply(t, s.incident, "@"+labslack.Approver)
		s.running.Await("the release's thread is resolved, and the fix has worked", func() bool {
			if err := mco.Step(t.Context(), s.server.Client()); err != nil {
				t.Log(err)
			}
			return strings.Contains(strings.ToLower(s.Slack.Current(s.incident).Text), "resolved") && s.audited(s.current, "worked")
		})
	})
}

func TestAFixInAReleasedStoreIsUndone(t *testing.T) {
	eachStore(t, func(t *testing.T, s *site) {
		s.click(labslack.Approver, s.incident, resume)
		applied := s.Slack.WaitMessage(t, "["+undo)
		s.replaceRelease()

		s.click(labslack.Approver, applied, undo)
		s.awaitAudit(s.current, "undone")
		if !masterIsPaused(t, s.server) {
			t.Error("the pool is not paused again")
		}
	})
}

func TestMetricsRoutesAndSlashCommandsAreKept(t *testing.T) {
	eachRelease(t, func(t *testing.T, old, current version) {
		s := newSite(t, old, current, "upgradebot.db")
		s.click(labslack.Approver, s.incident, resume)
		applied := s.Slack.WaitMessage(t, "["+undo)
		before := s.served()
		s.replaceRelease()
		s.click(labslack.Approver, applied, undo) // a delivery, for its counter
		s.awaitAudit(current, "undone")
		s.running.AwaitDelivered()
		after := s.served()
		keeps(t, before.metrics, after.metrics, "metric upgradebot_cluster_verdict has the label verdict")
		keeps(t, before.routes, after.routes, "/healthz answers 200")
		keeps(t, before.commands, after.commands, "/upgrade why")
	})
}

var (
	metricType   = regexp.MustCompile(`(?m)^# TYPE (upgradebot_\w+) (\w+)$`)
	metricLabels = regexp.MustCompile(`(?m)^(upgradebot_\w+)\{(.*)\}`)
	labelName    = regexp.MustCompile(`(\w+)="`)
	slashCommand = regexp.MustCompile(`/upgrade [a-z]+`)
)

type served struct{ metrics, routes, commands []string }

func (s *site) served() (promises served) {
	s.running.AwaitPolls(1)
	_, metrics := s.running.Get("/metrics")
	for _, match := range metricType.FindAllStringSubmatch(metrics, -1) {
		promises.metrics = append(promises.metrics, "metric "+match[1]+" is a "+match[2])
	}
	for _, series := range metricLabels.FindAllStringSubmatch(metrics, -1) {
		for _, label := range labelName.FindAllStringSubmatch(series[2], -1) {
			promises.metrics = append(promises.metrics, "metric "+series[1]+" has the label "+label[1])
		}
	}
	for _, route := range []string{"/metrics", "/healthz", "/readyz"} {
		status, _ := s.running.Get(route)
		promises.routes = append(promises.routes, fmt.Sprintf("%s answers %d", route, status))
	}
	promises.commands = slashCommand.FindAllString(s.Slack.Ask(s.t, labslack.Member, labslack.Channel, "/upgrade help").Text, -1)
	return promises
}
