package addon

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/status"
	"github.com/upgradebot/upgradebot/triage"
)

type subscription struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		CurrentCSV, InstalledCSV string
		InstallPlanRef           corev1.ObjectReference
		CatalogHealth            []struct {
			CatalogSourceRef corev1.ObjectReference
			Healthy          bool
		}
		Conditions status.Conditions
	}
}

// ref has the group, since other products have Subscriptions too.
func (s *subscription) ref() triage.Ref {
	return triage.Ref{Kind: subscriptions.Kind, Group: subscriptions.Group, Namespace: s.Namespace, Name: s.Name}
}

func (s *subscription) installed() triage.Ref {
	return serviceVersions.Ref(s.Namespace, s.Status.InstalledCSV)
}

func (s *subscription) plan() triage.Ref {
	if s.Status.InstallPlanRef.Name == "" {
		return s.ref()
	}
	return triage.Ref{Kind: "InstallPlan", Namespace: s.Namespace, Name: s.Status.InstallPlanRef.Name}
}

// heldSubscriptions makes one fault of each cause: OLM resolves and plans for a whole namespace at once.
func heldSubscriptions(c *triage.Cluster, all []*subscription) []Fault {
	type held struct {
		triage.Finding
		*subscription
	}
	var found []held
	for _, s := range all {
		if f, ok := s.hold(c); ok {
			found = append(found, held{f, s})
		}
	}
	return lists.Map(lists.GroupBy(found, func(h held) string { return h.Key }), func(group []held) Fault {
		f := Fault{Finding: group[0].Finding, Holds: lists.Map(group, held.installed)}
		waiting := lists.Map(group, held.ref)
		f.AlsoAffects = lists.Filter(waiting, func(r triage.Ref) bool { return r != f.Subject })
		if len(waiting) > 1 {
			f.Details = slices.Concat(f.Details, []string{sentence.Naming("Subscription", waiting) + " wait for this."})
		}
		return f
	})
}

func (s *subscription) hold(c *triage.Cluster) (triage.Finding, bool) {
	conditions := s.Status.Conditions
	lasting := func(k status.Condition) bool { return k.True() && c.MayBeOverdue(k.Since(), c.Patience().Operator) }
	about := func(subject triage.Ref, k status.Condition, words, advice string) triage.Finding {
		f := finding.About(triage.Warning, subject)
		f.Key, f.Summary, f.Since, f.Evidence = s.Namespace+"/"+k.Type, k.After(words), k.Since(), []triage.Evidence{k.Evidence(s.ref())}
		f.NextSteps = []triage.NextStep{{Text: advice, Command: subject.OC("describe")}}
		// Whoever is installing the add-on may still be at it.
		if !lasting(k) {
			f.Severity = triage.Note
		}
		return f
	}
	if k := conditions.Get("ResolutionFailed"); lasting(k) {
		if source, named := unreachableCatalogue(k.Message); named {
			return catalogueDown(c, source, k.Evidence(s.ref()))
		}
		return about(s.ref(), k, "OLM can install or update no add-on in "+s.Namespace,
			"Correct the package, channel or version that the error names. One bad Subscription stops all in its namespace."), true
	}
	if k := conditions.Get("BundleUnpackFailed"); k.True() {
		return about(s.ref(), k, "Subscription "+s.ref().Path()+" cannot unpack its next version",
			"Check that the bundle's image can be pulled. Then delete the failed Job and its ConfigMap in the catalogue's namespace, so that OLM tries again."), true
	}
	if k := conditions.Get("InstallPlanFailed"); k.True() {
		return about(s.plan(), k, "The add-on's "+s.plan().Kind+" "+s.plan().Path()+" failed",
			"Mend what the error names. OLM does not run a failed plan again, so then follow the add-on's own steps to install it anew."), true
	}
	if k := conditions.Get("CatalogSourcesUnhealthy"); lasting(k) {
		for _, health := range s.Status.CatalogHealth {
			if source := health.CatalogSourceRef; !health.Healthy {
				if f, down := catalogueDown(c, catalogues.Ref(source.Namespace, source.Name), k.Evidence(s.ref())); down {
					return f, true
				}
			}
		}
	}
	k := conditions.Get("InstallPlanPending")
	f := about(s.plan(), k, "", "To install that version, set spec.approved to true in the InstallPlan.")
	f.Severity = triage.Note
	f.Summary = s.plan().Kind + " " + s.plan().Path() + " waits for approval to install " + cmp.Or(s.Status.CurrentCSV, s.Name) + "."
	return f, k.True() && k.Reason == "RequiresApproval"
}
