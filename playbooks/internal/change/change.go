// Package change says who last wrote an object that an administrator owns.
package change

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// shortly is how long before the trouble a write still leads the evidence.
const shortly = 6 * time.Hour

// platform matches the field managers of OpenShift's own controllers, whose writes are nobody's decision.
var platform = regexp.MustCompile(`^(?:cluster-bootstrap|openshift-install|kube-[\w-]+|machine-config-\w+|kubelet|[\w-]+-operator(?:/.*)?|operator|openshift-controller-manager)$`)

// Attribute adds to a finding which client last wrote its subject, and how long before the trouble began.
// Given the path of a field, it prefers the clients that own that field.
func Attribute(f *triage.Finding, object metav1.Object, path ...string) {
	writers := triage.Owners(object, path...)
	if len(path) == 0 || len(writers) == 0 {
		writers = lastWriters(object)
	}
	writers = slices.DeleteFunc(writers, func(o triage.Owner) bool { return platform.MatchString(o.Manager) })
	application := Application(object)
	f.NextSteps = append(slices.Clip(f.NextSteps), InGit(object)...)
	if len(writers) == 0 {
		if application != "" {
			f.Details = append(slices.Clip(f.Details), fmt.Sprintf("%s %s belongs to %s.", f.Subject.Kind, f.Subject.Path(), application))
		}
		return
	}
	last := writers[0]
	client := last.Client()
	if application != "" && last.GitOps() != "" {
		client, application = application, ""
	}
	sentence := fmt.Sprintf("%s %s was last written by %s%s.", f.Subject.Kind, f.Subject.Path(), client, when(last.Time, f.Since))
	if application != "" {
		sentence += " It belongs to " + application + "."
	}
	details := []string{sentence}
	evidence := []triage.Evidence{{Object: f.Subject, Field: cmp.Or(strings.Join(path, "."), "metadata.managedFields"), Value: "(not shown)", Manager: last.Manager, Since: last.Time}}
	if before := f.Since.Sub(last.Time); 0 <= before && before < shortly {
		f.Details, f.Evidence = slices.Concat(details, f.Details), slices.Concat(evidence, f.Evidence)
	} else {
		f.Details, f.Evidence = slices.Concat(f.Details, details), slices.Concat(f.Evidence, evidence)
	}
}

// InGit returns the step that says where to change an object, if a GitOps application owns it.
func InGit(object metav1.Object) []triage.NextStep {
	if application := Application(object); application != "" {
		return []triage.NextStep{{Text: "Make the change in Git, or " + application + " will put it back."}}
	}
	return nil
}

// lastWriters returns the clients that wrote anything but the status, the latest first.
func lastWriters(object metav1.Object) (writers []triage.Owner) {
	for _, entry := range object.GetManagedFields() {
		if entry.Subresource == "" && entry.Manager != "" {
			writers = append(writers, triage.Owner{Manager: entry.Manager, Time: cmp.Or(entry.Time, &metav1.Time{}).UTC()})
		}
	}
	slices.SortFunc(writers, func(a, b triage.Owner) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.Manager, b.Manager)) })
	return writers
}

func when(written, trouble time.Time) string {
	switch {
	case written.IsZero():
		return ""
	case trouble.IsZero():
		return " on " + written.Format("2 Jan 2006 15:04 MST")
	case written.After(trouble):
		return " " + triage.Age(written.Sub(trouble)) + " after the trouble began"
	}
	return " " + triage.Age(trouble.Sub(written)) + " before the trouble began"
}

// Application names the GitOps application that owns an object, such as `Argo CD (app "platform")`, or returns "".
func Application(object metav1.Object) string {
	labels := object.GetLabels()
	tracked, _, _ := strings.Cut(object.GetAnnotations()["argocd.argoproj.io/tracking-id"], ":")
	app := cmp.Or(tracked, labels["argocd.argoproj.io/instance"])
	// Helm charts set this label too, so it counts only beside Argo CD's field manager.
	if app == "" && slices.ContainsFunc(lastWriters(object), func(o triage.Owner) bool { return o.GitOps() == "Argo CD" }) {
		app = labels["app.kubernetes.io/instance"]
	}
	switch kustomization, release := labels["kustomize.toolkit.fluxcd.io/name"], labels["helm.toolkit.fluxcd.io/name"]; {
	case app != "":
		return fmt.Sprintf("Argo CD (app %q)", app)
	case kustomization != "":
		return fmt.Sprintf("Flux (Kustomization %q)", kustomization)
	case release != "":
		return fmt.Sprintf("Flux (HelmRelease %q)", release)
	}
	return ""
}
