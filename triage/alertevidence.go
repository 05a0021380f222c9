package triage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	mostAlerts = 3 // of each sort, beside one finding
	// An alert that began this long before a fault, and is not about its objects, is the cluster's usual noise.
	alertBackground = 24 * time.Hour
	// Scrapes and rule evaluations blur an alert's start by less than this.
	alertBlur = 10 * time.Minute
)

// datingAlerts are active exactly while their object is broken, and their clock survives a flapping reason or a restart.
var datingAlerts = []string{
	"ClusterOperatorDown", "ClusterOperatorDegraded", "KubeNodeNotReady", "KubeNodeUnreachable",
	"KubePodCrashLooping", "KubePodNotReady", "KubePodNotScheduled", "KubeDeploymentReplicasMismatch", "KubeStatefulSetReplicasMismatch",
}

// addAlertEvidence adds the alerts about a finding's objects and, where it knows no more than a failing operator,
// those in that operator's namespaces. It changes neither the cause nor its severity.
func (c *Cluster) addAlertEvidence(f *Finding, alerts []Alert) {
	operators, concerned := c.blamedOperators(f), f.concerns()
	var own, nearby []Alert
	for _, alert := range alerts {
		switch {
		case alert.Object.Name == "":
		case concerned[alert.Object] || alert.Object.Kind == Operators.Kind && slices.Contains(operators, alert.Object.Name):
			own = append(own, alert)
		case alert.Object.Kind == Budgets.Kind: // it only echoes its pods
		case !f.Since.IsZero() && f.Since.Sub(alert.Since) > alertBackground:
		case slices.ContainsFunc(operators, func(name string) bool { return runsIn(name, alert.namespace()) }):
			nearby = append(nearby, alert)
		}
	}
	own, nearby = foremost(own, f.Subject), foremost(nearby, f.Subject)
	c.dateByAlerts(f, own)
	for _, alert := range nearby {
		f.Details = append(f.Details, c.alertSentence(alert))
	}
	if len(nearby) > 0 && nearby[0].Object.Namespace != "" {
		object := nearby[0].Object
		f.NextSteps = append(f.NextSteps, NextStep{Text: fmt.Sprintf("Look at %s %s, which an alert names.", object.Kind, object.Path()), Command: object.OC("describe")})
	}
	for _, alert := range slices.Concat(own, nearby) {
		f.Evidence = append(f.Evidence, Evidence{Object: alert.Object, Field: "alert " + alert.Name, Value: cmp.Or(alert.Summary, "firing"), Since: alert.Since})
		if alert.Runbook != "" {
			f.NextSteps = append(f.NextSteps, NextStep{Text: "Read the runbook of alert " + alert.Name + ": " + alert.Runbook})
		}
	}
}

// foremost keeps the few that say most: the subject's, then the oldest, which is the nearest to the cause.
func foremost(alerts []Alert, subject Ref) []Alert {
	slices.SortFunc(alerts, func(a, b Alert) int {
		return cmp.Or(trueFirst(a.Object == subject, b.Object == subject), a.Since.Compare(b.Since),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Object.String(), b.Object.String()))
	})
	alerts = slices.CompactFunc(alerts, func(a, b Alert) bool { return a.Name == b.Name && a.Object == b.Object })
	return alerts[:min(len(alerts), mostAlerts)]
}

func (c *Cluster) dateByAlerts(f *Finding, own []Alert) {
	i := slices.IndexFunc(own, func(a Alert) bool {
		return a.Object == f.Subject && !a.Since.IsZero() && slices.Contains(datingAlerts, a.Name)
	})
	if i >= 0 && (f.Since.IsZero() || f.Since.Sub(own[i].Since) > alertBlur) {
		f.Since = own[i].Since
		f.Details = append(f.Details, fmt.Sprintf("By alert %s, this began %s ago.", own[i].Name, c.Age(f.Since)))
	}
}

func (c *Cluster) alertSentence(alert Alert) string {
	text := fmt.Sprintf("%s %s has alert %s", alert.Object.Kind, alert.Object.Path(), alert.Name)
	if !alert.Since.IsZero() {
		text += ", active for " + c.Age(alert.Since)
	}
	return strings.TrimSpace(text + ". " + alert.Summary)
}

// concerns returns a finding's objects, less a ClusterVersion that is only held up, whose alert would stand beside every blocker.
func (f *Finding) concerns() map[Ref]bool {
	objects := setOf(slices.Concat(f.Objects(), f.Explains))
	for _, link := range f.Chain {
		objects[link.Object] = true
	}
	for _, e := range f.Evidence {
		objects[e.Object] = true
	}
	objects[VersionRef] = f.Subject == VersionRef
	return objects
}

// blamedOperators returns the operators at which a blocker ends.
func (c *Cluster) blamedOperators(f *Finding) []string {
	switch {
	case f.Severity != Blocker:
	case f.Subject.Kind == Operators.Kind:
		return []string{f.Subject.Name}
	case f.Subject == VersionRef:
		// An operator that was read has a finding of its own.
		return slices.DeleteFunc(operatorsNamedIn(c.VersionCondition("Failing").Message), func(name string) bool { return c.Operator(name) != nil })
	}
	return nil
}

// runsIn goes by an operator's conventional namespaces. Those that it lists as related include other operators'.
func runsIn(operator, namespace string) bool {
	base := "openshift-" + strings.TrimSuffix(strings.TrimPrefix(operator, "openshift-"), "-operator")
	return namespace == base || namespace == base+"-operator"
}

func (a Alert) namespace() string {
	if a.Object.Kind == "Namespace" {
		return a.Object.Name
	}
	return a.Object.Namespace
}
