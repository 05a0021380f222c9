package playbooks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	apiserverv1 "github.com/openshift/api/apiserver/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

var removedAPI = &triage.Playbook{
	ID:    "removed-api",
	Title: "Clients still use an API that the next release removes",
	Doc: `Warns when the last day's requests include an API that the next minor release removes, or any release up to the one given to check. It names the clients. The update itself is not held: they break after it.

The controller manager and the garbage collector call every API there is, and are left out.

Move those clients to the API's stable version.`,
	Reads: []triage.Readable{triage.APIRequestCounts},
	When:  triage.DeepOnly,
	Run: func(c *triage.Cluster) []triage.Finding {
		_, minor, known := triage.Minor(c.Completed())
		if !known || c.Updating() {
			return nil
		}
		minor++
		if _, wanted, ok := triage.Minor(c.Target()); ok {
			minor = wanted
		}
		// The counts are large, and only an API that is not yet stable is ever removed.
		names, _ := triage.APIRequestCountSummaries.List(c, triage.Filter{})
		unstable := lists.Filter(lists.Map(names, (*metav1.PartialObjectMetadata).GetName), unstableVersion.MatchString)
		return slices.Concat(lists.MapParallel(unstable, func(name string) []triage.Finding {
			count, _ := triage.APIRequestCounts.Get(c, "", name)
			if count == nil || !triage.ReleaseBefore(count.Status.RemovedInRelease, 1, minor+kubernetesAhead+1) {
				return nil
			}
			return reportRemovedAPI(count)
		})...)
	},
}

// kubernetesAhead is how far Kubernetes's minor version is ahead of OpenShift 4's.
const kubernetesAhead = 13

var unstableVersion = regexp.MustCompile(`\.v\d+(alpha|beta)\d+(\.|$)`)

var callEverything = []string{
	"system:kube-controller-manager", "system:serviceaccount:kube-system:generic-garbage-collector",
	"system:serviceaccount:kube-system:namespace-controller", "system:serviceaccount:kube-system:resourcequota-controller", "system:apiserver",
}

func reportRemovedAPI(count *apiserverv1.APIRequestCount) []triage.Finding {
	var users []string
	for _, hour := range append([]apiserverv1.PerResourceAPIRequestLog{count.Status.CurrentHour}, count.Status.Last24h...) {
		for _, node := range hour.ByNode {
			for _, user := range node.ByUser {
				if !slices.Contains(callEverything, user.UserName) {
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
