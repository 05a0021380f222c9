package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/internal/released"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/mco"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

const readRole = "deploy/cluster/read"

// withReleasedRoles returns an identity that has the first release's roles of these folders.
func withReleasedRoles(t *testing.T, server *kube.Server, folders ...string) *rest.Config {
	var rules []rbacv1.PolicyRule
	for _, folder := range folders {
		manifest := must(os.ReadFile(filepath.Join(must(released.All[0].Source(t.Context())), "deploy/cluster", folder, "role.yaml")))
		for document := range strings.SplitSeq(string(manifest), "\n---\n") {
			var role rbacv1.ClusterRole
			if err := yaml.Unmarshal([]byte(document), &role); err != nil {
				t.Fatal(err)
			}
			rules = append(rules, role.Rules...)
		}
	}
	return must(server.Identity(t.Context(), "released", rules...))
}

func TestTheReleasedRolesHideNoFaultAndWithholdNoFix(t *testing.T) {
	fixes := func(d *triage.Diagnosis) (commands []string) {
		for _, f := range d.Findings {
			for _, fix := range f.Fixes {
				commands = append(commands, fix.Command)
			}
		}
		return commands
	}
	for _, s := range scenario.All() {
		t.Run(s.Name, func(t *testing.T) {
			cluster := s.Build(time.Now())
			server, options := kube.Serving(t, cluster), triage.Options{Now: cluster.Now, Deep: true}

			old := triage.Diagnose(t.Context(), open(t, withReleasedRoles(t, server, "read", "machine-configs", "all-logs")), playbooks.All(), options)

			full := triage.Diagnose(t.Context(), open(t, server.Config()), playbooks.All(), options)
			if old.Verdict != full.Verdict || !slices.Equal(fixes(old), fixes(full)) {
				t.Errorf("the released roles give\n%s\nand every right gives\n%s", outline(old), outline(full))
			}
			for _, spot := range old.BlindSpots {
				if spot.Core || !strings.Contains(spot.Why, readRole) {
					t.Errorf("a blind spot is core, or does not name the role: %+v", spot)
				}
			}
		})
	}
}

func TestThreadsGoOnWhenTheBotIsUpgradedAndItsRolesAreNot(t *testing.T) {
	const resume = "[Resume master pool]"
	server := kube.Serving(t, scenario.PausedMaster(time.Now()).
		Degraded("monitoring", "InvalidConfiguration", `the Cluster Monitoring ConfigMap at "openshift-monitoring/cluster-monitoring-config" could not be parsed: `+
			`error unmarshaling JSON: while decoding JSON: json: unknown field "grafana"`, time.Hour).
		Degraded("authentication", "OAuthServerConfigObservation_Error::OAuthServerRouteEndpointAccessibleController_SyncError",
			"OAuthServerConfigObservationDegraded: failed to apply IDP corp config: dial tcp: lookup sso.example.com on 172.30.0.10:53: no such host\n"+
				`OAuthServerRouteEndpointAccessibleControllerDegraded: route "openshift-authentication/oauth-openshift": status does not have a valid host address`, time.Hour))
	bot := bottest.New(t, bottest.Options{Clusters: map[string]*rest.Config{"prod-east": withReleasedRoles(t, server, "read", "fixes/resume-pool")}})
	slack := bot.Slack
	settle := func(run *bottest.Run) *bottest.Run {
		slack.WaitConnected(t, 2)
		run.AwaitPolls(3)
		run.AwaitDelivered()
		return run
	}
	run := settle(bot.StartBinaryAt(must(released.All[0].Binary(t.Context()))))
	paused := slack.WaitMessage(t, resume)
	threads := slices.DeleteFunc(slack.Messages(labslack.Channel), func(m labslack.Message) bool { return !m.Contains("[Acknowledge]") })
	if len(threads) < 2 {
		t.Fatalf("the release opened no thread for the operators:\n%s", slack.Transcript())
	}
	for _, thread := range threads {
		must(slack.Click(labslack.Member, thread, "Acknowledge"))
		must(slack.Click(labslack.Member, thread, "Snooze 4h"))
		slack.Wait(t, "the thread to be silenced", func() bool { return slack.Current(thread).Contains("acknowledged by", "snoozed until") })
	}
	run.Stop()
	slack.Wait(t, "the release's sockets to close", func() bool { return slack.Connections() == 0 })
	posted := len(slack.Messages(labslack.Channel))

	run = settle(bot.StartBinary())

	for _, thread := range threads {
		if !slack.Current(thread).Contains("acknowledged by", "snoozed until") || len(slack.Messages(labslack.Channel)) != posted {
			t.Fatalf("a thread was started, or did not go on:\n%s", slack.Transcript())
		}
	}
	if status := slack.Ask(t, labslack.Member, labslack.Channel, "/upgrade status prod-east"); !status.Contains("Could not be read", readRole) {
		t.Errorf("no blind spot names the role:\n%s", status)
	}
	must(slack.Click(labslack.Approver, slack.Current(paused), strings.Trim(resume, "[]")))
	run.Await("the pool's thread is resolved, beside the operators'", func() bool {
		if err := mco.Step(t.Context(), server.Client()); err != nil {
			t.Log(err)
		}
		return slack.Current(paused).Contains("resolved after")
	})
}
