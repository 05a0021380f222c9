package approval_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/mco"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

const (
	resume = "Resume master pool"
	repair = "Lift Etcd status rule"

	allowRepair = "fixes: {allowDangerous: [lift-status-rule]}"
	// The bot polls with an identity that cannot write, and fixes with a second.
	clusters = "clusters: [{name: prod-east, labels: {env: prod}, kubeconfig: prod-east.kubeconfig, fix: {tokenFile: fix-token}}]\n"
)

var pools = mcfgv1.GroupVersion.WithResource("machineconfigpools")

// A site is a whole bot, a broken cluster on the real API server, and the local Slack.
type site struct {
	*testing.T
	*bottest.Bot
	server *kube.Server
	clock  bottest.Clock
	// hook sees each request that is made with the credential for fixes.
	hook atomic.Pointer[func(*kube.Exchange)]
}

func newSite(t *testing.T, build func(time.Time) *scenario.Cluster, config string) *site {
	t.Helper()
	s := &site{T: t, server: kube.Serving(t, build(time.Now()))}
	reader, err := s.server.Identity(t.Context(), "reader", kube.ReadEverything)
	s.check(err)
	fixer, err := s.server.Identity(t.Context(), "fixer", rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"*"}})
	s.check(err)
	reader = kube.Intercept(t, reader, func(e *kube.Exchange) {
		if hook := s.hook.Load(); hook != nil && e.From(fixer) {
			(*hook)(e)
		}
	})
	s.Bot = bottest.New(t, bottest.Options{Clusters: map[string]*rest.Config{"prod-east": reader}, Config: clusters + config, Now: s.clock.Now})
	s.check(os.WriteFile(filepath.Join(s.Dir, "fix-token"), []byte(fixer.BearerToken), 0o600))
	s.check(s.server.ForgetRequests())
	return s
}

// stepOf tells the question about the role, which comes before an approval is recorded, from the reads of the fix itself.
func stepOf(e *kube.Exchange) string {
	if e.IsAccessReview() {
		return "access review"
	}
	return e.Step()
}

// at acts on the nth request of one step, and returns a function that waits until it has.
func (s *site) at(step string, n int64, act func(*kube.Exchange)) (await func()) {
	var seen atomic.Int64
	acted := make(chan struct{})
	s.hook.Store(new(func(e *kube.Exchange) {
		if stepOf(e) == step && seen.Add(1) == n {
			defer close(acted)
			act(e)
		}
	}))
	return func() {
		s.Helper()
		select {
		case <-acted:
		case <-time.After(labslack.Patience):
			s.Fatalf("the fix never came to %s %d:\n%s", step, n, s.Slack.Transcript())
		}
	}
}

// hold stops the fix at a step until release is called.
func (s *site) hold(step string) (await, release func()) {
	reached, released := make(chan struct{}), make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	s.Cleanup(release)
	s.at(step, 1, func(*kube.Exchange) { close(reached); <-released })
	return func() {
		s.Helper()
		select {
		case <-reached:
		case <-time.After(labslack.Patience):
			s.Fatalf("the fix never came to its %s:\n%s", step, s.Slack.Transcript())
		}
	}, release
}

// offered waits for the message with a fix's button.
func (s *site) offered(label string) labslack.Message {
	s.Helper()
	s.Slack.WaitConnected(s.T, 2)
	return s.Slack.WaitMessage(s.T, "["+label+"]")
}

func (s *site) click(user string, m labslack.Message, label string) labslack.Envelope {
	s.Helper()
	envelope, err := s.Slack.Click(user, m, label)
	s.check(err)
	return envelope
}

func (s *site) approveTwice(parent labslack.Message) {
	s.Helper()
	s.click(labslack.Approver, parent, repair)
	s.click(labslack.SecondApprover, s.Slack.WaitReply(s.T, parent, "1 more approver", "dry run"), "Approve")
}

func (s *site) finishRollout() {
	s.Helper()
	for range 12 {
		s.check(mco.Step(s.Context(), s.server.Client()))
	}
}

func (s *site) editPool(manager, patch string) {
	s.Helper()
	_, err := s.server.Client().Resource(pools).
		Patch(s.Context(), "master", types.MergePatchType, []byte(patch), metav1.PatchOptions{FieldManager: manager})
	s.check(err)
}

// wantWrites compares the API server's own audit log with the resources that the bot should have written, in order.
func (s *site) wantWrites(want ...string) {
	s.Helper()
	var got []string
	for _, identity := range []string{"reader", "fixer"} {
		writes, err := s.server.Writes(kube.User(identity))
		s.check(err)
		for _, write := range writes {
			got = append(got, write.Resource)
		}
	}
	if !slices.Equal(got, want) {
		s.Errorf("got the writes %v, want %v", got, want)
	}
}

func (s *site) withStore(use func(*store.Tx) error) {
	s.Helper()
	cfg, err := config.Load(s.ConfigPath())
	s.check(err)
	db, err := store.Open(s.Context(), cfg.Store)
	s.check(err)
	defer func() { s.check(db.Close()) }()
	s.check(db.Update(s.Context(), use))
}

func (s *site) audit() (records []store.AuditRecord) {
	s.Helper()
	s.withStore(func(tx *store.Tx) (err error) {
		records, err = tx.Audit(store.AuditFilter{})
		return err
	})
	return records
}

// wantRecords checks how often some actions are in the audit log.
func (s *site) wantRecords(want map[store.AuditAction]int) {
	s.Helper()
	records, got := s.audit(), map[store.AuditAction]int{}
	for _, record := range records {
		got[record.Action]++
	}
	for action, n := range want {
		if got[action] != n {
			s.Errorf("got %d %s records, want %d: %v", got[action], action, n, got)
		}
	}
}

// reconfigure changes the config of a running bot, and waits until it is in force.
func (s *site) reconfigure(run *bottest.Run, config string) {
	s.Helper()
	const reloaded = "reloaded the config"
	before := strings.Count(run.Log(), reloaded)
	s.Configure(clusters + config)
	run.Await(fmt.Sprintf("it logs %q", reloaded), func() bool { return strings.Count(run.Log(), reloaded) > before })
}

func (s *site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}
