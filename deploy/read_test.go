package deploy

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
)

func diagnose(t *testing.T, config *rest.Config) *triage.Diagnosis {
	t.Helper()
	return diagnoseAt(t, config, time.Now(), nil)
}

func diagnoseAt(t *testing.T, config *rest.Config, now time.Time, memory *triage.Memory) *triage.Diagnosis {
	t.Helper()
	source, err := live.New(config)
	must(t, err)
	defer source.Close()
	return triage.Diagnose(t.Context(), source, playbooks.All(), triage.Options{Cluster: "lab", Now: now, Deep: true, Memory: memory})
}

func resourceOf(r triage.Resource) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: r.Group, Version: r.Version, Resource: r.Plural}
}

func fired(findings []triage.Finding, playbook string) bool {
	return slices.ContainsFunc(findings, func(f triage.Finding) bool { return f.Playbook == playbook || fired(f.Consequences, playbook) })
}

func TestEveryPlaybookFiresWithOnlyTheShippedReadRoles(t *testing.T) {
	// Only all-logs opens a user's own namespace, and the playbook must fire without it.
	unread := map[string][]string{"update-harm": {"logs of agent-0/agent in security"}}
	poll := func(t *testing.T, cluster *scenario.Cluster, memory *triage.Memory, wantUnread []string) (d *triage.Diagnosis) {
		s := kube.Serving(t, cluster)
		apply(t, s, readRoles(t)...)
		reader := account(t, s, "upgradebot")
		eventually(t, func() error {
			d = diagnoseAt(t, reader, cluster.Now, memory)
			if !slices.EqualFunc(d.BlindSpots, wantUnread, func(spot triage.BlindSpot, what string) bool { return spot.What == what }) {
				return fmt.Errorf("blind spots: %+v", d.BlindSpots)
			}
			return nil
		})
		return d
	}
	var covered []string
	for _, sc := range scenario.All() {
		covered = append(covered, sc.Playbook)
		t.Run(sc.Name, func(t *testing.T) {
			d := poll(t, sc.Build(time.Now()), nil, unread[sc.Name])
			if sc.Playbook != "" && !fired(d.Findings, sc.Playbook) {
				t.Errorf("%s did not fire: %+v", sc.Playbook, d.Findings)
			}
		})
	}
	for _, replay := range scenario.Replays() {
		covered = append(covered, replay.Playbook)
		t.Run(replay.Playbook, func(t *testing.T) {
			d := &triage.Diagnosis{Memory: &triage.Memory{}}
			for _, cluster := range replay.Build(time.Now()) {
				d = poll(t, cluster, d.Memory, nil)
			}
			if !fired(d.Findings, replay.Playbook) {
				t.Errorf("%s did not fire: %+v", replay.Playbook, d.Findings)
			}
		})
	}
	for _, playbook := range playbooks.All() {
		if !slices.Contains(covered, playbook.ID) {
			t.Errorf("%s has no scenario", playbook.ID)
		}
	}
}

func TestTheReadRolesAllowNoWriteAndNoSecret(t *testing.T) {
	s := kube.Serving(t, scenario.DeadMaster(time.Now()))
	namespaces := []string{"upgradebot", "default"}
	for _, object := range apply(t, s, append(readRoles(t), "cluster/all-logs")...) {
		if object.GetKind() == "RoleBinding" {
			namespaces = append(namespaces, object.GetNamespace())
		}
	}
	reader := account(t, s, "upgradebot")
	client := dynamic.NewForConfigOrDie(reader)
	eventually(t, func() error {
		_, err := client.Resource(resourceOf(triage.MachineConfigs.Resource)).List(t.Context(), metav1.ListOptions{})
		return err
	})
	for _, r := range triage.Resources() {
		namespace := map[bool]string{true: "default"}[r.Namespaced]
		objects := client.Resource(resourceOf(r)).Namespace(namespace)
		_, err := objects.Patch(t.Context(), "any", types.MergePatchType, []byte("{}"), metav1.PatchOptions{})
		must(t, wantForbidden("a patch of "+r.Plural, err))
		must(t, wantForbidden("a deletion of "+r.Plural, objects.Delete(t.Context(), "any", metav1.DeleteOptions{})))
	}
	// The server's own list of what the identity may do covers every other kind and verb.
	for _, namespace := range namespaces {
		review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace}}
		review, err := kubernetes.NewForConfigOrDie(reader).AuthorizationV1().SelfSubjectRulesReviews().Create(t.Context(), review, metav1.CreateOptions{})
		must(t, err)
		for _, rule := range review.Status.ResourceRules {
			writes := slices.ContainsFunc(rule.Verbs, func(verb string) bool { return verb != "get" && verb != "list" && verb != "watch" })
			if writes && !strings.HasPrefix(rule.Resources[0], "selfsubject") || slices.Contains(rule.Resources, "secrets") || slices.Contains(rule.Resources, "*") {
				t.Errorf("in %s it may %v %v", namespace, rule.Verbs, rule.Resources)
			}
		}
	}
}

func TestWithoutTheOptInMachineConfigsAreOnlyABlindSpot(t *testing.T) {
	s := kube.Serving(t, scenario.PausedMaster(time.Now()))
	apply(t, s, "cluster/read")
	reader := account(t, s, "upgradebot")
	eventually(t, func() error {
		if d := diagnose(t, reader); !fired(d.Findings, "paused-pool") {
			return fmt.Errorf("got %+v", d)
		}
		_, err := dynamic.NewForConfigOrDie(reader).Resource(resourceOf(triage.MachineConfigs.Resource)).List(t.Context(), metav1.ListOptions{})
		return wantForbidden("listing MachineConfigs", err)
	})
}
