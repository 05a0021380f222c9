package deploy

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

const addLabel = `{"metadata": {"labels": {"stray": "yes"}}}`

// strayPatches are changes that each fix's role allows, and the policy must not.
var strayPatches = map[string][]string{
	"resume-pool":    {addLabel, `{"spec": {"maxUnavailable": 3}}`, `{"spec": {"paused": false, "nodeSelector": null}}`, `{"metadata": {"finalizers": ["example.com/stray"]}}`},
	"pause-pool":     {addLabel, `{"spec": {"paused": true, "maxUnavailable": 3}}`},
	"uncordon-node":  {addLabel, `{"spec": {"taints": [{"key": "stray", "effect": "NoExecute"}]}}`, `{"metadata": {"annotations": {"machineconfiguration.openshift.io/desiredConfig": "other"}}}`},
	"ack-admin-gate": {addLabel, `{"immutable": true}`, `{"binaryData": {"stray": "AA=="}}`},
	"cancel-update":  {addLabel, `{"spec": {"upstream": "https://updates.example.com"}}`, `{"spec": {"desiredUpdate": {"force": true}}}`},
	"approve-csr":    {`{"status": {"conditions": [{"type": "Approved", "status": "True"}]}, "metadata": {"labels": {"stray": "yes"}}}`},
}

// agreeable is a Keeper that lets everything through, which leaves the server as the only judge.
type agreeable struct{}

func (agreeable) Allow(context.Context) error                { return nil }
func (agreeable) Confirm(context.Context) error              { return nil }
func (agreeable) Record(context.Context, remedy.Entry) error { return nil }

func offered(d *triage.Diagnosis, id string) *triage.Fix {
	for _, finding := range d.Findings {
		for _, fix := range finding.Fixes {
			if fix.ID == id && len(fix.Steps) > 0 {
				return &fix
			}
		}
	}
	return nil
}

// offering returns a cluster on which a fix is offered.
func offering(t *testing.T, id string) *scenario.Cluster {
	now := time.Now()
	altered := scenario.On("worker-0", scenario.Crashing("permission denied", time.Hour), scenario.Annotation("openshift.io/scc", "site-policy"))
	clusters := []*scenario.Cluster{
		scenario.Healthy(now).ServingRequest("csr-4x9tb", "worker-0", time.Hour),
		scenario.Healthy(now).Deployment("openshift-ingress", "router-default", altered).Degraded("ingress", "IngressDegraded", "router-default has no replica", time.Hour),
	}
	for _, sc := range scenario.All() {
		clusters = append(clusters, sc.Build(now))
	}
	for _, cluster := range clusters {
		if offered(triage.Diagnose(t.Context(), cluster.Source(), playbooks.All(), triage.Options{Now: now, Deep: true}), id) != nil {
			return cluster
		}
	}
	t.Fatalf("no scenario offers %s", id)
	return nil
}

func TestThePolicyLetsEachFixThroughAndNothingElse(t *testing.T) {
	fixes, err := os.ReadDir("cluster/fixes")
	must(t, err)
	for _, dir := range fixes {
		if dir.Name() == triage.LiftFix || triage.Withdrawn(dir.Name()) != "" {
			continue // each has tests of its own
		}
		t.Run(dir.Name(), func(t *testing.T) {
			s := kube.Serving(t, offering(t, dir.Name()))
			apply(t, s, "cluster/read", "cluster/fixer", "cluster/fixes/"+dir.Name())
			fix, fixer := offered(diagnose(t, s.Config()), dir.Name()), account(t, s, "upgradebot-fixer")
			if fix == nil {
				t.Fatal("the real server does not get the offer")
			}
			refuseStrays(t, s, dynamic.NewForConfigOrDie(fixer), fix)

			cluster, err := remedy.Connect(fixer)
			must(t, err)
			eventually(t, func() error { _, err := cluster.Preview(t.Context(), fix); return err })
			for ; fix != nil; fix = fix.Undo {
				must(t, s.ForgetRequests())
				must(t, cluster.Apply(t.Context(), &remedy.Job{
					ID: strings.ToLower(rand.Text()), Fix: *fix, Approver: "the test", ApprovedAt: time.Now(), Lapse: remedy.Lapse, Keeper: agreeable{},
				}))
				if writes, err := s.Writes("system:serviceaccount:upgradebot:upgradebot-fixer"); err != nil || len(writes) < 2 {
					t.Errorf("%s made the writes %v (%v), want the change and its Event", fix.Title, writes, err)
				}
			}
		})
	}
}

func TestThePolicyRefusesToPauseAPoolThatRunsEtcd(t *testing.T) {
	s := kube.Serving(t, scenario.HarmedWorkers(time.Now()).AddPool("arbiter"))
	apply(t, s, "cluster/read", "cluster/fixer", "cluster/fixes/pause-pool", "cluster/fixes/resume-pool")
	pools := dynamic.NewForConfigOrDie(account(t, s, "upgradebot-fixer")).Resource(resourceOf(triage.Pools.Resource))
	pause := func(pool string) error {
		_, err := pools.Patch(t.Context(), pool, types.MergePatchType, []byte(`{"spec": {"paused": true}}`),
			metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}, FieldManager: remedy.FieldManager})
		return err
	}
	for _, pool := range []string{"master", "arbiter"} {
		eventually(t, func() error { return byPolicy("pausing "+pool, pause(pool)) })
	}
	must(t, pause("worker"))
}

func byPolicy(what string, err error) error {
	if err == nil || !strings.Contains(err.Error(), "denied request: upgradebot may") {
		return fmt.Errorf("the policy did not refuse %s: %w", what, err)
	}
	return nil
}

func refuseStrays(t *testing.T, s *kube.Server, fixer dynamic.Interface, fix *triage.Fix) {
	step, dryRun := fix.Steps[0], []string{metav1.DryRunAll}
	resource := resourceOf(step.Target.Resource)
	switch step.Verb {
	case triage.Evict:
		pods := fixer.Resource(resource).Namespace(step.Target.Namespace)
		eventually(t, func() error {
			return wantForbidden("deleting the pod", pods.Delete(t.Context(), step.Target.Name, metav1.DeleteOptions{DryRun: dryRun}))
		})
	case triage.Delete:
		eventually(t, func() error {
			return byPolicy("deleting another ConfigMap", fixer.Resource(resource).Namespace("openshift-config").Delete(t.Context(), "admin-acks", metav1.DeleteOptions{DryRun: dryRun}))
		})
	case triage.Patch:
		if strayPatches[fix.ID] == nil {
			t.Fatalf("add %s to strayPatches", fix.ID)
		}
		for _, stray := range strayPatches[fix.ID] {
			patch := func(as dynamic.Interface) error {
				_, err := as.Resource(resource).Namespace(step.Target.Namespace).
					Patch(t.Context(), step.Target.Name, types.MergePatchType, []byte(stray), metav1.PatchOptions{DryRun: dryRun}, strings.Fields(step.Subresource)...)
				return err
			}
			eventually(t, func() error { return byPolicy(stray, patch(fixer)) })
			if err := patch(s.Client()); err != nil && strings.Contains(err.Error(), "upgradebot") {
				t.Errorf("the policy binds an administrator too: %v", err)
			}
		}
	}
}
