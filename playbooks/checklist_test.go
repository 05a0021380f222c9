package playbooks

import (
	"bytes"
	"cmp"
	"compress/flate"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/upgradebot/upgradebot/internal/standing"
	"github.com/upgradebot/upgradebot/internal/versions"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

// ready is a cluster on which every check passes.
func ready() *scenario.Cluster {
	return healthy().Offered("stable-4.20", scenario.NextMinor, scenario.NextPatch).Calling("pods.v1", "", "someone")
}

func offline() *scenario.Cluster { return ready().NoGraph("RemoteFailed", "dial tcp: i/o timeout") }

type withAlerts struct {
	triage.Source
	firing []triage.Alert
}

func (s withAlerts) Alerts(context.Context) ([]triage.Alert, error) { return s.firing, nil }

func preflightOf(t *testing.T, c *scenario.Cluster, opts triage.Options, firing ...triage.Alert) *triage.Diagnosis {
	t.Helper()
	opts.Deep, opts.Checklist = true, cmp.Or(opts.Checklist, Checklist())
	d := diagnose(t, withAlerts{c.Source(), firing}, opts)
	for _, check := range d.Readiness.Checks {
		if strings.Contains(check.Summary, "crashed") {
			t.Fatalf("%s: %s", check.ID, check.Summary)
		}
	}
	return d
}

func accepting(names ...string) *triage.Checklist {
	return &triage.Checklist{Prechecks: Checklist().Prechecks, Accept: names}
}

// notPassed returns "result id" for each check that does not pass, and what a person reads of those.
func notPassed(d *triage.Diagnosis) (results []string, text string) {
	for _, check := range d.Readiness.Checks {
		if check.Result != triage.Pass {
			results = append(results, string(check.Result)+" "+check.ID)
		}
		text += fmt.Sprintln("["+check.Result+"]", check.Summary, check.Details)
		for _, p := range check.Problems {
			text += fmt.Sprintln(p.Summary, p.NextSteps)
		}
	}
	return results, text
}

func maxUnavailable(pool, limit string) func(*scenario.Cluster) {
	return func(c *scenario.Cluster) { c.Pool(pool).Spec.MaxUnavailable = new(intstr.Parse(limit)) }
}

func recommended(status metav1.ConditionStatus, reason, message string) func(*scenario.Cluster) {
	return func(c *scenario.Cluster) {
		k := &c.Version().Status.ConditionalUpdates[0].Conditions[0]
		k.Status, k.Reason, k.Message = status, reason, message
	}
}

func machine(strategy, migratable string) *scenario.Cluster {
	return ready().AddYAML(triage.VirtualMachineInstances.Resource, `
metadata: {namespace: erp, name: db}
spec: {evictionStrategy: %q}
status: {phase: Running, conditions: [{type: LiveMigratable, status: %q, message: "PVC data is not shared"}]}`, strategy, migratable)
}

// signed adds a signature as the mirroring tools store it: a compressed OpenPGP message, here with no signature packet.
func signed(tag string) func(*scenario.Cluster) {
	return func(c *scenario.Cluster) {
		digest := scenario.Digest(tag)
		claim := fmt.Sprintf(`{"critical":{"image":{"docker-manifest-digest":%q},"identity":{"docker-reference":"r.example/ocp:%s"}}}`, digest, tag)
		message := bytes.NewBuffer([]byte{0xa3, 1})
		deflate, _ := flate.NewWriter(message, 1)
		_, _ = deflate.Write(append([]byte{0xac, byte(len(claim) + 6), 'b', 0, 0, 0, 0, 0}, claim...))
		_ = deflate.Close()
		c.Add(triage.ConfigMaps.Resource, &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: "openshift-config-managed", Name: "signatures", Labels: map[string]string{versions.SignaturesLabel: ""}},
			BinaryData: map[string][]byte{strings.Replace(digest, ":", "-", 1) + "-1": message.Bytes(), "junk": {0xa3, 1, 2}},
		})
	}
}

func TestChecklist(t *testing.T) {
	const patch, minor, risk = scenario.NextPatch, scenario.NextMinor, "LostRoutes: Pods lose their routes."
	healthChecks := triage.Resource{Group: "machine.openshift.io", Version: "v1beta1", Kind: "MachineHealthCheck", Plural: "machinehealthchecks", Namespaced: true}
	noGraph := []string{"unchecked path", "unchecked risks"}
	mirrored := func() *scenario.Cluster {
		return offline().Mirrored("registry.example.com/ocp", "mirror.lab.example/ocp")
	}
	silentGate := func() *scenario.Cluster {
		return ready().With(func(c *scenario.Cluster) {
			c.ConfigMap("openshift-config-managed", "admin-gates").Data = map[string]string{"ack-4.19-apis": "APIs go.", "ack-4.12-old": "Long ago."}
		})
	}
	for _, k := range []struct {
		name    string
		cluster *scenario.Cluster
		to      string
		accept  []string
		want    []string
		says    string
	}{
		{name: "all is well", cluster: ready(), says: "offers 2 releases"},
		{name: "all is well for a minor", cluster: ready(), to: minor, says: "leads from 4.19.10 to 4.20.2"},
		{name: "the release that it has", cluster: ready(), to: scenario.Release, says: "already taken"},
		{name: "a release that does not exist", cluster: ready(), to: "4.19.99", want: []string{"fail path", "unchecked risks"}, says: "does not offer it"},
		{name: "a minor outside the channel", cluster: ready().Offered("stable-4.19", patch), to: minor, want: []string{"fail path", "unchecked risks"}, says: "oc adm upgrade channel stable-4.20"},
		{name: "only a minor is named", cluster: ready(), to: "4.20", want: []string{"warn path", "unchecked risks"}, says: "recommended is 4.20.2"},
		{name: "a later major, offline", cluster: mirrored(), to: "5.1.0", want: []string{"fail path", "unchecked risks", "warn signature"}, says: "pass through 4.20"},
		{name: "a channel without the cluster's release", cluster: ready().NoGraph("VersionNotFound", ""), to: patch, want: []string{"fail path", "unchecked risks"}, says: "does not have 4.19.10"},
		{name: "no channel", cluster: mirrored().NoGraph("NoChannel", ""), want: []string{"warn path", "unchecked risks"}, says: "has no channel"},

		{name: "a risk that applies", cluster: ready().Risky("4.19.13", risk, "Other: Not here."), to: "4.19.13", want: []string{"fail risks"}, says: "LostRoutes applies"},
		{name: "another release's risk", cluster: ready().Risky("4.19.13", risk), to: patch},
		{name: "a risk accepted by flag", cluster: ready().Risky("4.19.13", risk, "Other: Not here."), to: "4.19.13", accept: []string{"LostRoutes"}, says: "--allow-not-recommended"},
		{name: "the wrong risk accepted", cluster: ready().Risky("4.19.13", risk, "Other: Not here."), to: "4.19.13", accept: []string{"Other"}, want: []string{"fail risks"}},
		{
			name: "a risk accepted in the cluster", to: "4.19.13", says: "Accepted: LostRoutes",
			cluster: ready().Offered("stable-4.19", "4.19.13").Risky("4.19.13", risk).With(recommended(metav1.ConditionTrue, "AllExposedRisksAccepted", "")),
		},
		{
			name: "a risk that was not evaluated", to: "4.19.13", want: []string{"fail risks"}, says: "could not be evaluated",
			cluster: ready().Risky("4.19.13", risk).With(recommended(metav1.ConditionUnknown, "EvaluationFailed", "Could not evaluate exposure to update risk LostRoutes (no data)")),
		},
		{name: "only risky releases", cluster: ready().Offered("stable-4.19").Risky("4.19.13", risk), want: []string{"warn risks"}},

		{name: "offline, with nothing mirrored", cluster: offline(), to: patch, want: append(noGraph, "warn mirrors", "warn signature"), says: "No mirror set covers registry.example.com/ocp/release"},
		{name: "offline and prepared", cluster: mirrored().With(signed(patch + "-x86_64")), to: patch, want: noGraph, says: "holds a signature for r.example/ocp:4.19.12-x86_64"},
		{name: "offline, with another release's signature", cluster: mirrored().With(signed(patch + "-rc.1-x86_64")), to: patch, want: append(noGraph, "warn signature")},

		{name: "a gate that the cluster has not noticed", cluster: silentGate(), to: minor, want: []string{"fail gates"}, says: "has not acknowledged ack-4.19-apis"},
		{name: "that gate and a patch", cluster: silentGate(), to: patch},
		{name: "that gate acknowledged", cluster: silentGate().With(func(c *scenario.Cluster) {
			c.ConfigMap("openshift-config", "admin-acks").Data = map[string]string{"ack-4.19-apis": "true"}
		}), to: minor},
		{name: "a gate that no playbook reports", cluster: ready().NotUpgradeable("machine-config", "PoolUpdating", "One or more machine config pools are updating"), to: minor, want: []string{"fail gates"}, says: "pools are updating"},
		{name: "an operator's gate and a patch", cluster: ready().NotUpgradeable("storage", "Old", "The driver is old."), to: patch, says: "For the next minor update: Operator storage"},

		{name: "a removed API", cluster: ready().Calling("foos.v1beta1.example.com", "1.33", "robot"), to: minor, want: []string{"warn removed-apis"}, says: "robot still calls it"},
		{name: "a removed API and a patch", cluster: ready().Calling("foos.v1beta1.example.com", "1.33", "robot"), to: patch},
		{name: "a cap below the target", cluster: ready().Capped("logs", "loki.v6", `"4.19"`), to: minor, want: []string{"warn add-ons"}, says: "allows OpenShift 4.19 at most"},
		{name: "a cap at the target, as a number", cluster: ready().Capped("logs", "loki.v6", `4.20`), to: minor},

		{name: "failing for a minute", cluster: ready().VersionSays("Failing", "True", "UpdatePayloadFailed", "Could not update a role", minute), want: []string{"fail cluster-version"}, says: "oc starts no other update"},
		{name: "degraded for a minute", cluster: ready().Degraded("dns", "Down", "no pods", minute), want: []string{"warn health"}, says: "dns has been degraded for 1m"},
		{name: "degraded for a day", cluster: ready().Degraded("dns", "Down", "no pods", day), want: []string{"fail health"}},
		{name: "etcd a member short", cluster: ready().OperatorSays("etcd", "Available", "True", "", "EtcdMembersAvailable: 2 of 3 members are available", day), want: []string{"warn etcd"}, says: "can spare none"},
		{name: "etcd whole", cluster: ready().OperatorSays("etcd", "Available", "True", "", "EtcdMembersAvailable: 3 members are available", day), says: "3 members"},

		{name: "masters at once", cluster: ready().With(maxUnavailable("master", "2")), want: []string{"warn pools"}, says: "2 of its 3 nodes reboot at once"},
		{name: "all workers at once", cluster: ready().With(maxUnavailable("worker", "100%")), want: []string{"warn pools"}},
		{name: "half the workers at once", cluster: ready().AddNode("worker-3", "worker").With(maxUnavailable("worker", "50%"))},
		{name: "a forgotten pause", cluster: ready().Paused("worker", "Mozilla", day), want: []string{"fail pools"}, says: "worker pool is paused"},
		{name: "memory pressure", cluster: ready().NodeSays("worker-1", corev1.NodeMemoryPressure, "True", "", "", day), want: []string{"warn nodes"}, says: "worker-1 is reporting MemoryPressure"},
		{name: "a node just down", cluster: ready().Down("worker-1", minute), want: []string{"warn nodes"}},
		{name: "a node long down", cluster: ready().Down("worker-1", day), want: []string{"fail nodes"}},

		{name: "a health check", cluster: ready().HealthCheck("workers", "Ready", ""), want: []string{"warn machine-health-checks"}, says: "oc annotate machinehealthcheck.machine.openshift.io/workers"},
		{name: "a paused health check", cluster: ready().HealthCheck("workers", "Ready", `annotations: {cluster.x-k8s.io/paused: ""}`)},
		{name: "the platform's health check", cluster: ready().HealthCheck("spot", "Terminating", "")},

		{name: "a machine that must migrate and cannot", cluster: machine("LiveMigrate", "False"), want: []string{"fail virtual-machines"}, says: "erp/db will hold its node's drain: PVC data is not shared"},
		{name: "a machine that can", cluster: machine("LiveMigrate", "True")},
		{name: "a machine that may stop", cluster: machine("LiveMigrateIfPossible", "False"), says: "shut down 1 virtual machine"},
		{name: "a machine with the cluster's strategy", cluster: machine("", "False"), want: []string{"warn virtual-machines"}},

		{name: "unread gates", cluster: ready().Unread(triage.ConfigMaps.Resource), to: minor, want: []string{"unchecked gates"}, says: "forbidden"},
		{name: "unread health checks", cluster: ready().Unread(healthChecks), want: []string{"unchecked machine-health-checks"}},
		{name: "unread webhooks", cluster: ready().Unread(triage.ValidatingWebhooks.Resource), want: []string{"unchecked health"}},
	} {
		t.Run(k.name, func(t *testing.T) {
			d := preflightOf(t, k.cluster, triage.Options{Target: k.to, Checklist: accepting(k.accept...)})
			got, text := notPassed(d)
			if !slices.Equal(got, k.want) || !strings.Contains(text, k.says) {
				t.Errorf("got %q, want %q and %q in\n%s", got, k.want, k.says, text)
			}
			if fails := slices.ContainsFunc(k.want, func(s string) bool { return strings.HasPrefix(s, "fail") }); d.Readiness.Blocked != fails {
				t.Errorf("blocked is %v", d.Readiness.Blocked)
			}
		})
	}
}

func TestUnreadOperatorsDoNotProveThatThereIsNoAddOn(t *testing.T) {
	serviceVersions := triage.Resource{Group: "operators.coreos.com", Version: "v1alpha1", Kind: "ClusterServiceVersion", Plural: "clusterserviceversions", Namespaced: true}
	got, text := notPassed(preflightOf(t, ready().Unread(triage.Operators.Resource).Unread(serviceVersions), triage.Options{}))
	if !slices.Contains(got, "unchecked add-ons") {
		t.Errorf("got %q in\n%s", got, text)
	}
}

func TestAlertsWarnUntilAccepted(t *testing.T) {
	firing := []triage.Alert{
		{Name: "etcdNoLeader", Precheck: true, Summary: "etcd has no leader."},
		{Name: "KubeJobFailed", Object: triage.Ref{Kind: "Job", Namespace: "shop", Name: "backup"}},
	}
	got, text := notPassed(preflightOf(t, ready(), triage.Options{}, firing...))
	if !slices.Equal(got, []string{"warn alerts"}) || !strings.Contains(text, "Alert etcdNoLeader is firing. etcd has no leader.") || strings.Contains(text, "KubeJobFailed") {
		t.Errorf("got %q in\n%s", got, text)
	}
	if got, text = notPassed(preflightOf(t, ready(), triage.Options{Checklist: accepting("etcdNoLeader")}, firing...)); got != nil || !strings.Contains(text, "Accepted: Alert etcdNoLeader") {
		t.Errorf("got %q in\n%s", got, text)
	}
}

func TestEveryFaultShowsOnceInTheChecklist(t *testing.T) {
	for _, s := range scenario.All() {
		d := preflightOf(t, s.Build(now), triage.Options{})
		for _, f := range slices.Concat(d.Findings, d.Unexplained) {
			checks := lists.Filter(d.Readiness.Checks, func(check triage.ReadinessCheck) bool {
				return slices.ContainsFunc(check.Problems, func(p triage.Problem) bool {
					return p.Finding == f.Key && (p.Result == triage.Fail) == (f.Blocks != "")
				})
			})
			if f.Severity != triage.Note && len(checks) != 1 {
				t.Errorf("%s: %s is in %d checks", s.Name, f.Key, len(checks))
			}
		}
		for _, gates := range lists.Filter(d.Readiness.Checks, func(check triage.ReadinessCheck) bool { return check.ID == "gates" && len(check.Problems) > 1 }) {
			t.Errorf("%s: one gate is told twice: %+v", s.Name, gates.Problems)
		}
	}
}

func TestNoUnreadKindLeavesAnAllClear(t *testing.T) {
	for _, kind := range triage.Resources() {
		d := preflightOf(t, ready().Unread(kind), triage.Options{Target: scenario.NextMinor})
		if len(d.BlindSpots) > 0 && (standing.Of(d, true) != standing.Unknown || strings.HasPrefix(standing.Headline(d), "nothing blocks")) {
			t.Errorf("without %s: %s", kind.Plural, standing.Headline(d))
		}
	}
}

func TestTheHeadlineClaimsNoMoreThanWasChecked(t *testing.T) {
	for want, c := range map[string]*scenario.Cluster{
		"nothing blocks the update to 4.19.12":             ready(),
		"nothing blocks the update to 4.19.12 (1 warning)": ready().With(maxUnavailable("master", "3")),
		"in what was checked, nothing blocks the update to 4.19.12 (2 warnings; unchecked: Update path, Known risks)": offline(),
		"too little could be read to tell about the update to 4.19.12":                                                ready().Unread(triage.Pools.Resource),
	} {
		if got := standing.Headline(preflightOf(t, c, triage.Options{Target: scenario.NextPatch})); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheNewestReleaseWithoutARiskIsNamed(t *testing.T) {
	c := ready().Offered("stable-4.20", "4.19.9", "4.19.12").Risky("4.19.13", "A: a").Risky("4.20.1", "B: b")
	want := []string{"4.20.1 (risk). None is without a risk.", "4.19.13 (risk), 4.19.12, 4.19.9. The newest without a risk is 4.19.12."}
	if got := standing.Offers(preflightOf(t, c, triage.Options{}).Readiness, 4); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTheEstimate(t *testing.T) {
	large := func(c *scenario.Cluster) *scenario.Cluster {
		for i := 3; i < 24; i++ {
			c.AddNode(fmt.Sprint("worker-", i), "worker")
		}
		return c
	}
	updated := func(took, workersLater time.Duration) *scenario.Cluster {
		c := large(ready()).Updating("4.19.11", 9*day).Completed(9*day - took)
		return c.PoolSays("worker", "Updated", "True", "", 9*day-took-workersLater)
	}
	metal := ready().With(func(c *scenario.Cluster) {
		scenario.Get[configv1.Infrastructure](c, triage.Infrastructures.Resource, "", "cluster").Status.PlatformStatus = &configv1.PlatformStatus{Type: configv1.BareMetalPlatformType}
	})
	for _, k := range []struct {
		cluster  *scenario.Cluster
		to, want string
	}{
		{large(ready()), "", "27 reboots, about 5h (by default, 1h for the operators and 10m a node)."},
		{large(ready()).With(maxUnavailable("worker", "25%")), "", "27 reboots, about 1h 30m (by default"},
		{metal, "", "6 reboots, about 2h 30m (by default, 1h for the operators and 30m a node)."},
		{updated(80*minute, 21*6*minute), "", "27 reboots, about 3h 30m (the control plane took 1h 20m for 4.19.11; 6m a node, as then)."},
		{updated(80*minute, 4*day), "", "27 reboots, about 5h (the control plane took 1h 20m for 4.19.11; 10m a node, by default)."},
		{updated(2*day, 0), "", "27 reboots, about 5h (by default"},
		{large(ready()).At("4.18.3"), "4.20.2", "30 reboots, about 7h (by default"},
		{large(ready()), "4.21.2", "54 reboots, about 10h (by default"},
	} {
		if got := standing.Cost(preflightOf(t, k.cluster, triage.Options{Target: k.to}).Readiness); !strings.HasPrefix(got, k.want) {
			t.Errorf("got %q, want %q", got, k.want)
		}
	}
}

func TestEachPrecheckIsDocumented(t *testing.T) {
	seen := map[string]bool{}
	for _, p := range Checklist().Prechecks {
		if seen[p.ID] || p.Title == "" || p.Doc == "" {
			t.Errorf("%s needs an id of its own, a title and a doc", p.ID)
		}
		seen[p.ID] = true
	}
}

func TestACaptureGivesTheSameChecklist(t *testing.T) {
	c := offline().Mirrored("registry.example.com/ocp", "mirror.lab.example/ocp").With(signed(scenario.NextMinor)).
		Capped("logs", "loki.v6", `"4.19"`).HealthCheck("workers", "Ready", "").VirtualMachine("erp", "db", "worker-1", "its disk is not shared")
	opts := triage.Options{Now: now, Deep: true, Target: scenario.NextMinor, Checklist: Checklist()}
	recorder := dump.NewRecorder(c.Source())
	_, live := notPassed(diagnose(t, recorder, opts))
	var saved bytes.Buffer
	if err := recorder.Save(&saved, opts); err != nil {
		t.Fatal(err)
	}
	capture, err := dump.Open(t.Context(), []string{"-"}, dump.Options{Stdin: &saved})
	if err != nil {
		t.Fatal(err)
	}
	defer capture.Close()
	if _, replayed := notPassed(diagnose(t, capture, opts)); replayed != live || !strings.Contains(live, "holds a signature") {
		t.Errorf("live:\n%s\nreplayed:\n%s", live, replayed)
	}
}
