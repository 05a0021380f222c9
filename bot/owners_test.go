package bot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/bot/internal/rbac"
	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

func TestADigestWithATargetTellsOwnersOnceAndACheckOnlyNamesThem(t *testing.T) {
	cluster := scenario.Healthy(time.Now())
	for _, namespace := range []string{"cart", "till"} {
		cluster.AddYAML(triage.Resource{Version: "v1", Kind: "Namespace", Plural: "namespaces"}, "metadata: {name: %s, annotations: {example.com/team: %s}}", namespace, namespace).
			Deployment(namespace, "app", scenario.On("worker-1")).Budget(namespace, "app", "app", 1)
		scenario.Get[policyv1.PodDisruptionBudget](cluster, triage.Budgets.Resource, namespace, "app").Labels = map[string]string{"kustomize.toolkit.fluxcd.io/name": namespace + "-git"}
	}
	server := kube.New(t)
	if err := server.Apply(t.Context(), cluster); err != nil {
		t.Fatal(err)
	}
	reader, err := server.Identity(t.Context(), "reader", rbac.Read(playbooks.All()).Rules...)
	if err != nil {
		t.Fatal(err)
	}
	clock := &bottest.Clock{}
	b := bottest.New(t, bottest.Options{Now: clock.Now, Clusters: map[string]*rest.Config{"prod-east": reader}, Config: fmt.Sprintf(`
digests: [{schedule: "@every 10m", channel: %s, target: %s}]
owners: {key: example.com/team, teams: [{name: till, channel: %s, mention: %s}]}`, labslack.PrivateChannel, scenario.NextPatch, labslack.SecondChannel, labslack.OnCallGroup)})
	run, s := b.Start(), b.Slack
	s.WaitConnected(t, 2)
	run.AwaitPolls(2)

	for _, clusters := range []string{"prod-east", "prod-*"} {
		if _, err := s.Command(labslack.Member, labslack.Channel, "/upgrade check "+clusters); err != nil {
			t.Fatal(err)
		}
	}
	for _, verdict := range []string{"prod-east: the next update would be blocked", "0 ready, 1 blocked, 0 unknown"} {
		if answer := s.WaitPrivate(t, labslack.Member, verdict); len(answer.Mentions) > 0 || !answer.Contains("Owners\n• till\nPodDisruptionBudget till/app") {
			t.Errorf("the answer mentions %q:\n%s", answer.Mentions, answer.Text)
		}
	}
	run.AwaitDelivered()
	if told := s.Messages(labslack.SecondChannel); len(told) > 0 {
		t.Fatalf("a check told the owner:\n%s", told[0].Text)
	}

	clock.Advance(11 * time.Minute)
	digest := s.WaitMessage(t, "Upgrade digest", "The update to "+scenario.NextPatch+": 0 ready, 1 blocked, 0 unknown", "Blocks 1 cluster")
	notice := s.WaitMessage(t, "prod-east: your workload will hold up the update to "+scenario.NextPatch)
	if notice.Channel != labslack.SecondChannel || len(notice.Mentions) != 1 || !notice.Contains(labslack.OnCallGroup, `Flux (Kustomization "till-git")`) || notice.Contains("cart") {
		t.Errorf("in %s, mentioning %q:\n%s", notice.Channel, notice.Mentions, notice.Text)
	}
	s.Wait(t, "the digest's file", func() bool {
		return slices.ContainsFunc(s.Thread(digest), func(m labslack.Message) bool {
			return m.File != nil && strings.Contains(m.File.Content, "# prod-east: ")
		})
	})

	run.AwaitDelivered()
	run.Stop()
	clock.Advance(11 * time.Minute)
	run = b.Start()
	s.Wait(t, "the second digest", func() bool { return len(s.Messages(labslack.PrivateChannel)) == 2 })
	run.AwaitDelivered()
	if told := len(s.Messages(labslack.SecondChannel)) + len(s.Thread(notice)); told != 1 {
		t.Errorf("the owner was told %d times", told)
	}
}
