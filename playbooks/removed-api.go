package playbooks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	apiserverv1 "github.com/openshift/api/apiserver/v1"
	configv1 "github.com/openshift/api/config/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/internal/versions"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

var removedAPI = &triage.Playbook{
	ID:    "removed-api",
	Title: "Clients still use an API that the next release removes",
	Doc: `Warns when the last day's requests include an API that the next minor release removes, or any release up to the one given to check. It names the clients. The update itself is not held: they break after it.

The controller manager and the garbage collector call every API there is, and are left out. So are the platform's own clients, which the update replaces, and an API that is already gone.

Move those clients to the API's stable version.`,
	Reads: []triage.Readable{triage.APIRequestCounts},
	When:  triage.DeepOnly,
	Run: func(c *triage.Cluster) []triage.Finding {
		current, known := versions.KubernetesMinor(c.Completed())
		if !known || c.Updating() || c.TargetIsPatch() {
			return nil
		}
		next, asked := versions.KubernetesMinor(c.Target())
		if !asked {
			next = current + 1
		}
		// The counts are large, and only an API that is not yet stable is ever removed.
		names, _ := triage.APIRequestCountSummaries.List(c, triage.Filter{})
		unstable := lists.Filter(lists.Map(names, (*metav1.PartialObjectMetadata).GetName), unstableVersion.MatchString)
		return slices.Concat(lists.MapParallel(unstable, func(name string) []triage.Finding {
			count, _ := triage.APIRequestCounts.Get(c, "", name)
			if count == nil {
				return nil
			}
			if _, removedIn, _ := triage.Minor(count.Status.RemovedInRelease); removedIn <= current || removedIn > next {
				return nil
			}
			return reportRemovedAPI(c, count)
		})...)
	},
}

var unstableVersion = regexp.MustCompile(`\.v\d+(alpha|beta)\d+(\.|$)`)

// callsEverything has the programs that list every API there is. During an install they run as system:admin.
var callsEverything = []string{"kube-controller-manager", "cluster-policy-controller", "kube-apiserver"}

// ofPlatform reports a client that is part of the release.
func ofPlatform(c *triage.Cluster, user apiserverv1.PerUserAPIRequestCount) bool {
	program, _, _ := strings.Cut(user.UserAgent, "/")
	if slices.Contains(callsEverything, program) || slices.Contains(callsEverything, strings.TrimPrefix(user.UserName, "system:")) || user.UserName == "system:apiserver" {
		return true
	}
	account, isAccount := strings.CutPrefix(user.UserName, "system:serviceaccount:")
	namespace, name, _ := strings.Cut(account, ":")
	if namespace == "kube-system" {
		return slices.Contains([]string{"generic-garbage-collector", "namespace-controller", "resourcequota-controller"}, name)
	}
	// OLM lists openshift-operators as its own, but add-ons run there.
	return isAccount && namespace != "openshift-operators" && slices.ContainsFunc(c.Operators(), func(operator *configv1.ClusterOperator) bool {
		return strings.HasPrefix(namespace, "openshift-") && slices.Contains(operator.Status.RelatedObjects, configv1.ObjectReference{Resource: "namespaces", Name: namespace})
	})
}

func reportRemovedAPI(c *triage.Cluster, count *apiserverv1.APIRequestCount) []triage.Finding {
	var users []string
	for _, hour := range append([]apiserverv1.PerResourceAPIRequestLog{count.Status.CurrentHour}, count.Status.Last24h...) {
		for _, node := range hour.ByNode {
			for _, user := range node.ByUser {
				if !ofPlatform(c, user) {
					users = append(users, user.UserName)
				}
			}
		}
	}
	if len(users) == 0 {
		return nil
	}
	users = slices.Compact(slices.Sorted(slices.Values(users)))
	ref := triage.APIRequestCounts.Ref("", count.Name)
	return []triage.Finding{{
		Severity: triage.Warning, Subject: ref,
		Summary:   fmt.Sprintf("%s is removed in Kubernetes %s, and %s still %s it.", count.Name, count.Status.RemovedInRelease, sentence.List(users), sentence.Plural(len(users), "calls", "call")),
		Evidence:  []triage.Evidence{{Object: ref, Field: "status.last24h", Value: fmt.Sprintf("%d requests, from %s", count.Status.RequestCount, strings.Join(users, ", "))}},
		NextSteps: []triage.NextStep{{Text: "Move those clients to the stable version before the update.", Command: ref.OC("get", "-o", "yaml")}},
	}}
}
