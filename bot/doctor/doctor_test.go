package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/rbac"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/postgres"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

// installation is a workspace and a folder for the config.
type installation struct {
	*testing.T
	slack *labslack.Server
	dir   string
}

func install(t *testing.T) installation {
	t.Setenv("SLACK_BOT_TOKEN", labslack.BotToken)
	t.Setenv("SLACK_APP_TOKEN", labslack.AppToken)
	in := installation{t, labslack.New(t), t.TempDir()}
	var scopes []string
	for _, scope := range chat.Scopes {
		scopes = append(scopes, scope.Name)
	}
	in.slack.SetScopes(scopes...)
	return in
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// noCluster is for the tests that need none.
const noCluster = "\nclusters: [{name: none, kubeconfig: none}]"

// check returns the results as lines.
func (in installation) check(rest string) []string {
	in.Helper()
	text := fmt.Sprintf("slack: {channel: %s, apiURL: %q}\n%s", labslack.Channel, in.slack.APIURL(), rest)
	cfg, err := config.Parse([]byte(text), filepath.Join(in.dir, "config.yaml"))
	must(in, err)
	var lines []string
	Run(in.Context(), cfg, nil, func(r Result) {
		if r.Status != OK && r.Remedy == "" {
			in.Errorf("no remedy: %+v", r)
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s → %s", r.Status, r.Subject, r.Text, r.Remedy))
	})
	return lines
}

// expect wants a line that matches each glob.
func (in installation) expect(lines []string, globs ...string) {
	in.Helper()
	for _, glob := range globs {
		if !slices.ContainsFunc(lines, func(line string) bool { return config.Glob(glob+"*", line) }) {
			in.Errorf("no line like %q in:\n%s", glob, strings.Join(lines, "\n"))
		}
	}
}

func (in installation) kubeconfig(name string, cfg *rest.Config) {
	in.Helper()
	must(in, kube.WriteKubeconfig(filepath.Join(in.dir, name), name, cfg))
}

// grant saves the kubeconfig of an identity with these roles.
func (in installation) grant(s *kube.Server, name string, roles ...rbac.Role) {
	in.Helper()
	var rules []rbacv1.PolicyRule
	for _, role := range roles {
		rules = append(rules, role.Rules...)
		for _, more := range role.NamespaceRules {
			rules = append(rules, more...)
		}
	}
	identity, err := s.Identity(in.Context(), name, rules...)
	must(in, err)
	in.kubeconfig(name, identity)
}

func fixRoles(ids ...string) (roles []rbac.Role) {
	for _, fix := range rbac.Fixes(playbooks.All()) {
		if slices.Contains(ids, fix.ID) {
			roles = append(roles, rbac.Fix(fix))
		}
	}
	return roles
}

const onlyResume = "approvers: [U0APPROVER, S0ONCALL]\nfixes: {rules: [{fixes: resume-pool, disabled: false}, {disabled: true}]}\n"

func TestASoundInstallationPassesAndIsLeftUntouched(t *testing.T) {
	in, s := install(t), kube.Serving(t, scenario.Healthy(time.Now()))
	in.grant(s, "reader", rbac.Read(playbooks.All()), rbac.AllLogs)
	in.grant(s, "fixer", fixRoles("resume-pool")...)
	lines := in.check(onlyResume + "clusters: [{name: a, kubeconfig: reader, fix: {kubeconfig: fixer}}]")
	for _, line := range lines {
		if !strings.HasPrefix(line, "ok ") {
			t.Error(line)
		}
	}
	in.expect(lines, "ok slack: the app-level token", "ok channel C0UPGRADES", "ok approver S0ONCALL: a group of 2", "ok store",
		"ok cluster a: *at release "+scenario.Release, "ok cluster a: *but for MachineConfigs*machine-configs --context a)", "ok cluster a: may apply resume-pool")
	if files, _ := os.ReadDir(in.dir); len(files) != 2 || len(in.slack.All()) > 0 || in.slack.Connections() > 0 {
		t.Errorf("it left the files %v and the messages %v", files, in.slack.All())
	}
}

func TestEachFaultOfAClusterHasItsRemedy(t *testing.T) {
	in, s := install(t), kube.Serving(t, scenario.Healthy(time.Now()))
	read := rbac.Read(playbooks.All())
	in.grant(s, "nothing")
	in.grant(s, "reader", read)
	in.grant(s, "nosy", read, rbac.Role{Rules: []rbacv1.PolicyRule{kube.ReadEverything}})
	in.grant(s, "writer", append(fixRoles("resume-pool"), read)...)
	in.grant(s, "repairer", fixRoles("resume-pool", "lift-status-rule")...)
	in.kubeconfig("admin", s.Config())
	expired, err := s.Expired()
	must(t, err)
	in.kubeconfig("expired", expired)
	gone := labslack.New(t)
	gone.Close()
	in.kubeconfig("down", &rest.Config{Host: gone.URL()})
	in.expect(in.check(onlyResume+`
visibility: [{channels: C0UPGRADES, clusters: "!hidden"}]
clusters:
  - {kubeconfig: nothing}
  - {kubeconfig: reader}
  - {kubeconfig: nosy}
  - {kubeconfig: admin}
  - {kubeconfig: expired}
  - {kubeconfig: down}
  - {kubeconfig: writer, fix: {kubeconfig: repairer}}
  - {name: hidden, kubeconfig: reader}
  - {name: moved, kubeconfig: reader, id: another}
  - {name: missing, kubeconfig: missing}
  - {name: stale, kubeconfig: reader, fix: {kubeconfig: expired}}
  - {name: lost, kubeconfig: reader, fix: {tokenFile: lost}}
`),
		"fail cluster nothing: may not get *more → oc apply -k deploy/cluster/read --context nothing",
		"warn cluster reader: may not read the logs*deploy/cluster/platform-logs --context reader",
		"warn cluster reader: would refuse these fixes: resume-pool → *deploy/cluster/fixes/ID --context reader ",
		"warn cluster nosy: its credential may get secrets, list secrets, which",
		"warn cluster admin: its credential is a cluster administrator's",
		"fail cluster expired: token expired*context \"expired\"",
		"fail cluster down: unreachable",
		"warn cluster writer: the polling credential may patch machineconfigpools",
		"warn cluster writer: the credential for fixes may patch customresourcedefinitions, which",
		"warn cluster hidden: its messages go to C0UPGRADES",
		"fail cluster moved: *the config expects another",
		"fail cluster missing: *no such file",
		"fail cluster stale: the credential for fixes",
		"fail cluster lost: the credential for fixes*no such file",
	)
}

func TestEachFixMayBeAppliedWithExactlyItsRole(t *testing.T) {
	in, s := install(t), kube.Serving(t, scenario.Healthy(time.Now()))
	in.grant(s, "reader", rbac.Read(playbooks.All()), rbac.AllLogs)
	for _, fix := range rbac.Fixes(playbooks.All()) {
		if triage.Withdrawn(fix.ID) != "" {
			continue
		}
		dangerous := ""
		if fix.Risk == triage.Dangerous {
			dangerous = fix.ID
		}
		in.grant(s, fix.ID, rbac.Fix(fix))
		in.expect(in.check(fmt.Sprintf(`approvers: [S0ONCALL]
fixes: {allowDangerous: [%[2]s], rules: [{fixes: %[1]s, disabled: false}, {disabled: true}]}
clusters: [{name: a, kubeconfig: reader, fix: {kubeconfig: %[1]s}}]`, fix.ID, dangerous)), "ok cluster a: may apply "+fix.ID)
	}
}

func TestWhatIsLeftOfTheWithdrawnFixIsNamed(t *testing.T) {
	in, s := install(t), kube.Serving(t, scenario.Healthy(time.Now()))
	oldRole := rbac.Role{Rules: []rbacv1.PolicyRule{{
		APIGroups: []string{"operator.openshift.io"}, Resources: []string{"etcds/status"}, ResourceNames: []string{"cluster"}, Verbs: []string{"patch"},
	}}}
	in.grant(s, "old-site", rbac.Read(playbooks.All()), oldRole)
	const site = "approvers: [S0ONCALL]\nclusters: [{name: prod-east, kubeconfig: old-site}]\n"
	mentions := func(lines []string) []string {
		return slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, "repair-status") })
	}

	lines := mentions(in.check(site + "fixes: {allowDangerous: [repair-status]}"))
	const want = "warn cluster prod-east: fixes.allowDangerous names repair-status, which is withdrawn → " +
		"take it out, and empty its role with oc apply -k deploy/cluster/fixes/repair-status --context prod-east"
	if !slices.Equal(lines, []string{want}) {
		t.Errorf("got %q, want only %q", lines, want)
	}

	lines = in.check(site)
	in.expect(lines, "warn cluster prod-east: its credential may patch etcds*status*which it does not need")
	if lines = mentions(lines); len(lines) > 0 {
		t.Errorf("the config does not name it: %q", lines)
	}
}

func TestEachFaultInSlackHasItsRemedy(t *testing.T) {
	in := install(t)
	in.slack.SetArchived(labslack.SecondChannel, true)
	in.slack.Inject(labslack.Fault{Kind: labslack.RateLimited, Method: "users.info"})
	in.expect(in.check(`
approvers: [U0APPROVER, U0GUEST, U0OUTSIDER, U0NOBODY, S0NOGROUP]
routes: [{channel: C0RANDOM, onCall: U0GUEST}, {channel: C0PLATFORM}, {channel: C0NOWHERE}]`+noCluster),
		"ok approver U0APPROVER", "fail approver U0GUEST: *always refused", "fail approver U0OUTSIDER", "ok on call U0GUEST",
		"fail approver U0NOBODY: there is no such user", "fail approver S0NOGROUP: there is no such user group",
		"fail channel C0RANDOM: *→ type /invite @", "fail channel C0PLATFORM: *archived", "fail channel C0NOWHERE: there is no such channel",
	)

	in.slack.SetScopes("commands", "users:read", "admin")
	in.expect(in.check(noCluster), "fail slack: without the scope chat:write", "warn slack: without the scope files:write",
		"warn slack: *never uses: admin", "warn channel C0UPGRADES: cannot tell", "warn approvers: there are none")

	t.Setenv("SLACK_APP_TOKEN", "xapp-wrong")
	in.expect(in.check(noCluster), "ok slack: the bot token", "fail slack: the app-level token")
	in.slack.SetRevoked(true)
	in.expect(in.check(noCluster), "fail slack: the bot token")
	in.slack.Close()
	in.expect(in.check(noCluster), "fail slack: the bot token: *cannot reach Slack")
	t.Setenv("SLACK_BOT_TOKEN", "")
	in.expect(in.check(noCluster), "fail slack: SLACK_BOT_TOKEN is not set", "ok store")
}

func TestTheStore(t *testing.T) {
	in := install(t)
	running, err := store.Open(t.Context(), filepath.Join(in.dir, "used.db"))
	must(t, err)
	defer func() { must(t, running.Close()) }()
	must(t, os.WriteFile(filepath.Join(in.dir, "notes.txt"), []byte(strings.Repeat("not a database\n", 100)), 0o600))
	database := postgres.Database(t)
	for location, want := range map[string]string{
		"used.db":      "ok store",
		database:       "ok store: postgres://",
		"nowhere/a.db": "fail store: cannot create a file in",
		"notes.txt":    "fail store: *not a database",
		strings.Replace(database, "?", "-missing?", 1): "fail store: *does not exist",
	} {
		in.expect(in.check(fmt.Sprintf("store: %q", location)+noCluster), want)
	}
}

func TestSitePlaybooksThatDoNotLoad(t *testing.T) {
	in := install(t)
	must(t, os.WriteFile(filepath.Join(in.dir, "broken.yaml"), []byte("idd: broken\n"), 0o600))
	in.expect(in.check("playbooks: ."+noCluster), "fail playbooks: *broken.yaml")
}

func TestTheOwnersChannelsAndGroupsAreChecked(t *testing.T) {
	in := install(t)
	in.expect(in.check(`clusters: [{name: a, kubeconfig: missing}]
owners: {key: team, teams: [{name: a, channel: C0PLATFORM, mention: S0ONCALL}, {name: b, channel: C0RANDOM, mention: S0GONE}]}`),
		"ok channel C0PLATFORM", "ok owner S0ONCALL", "*channel C0RANDOM: the bot is not in", "*owner S0GONE: there is no such user group")
}
