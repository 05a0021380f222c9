package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

// replayed diagnoses a live cluster and its capture, which must agree to the byte but for the flags that name the cluster.
func replayed(t *testing.T, kubeconfig string, now time.Time) outcome {
	t.Helper()
	cluster := []string{"--kubeconfig", kubeconfig, "--now", now.Format(time.RFC3339)}
	file := filepath.Join(t.TempDir(), "capture.json")
	upgradebot(t, "", append([]string{"capture", "-o", file}, cluster...)...).mustSay(t, exitOK, "Saved")
	live := upgradebot(t, "", append([]string{"triage", "-o", "json"}, cluster...)...)
	want := live.asFromACapture(kubeconfig)
	if replay := upgradebot(t, "", "triage", file, "-o", "json"); replay != want {
		t.Errorf("live:\n%+v\nreplayed:\n%+v", want, replay)
	}
	return live
}

// asFromACapture replaces the flags that name the live cluster, since a capture has no context.
func (o outcome) asFromACapture(kubeconfig string) outcome {
	o.stdout = strings.ReplaceAll(o.stdout, " --kubeconfig "+kubeconfig+" --context lab", " --context "+oc.Placeholder)
	return o
}

func TestALiveClusterAndItsCaptureGiveTheSameDiagnosis(t *testing.T) {
	for name, build := range map[string]func(time.Time) *scenario.Cluster{
		"paused master": scenario.PausedMaster, "etcd deadlock": scenario.EtcdDeadlock, "missing config": scenario.MissingConfig,
	} {
		t.Run(name, func(t *testing.T) {
			now := time.Now()
			server := kube.Serving(t, build(now))
			if d := replayed(t, kube.Kubeconfig(t, server.Config()), now).diagnosis(t); d.Verdict != triage.Stuck || len(d.Findings) == 0 {
				t.Errorf("got %+v", d)
			}
		})
	}
}

func TestACaptureKeepsWhatWasForbidden(t *testing.T) {
	now := time.Now()
	server := kube.Serving(t, scenario.DeadMaster(now))
	config, err := server.Identity(t.Context(), "core-only", rbacv1.PolicyRule{
		Verbs: []string{"get", "list"}, APIGroups: []string{"*"}, Resources: []string{"clusterversions", "clusteroperators", "machineconfigpools", "nodes"},
	})
	if err != nil {
		t.Fatal(err)
	}
	replayed(t, kube.Kubeconfig(t, config), now).mustSay(t, exitBlocked, "forbidden")
}

func TestACaptureKeepsLogsAndARealBudget(t *testing.T) {
	now := time.Now()
	cluster := scenario.BlockedDrain(now).
		Deployment("openshift-console", "console", scenario.On("master-0", scenario.Crashing("login with password=hunter2 refused", time.Hour))).
		Unavailable("console", "Deployment_InsufficientReplicas", "No replicas available for console deployment", time.Hour)
	budget := triage.Budgets.Ref("shop", "checkout")
	server := kube.New(t, kube.WithDisruptionController())
	if err := server.Apply(t.Context(), cluster); err != nil {
		t.Fatal(err)
	}
	kubeconfig := kube.Kubeconfig(t, server.Config())
	waitForBudgetStatus(t, server, budget)
	replayed(t, kubeconfig, now).mustSay(t, exitBlocked, `"subject": { "kind": "PodDisruptionBudget", "namespace": "shop", "name": "checkout" }`, "password=*** refused")
	if saved := upgradebot(t, "", "capture", "-o", "-", "--kubeconfig", kubeconfig).stdout; strings.Contains(saved, "hunter2") || !strings.Contains(saved, "refused") {
		t.Error("the capture should hold the log, without its password")
	}
}

// waitForBudgetStatus waits for the condition that only the real disruption controller writes.
func waitForBudgetStatus(t *testing.T, server *kube.Server, budget triage.Ref) {
	t.Helper()
	budgets := server.Client().Resource(policyv1.SchemeGroupVersion.WithResource(triage.Budgets.Plural)).Namespace(budget.Namespace)
	err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		object, err := budgets.Get(ctx, budget.Name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		conditions, _, err := unstructured.NestedSlice(object.Object, "status", "conditions")
		return len(conditions) > 0, err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestCaptureNeverReplacesAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	const name = "upgradebot-20250301-120000.json"
	onCluster(t, scenario.PausedMaster(savedAt), "capture").mustSay(t, exitOK, "upgradebot triage "+name)
	onCluster(t, scenario.Healthy(savedAt), "capture").mustSay(t, exitUnknown, name+" exists")
	upgradebot(t, "", "triage", name).mustSay(t, exitBlocked, "is stuck")
	if info, err := os.Stat(name); err != nil || info.Mode().Perm()&0o077 != 0 {
		t.Errorf("the file should be private: %v, %v", info, err)
	}
}
