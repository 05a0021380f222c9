package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestCheckPassesNothingThatTheRealOCRefuses(t *testing.T) {
	needOC(t)
	const patch = scenario.NextPatch
	offered := func() *scenario.Cluster { return scenario.Healthy(time.Now()).Offered("stable-4.19", patch) }
	risky := func(status string) *scenario.Cluster {
		c := offered().Offered("stable-4.19").Risky(patch, "LostRoutes: Pods lose their routes.")
		if update := &c.Version().Status.ConditionalUpdates[0]; status == "" {
			update.Conditions = nil
		} else {
			update.Conditions[0].Status = metav1.ConditionStatus(status)
		}
		return c
	}
	server := kube.Serving(t, offered())
	kubeconfig := kube.Kubeconfig(t, server.Config())
	for _, k := range []struct {
		cluster        *scenario.Cluster
		to, oc, answer string
		code           int
	}{
		{offered(), "4.19", "must be a semantic version", "warn path", exitOK},
		{offered(), "4.19.99", "not one of the possible targets", "fail path", exitBlocked},
		{offered(), "4.19.1", "not one of the possible targets", "fail path", exitBlocked},
		{offered().Offered("stable-4.19"), patch, "no recommended updates", "fail path", exitBlocked},
		{offered().NoGraph("VersionNotFound", "not in the channel"), patch, "cannot refresh", "fail path", exitBlocked},
		{offered().NoGraph("RemoteFailed", "i/o timeout"), patch, "cannot refresh", "unchecked path", exitOK},
		{offered().NoGraph("NoChannel", "no channel"), patch, "cannot refresh", "unchecked path", exitOK},
		{risky("False"), patch, "Recommended=False", "fail risks", exitBlocked},
		{risky("Unknown"), patch, "Recommended=Unknown", "fail risks", exitBlocked},
		{risky(""), patch, "no recommended updates", "fail risks", exitBlocked},
		{risky("True"), patch, "no recommended updates", "warn path", exitOK},
		{offered().VersionSays("Invalid", "True", "InvalidClusterVersion", "bad spec", time.Second), patch, "is invalid", "fail cluster-version", exitBlocked},
		{offered().VersionSays("Failing", "True", "UpdatePayloadFailed", "a role", time.Second), patch, "error reconciling", "fail cluster-version", exitBlocked},
		{offered().Updating("4.19.11", time.Minute), patch, "already upgrading", "fail cluster-version", exitBlocked},
		{offered(), patch, "Requested update to " + patch, "pass path", exitOK},
	} {
		replaceVersion(t, server, k.cluster)
		got := upgradebot(t, "", "check", "--kubeconfig", kubeconfig, "--to", k.to, "-o", "json")
		checks := got.diagnosis(t).Readiness.Checks
		if got.code != k.code || !slices.ContainsFunc(checks, func(c triage.ReadinessCheck) bool { return string(c.Result)+" "+c.ID == k.answer }) {
			t.Errorf("%s: want %s and exit %d, got %d with %+v", k.oc, k.answer, k.code, got.code, checks)
		}
		said, err := exec.CommandContext(t.Context(), "oc", "adm", "upgrade", "--to", k.to, "--kubeconfig", kubeconfig, "--cache-dir", t.TempDir()).CombinedOutput()
		if !strings.Contains(string(said), k.oc) || (err == nil) != (k.answer == "pass path") {
			t.Errorf("want %q of oc, got %v: %s", k.oc, err, said)
		}
	}
}

// replaceVersion gives the server another cluster's ClusterVersion.
func replaceVersion(t *testing.T, server *kube.Server, from *scenario.Cluster) {
	t.Helper()
	versions := server.Client().Resource(configv1.GroupVersion.WithResource("clusterversions"))
	if err := versions.Delete(t.Context(), "version", metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	if err := server.Apply(t.Context(), (&scenario.Cluster{Now: from.Now}).Add(triage.ClusterVersions.Resource, from.Version())); err != nil {
		t.Fatal(err)
	}
}

func TestStrictAndAcceptChangeTheExitCode(t *testing.T) {
	cluster := scenario.Healthy(savedAt).Offered("stable-4.19", scenario.NextPatch).Risky("4.19.13", "LostRoutes: Pods lose their routes.")
	onCluster(t, cluster, "check", "--to", "4.19.13").mustSay(t, exitBlocked, "[fail] Known risks: Risk LostRoutes applies", "The newest without a risk is 4.19.12.")
	onCluster(t, cluster, "check", "--to", "4.19.13", "--accept", "Other, LostRoutes").mustSay(t, exitOK, "LostRoutes applies to this cluster, and is accepted", "6 reboots, about")
	onCluster(t, cluster, "check", "--to", scenario.NextPatch, "--strict").mustSay(t, exitUnknown, "not checked:", "Alerts")
	cluster.HealthCheck("workers", "Ready", "")
	onCluster(t, cluster, "check", "--to", scenario.NextPatch).mustSay(t, exitOK, "(1 warning;", "cluster.x-k8s.io/paused= --context CONTEXT_OF_THIS_CLUSTER")
	onCluster(t, cluster, "check", "--to", scenario.NextPatch, "--strict").mustSay(t, exitBlocked)
}
