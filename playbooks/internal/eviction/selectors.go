package eviction

import (
	"slices"
	"sort"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/memo"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/triage"
)

// budgetsIn prefers one list of all budgets to a round trip for each namespace that has a pod on the node.
func budgetsIn(c *triage.Cluster, namespace string) []*policyv1.PodDisruptionBudget {
	budgets, state := triage.Budgets.List(c, triage.Filter{})
	if namespace == "" {
		return budgets
	}
	if state == triage.Unread {
		budgets, _ = triage.Budgets.List(c, triage.Filter{Namespace: namespace})
	}
	from := sort.Search(len(budgets), func(i int) bool { return budgets[i].Namespace >= namespace })
	to := sort.Search(len(budgets), func(i int) bool { return budgets[i].Namespace > namespace })
	return budgets[from:to:to]
}

// A label is one that a selector asks for. The zero label stands for a selector that asks for none.
type label struct{ key, value string }

// anyValue is no label's value.
const anyValue = "*"

type selector struct {
	labels.Selector
	budget *policyv1.PodDisruptionBudget
}

// selectorsIn files each budget of a namespace under the label that it shares with the fewest others, so that a pod
// is matched against few.
var selectorsIn = memo.Func(func(c *triage.Cluster, namespace string) map[label][]selector {
	var all []selector
	askedFor := map[label]int{}
	for _, budget := range budgetsIn(c, namespace) {
		if parsed, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector); err == nil {
			all = append(all, selector{parsed, budget})
			for _, l := range slices.Concat(labelChoices(parsed)...) {
				askedFor[l]++
			}
		}
	}
	filed := map[label][]selector{}
	for _, s := range all {
		rarest := []label{{}}
		if choices := labelChoices(s); len(choices) > 0 {
			rarest = slices.MinFunc(choices, func(a, b []label) int { return askedFor[a[0]] - askedFor[b[0]] })
		}
		for _, l := range rarest {
			filed[l] = append(filed[l], s)
		}
	}
	return filed
})

// labelChoices returns lists of labels. A pod that the selector selects has one label of each list.
func labelChoices(s labels.Selector) (choices [][]label) {
	requirements, _ := s.Requirements()
	for _, r := range requirements {
		switch r.Operator() {
		case selection.Equals, selection.In:
			choices = append(choices, lists.Map(r.Values().List(), func(value string) label { return label{r.Key(), value} }))
		case selection.Exists:
			choices = append(choices, []label{{r.Key(), anyValue}})
		}
	}
	return choices
}

// budgetsOf returns the budgets that select a pod, by name.
func budgetsOf(c *triage.Cluster, pod *corev1.Pod) (budgets []*policyv1.PodDisruptionBudget) {
	filed := selectorsIn(c, pod.Namespace)
	candidates := slices.Clone(filed[label{}])
	for key, value := range pod.Labels {
		candidates = append(append(candidates, filed[label{key, value}]...), filed[label{key, anyValue}]...)
	}
	for _, s := range candidates {
		if s.Matches(labels.Set(pod.Labels)) {
			budgets = append(budgets, s.budget)
		}
	}
	slices.SortFunc(budgets, func(a, b *policyv1.PodDisruptionBudget) int { return strings.Compare(a.Name, b.Name) })
	return budgets
}

// podsByBudget holds the pods of a namespace under the names of the budgets that select them.
var podsByBudget = memo.Func(func(c *triage.Cluster, namespace string) map[string][]*corev1.Pod {
	pods := map[string][]*corev1.Pod{}
	for _, pod := range podhealth.In(c, namespace) {
		for _, budget := range budgetsOf(c, pod) {
			pods[budget.Name] = append(pods[budget.Name], pod)
		}
	}
	return pods
})

func podsUnder(c *triage.Cluster, budget *policyv1.PodDisruptionBudget) []*corev1.Pod {
	return podsByBudget(c, budget.Namespace)[budget.Name]
}
