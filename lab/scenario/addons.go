package scenario

import (
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

var subscriptions = triage.Resource{Group: "operators.coreos.com", Version: "v1alpha1", Kind: "Subscription", Plural: "subscriptions", Namespaced: true}

// Subscribed adds the Subscription of an add-on that is at NAME.v1, with the InstallPlan install-x7k2p for NAME.v2.
// The conditions are YAML.
func (c *Cluster) Subscribed(namespace, name, conditions string) *Cluster {
	return c.AddYAML(subscriptions, `
metadata: {namespace: %[1]s, name: %[2]s}
spec: {name: %[2]s, channel: stable, source: redhat-operators, sourceNamespace: openshift-marketplace}
status:
  installedCSV: %[2]s.v1
  currentCSV: %[2]s.v2
  installPlanRef: {namespace: %[1]s, name: install-x7k2p}
  lastUpdated: %[4]q
  conditions: [%[3]s]`, namespace, name, conditions, c.stamp(0))
}

func addOnScenario() Scenario {
	return Scenario{
		Name: "add-on-operator", Playbook: "add-on-operator", Verdict: triage.Healthy,
		Subject: triage.Ref{Kind: subscriptions.Kind, Group: subscriptions.Group, Namespace: "backup", Name: "backup-operator"},
		Build: func(now time.Time) *Cluster {
			c := Healthy(now)
			return c.Subscribed("backup", "backup-operator", c.Condition("ResolutionFailed", "True", "ConstraintsNotSatisfiable",
				"constraints not satisfiable: no operators found in channel stable of package backup-operator in the catalog referenced by subscription backup-operator", long))
		},
	}
}
