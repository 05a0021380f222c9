package addon

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

type catalogue struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		ConnectionState struct{ LastObservedState string }
	}
}

// resolverSource picks out a catalogue that the resolver could not ask. It writes the name before the namespace.
var resolverSource = wording.NewPhrase(`resolver cache from source ([\w.-]+/[\w-]+)`)

func unreachableCatalogue(message string) (triage.Ref, bool) {
	name, namespace, found := strings.Cut(resolverSource.First(message), "/")
	return catalogues.Ref(namespace, name), found
}

// catalogueDown reports a catalogue that a Subscription complains of, unless it is back or its pod has only just moved.
func catalogueDown(c *triage.Cluster, ref triage.Ref, complaint triage.Evidence) (triage.Finding, bool) {
	f := finding.About(triage.Warning, ref)
	source, state := catalogues.Get(c, ref.Namespace, ref.Name)
	if state == triage.Absent || source != nil && source.Status.ConnectionState.LastObservedState == "READY" {
		return f, false
	}
	f.Key, f.Summary, f.Evidence = ref.String(), "CatalogSource "+ref.Path()+" does not answer, so add-ons cannot update.", []triage.Evidence{complaint}
	f.NextSteps = []triage.NextStep{{Text: "Mend the catalogue, or remove it if no add-on comes from it.", Command: ref.OC("describe")}}
	if source != nil {
		f.Evidence = append(f.Evidence, triage.Evidence{Object: ref, Field: "status.connectionState.lastObservedState", Value: cmp.Or(source.Status.ConnectionState.LastObservedState, "not set")})
	}
	pods := lists.Filter(podhealth.In(c, ref.Namespace), func(pod *corev1.Pod) bool { return pod.Labels["olm.catalogSource"] == ref.Name })
	for _, pod := range pods {
		if fault, faulty := podhealth.FaultOf(c, pod); faulty {
			f.Since = podhealth.UnreadySince(pod)
			followToPod(c, &f, fault)
			return f, true
		}
	}
	return f, !slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return !c.Overdue(podhealth.UnreadySince(pod), c.Patience().Operator) })
}
