package approval_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/upgradebot/upgradebot/bot/internal/rbac"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/lifttest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/playbooks"
)

// fixAs gives the bot a credential for fixes that has the cluster-wide rules of one fix's role, and no others.
func (s *site) fixAs(identity, fix string) {
	s.Helper()
	var rules []rbacv1.PolicyRule
	for _, kind := range rbac.Fixes(playbooks.All()) {
		if kind.ID == fix {
			rules = kind.Rules
		}
	}
	config, err := s.server.Identity(s.Context(), identity, rules...)
	s.check(err)
	s.check(os.WriteFile(filepath.Join(s.Dir, "fix-token"), []byte(config.BearerToken), 0o600))
}

func (s *site) requests(identity, resource string) (n int) {
	s.Helper()
	requests, err := s.server.Requests(kube.User(identity))
	s.check(err)
	for _, r := range requests {
		if r.Resource == resource {
			n++
		}
	}
	return n
}

func TestAFixHasAButtonOnlyWhileItsRoleIsApplied(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	s.fixAs("uncordoner", "uncordon-node")
	s.Start()
	const grant = "oc apply -k deploy/cluster/fixes/resume-pool --context prod-east"
	shown := s.Slack.WaitMessage(t, resume+" is not offered", "lacks the role fixes/resume-pool", "may not patch machineconfigpools", grant)
	if shown.Contains("[" + resume + "]") {
		t.Errorf("a button without the role:\n%s", shown)
	}

	s.fixAs("resumer", "resume-pool")
	parent := s.offered(resume)

	s.fixAs("uncordoner", "uncordon-node")
	s.click(labslack.Approver, parent, resume)
	s.Slack.WaitPrivate(t, labslack.Approver, "Refused", grant)
	s.Slack.Wait(t, "the button goes", func() bool { return s.Slack.Current(parent).Contains(grant) })
	s.wantRecords(records{store.AuditApproved: 0})

	s.fixAs("resumer", "resume-pool")
	s.click(labslack.Approver, s.offered(resume), resume)
	s.Slack.WaitReply(t, parent, "Applied.")
}

func TestTheLiftNeedsNoMoreThanItsOwnRole(t *testing.T) {
	s := newSite(t, scenario.EtcdDeadlock, allowRepair)
	etcd := lifttest.New(t, s.server)
	etcd.Operate()
	s.fixAs("resumer", "resume-pool")
	s.Start()
	s.Slack.WaitMessage(t, repair+" is not offered", "lacks the role fixes/lift-status-rule", "may not patch customresourcedefinitions")

	s.fixAs("lifter", "lift-status-rule")
	parent := s.offered(repair)
	s.approveTwice(parent)
	s.Slack.WaitReply(t, parent, "Applied.")
	etcd.WantAsItBegan()
}

func TestACredentialThatIsRejectedGetsNoButton(t *testing.T) {
	s := newSite(t, scenario.PausedMaster, "")
	expired, err := s.server.Expired()
	s.check(err)
	s.check(os.WriteFile(filepath.Join(s.Dir, "fix-token"), []byte(expired.BearerToken), 0o600))
	s.Start()
	s.Slack.WaitMessage(t, resume+" is not offered", "(401): renew it")
}

func TestAQuietPollAsksNothingAboutFixes(t *testing.T) {
	for name, build := range map[string]func(time.Time) *scenario.Cluster{"healthy": scenario.Healthy, "paused": scenario.PausedMaster} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, build, "")
			run := s.Start()
			run.AwaitPolls(2)
			s.check(s.server.ForgetRequests())
			run.AwaitPolls(4)
			if reviews, events := s.requests("fixer", "selfsubjectaccessreviews"), s.requests("reader", "events"); reviews+events > 0 {
				t.Errorf("got %d access reviews and %d reads of Events", reviews, events)
			}
		})
	}
}
