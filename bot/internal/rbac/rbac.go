// Package rbac derives the bot's roles from the playbooks. The manifests in
// deploy/cluster are written from them, and doctor checks credentials against them.
package rbac

import (
	"cmp"
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

//go:generate go run ./generate ../../../deploy/cluster

// Role is a set of rights that a site grants as one.
type Role struct {
	// Dir is its Kustomize folder under deploy/cluster.
	Dir string
	// Doc says what it is for.
	Doc string
	// Rules hold across the cluster, and NamespaceRules in one namespace each.
	Rules          []rbacv1.PolicyRule
	NamespaceRules map[string][]rbacv1.PolicyRule
}

var readLogs = []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{triage.Logs.Plural}, Verbs: []string{"get"}}}

// The roles that do not depend on the playbooks.
var (
	MachineConfigs = Role{
		Dir:   "machine-configs",
		Doc:   "Opt-in, because MachineConfigs hold the pull secret. Without it, faults in a MachineConfig are a blind spot.",
		Rules: readRules([]triage.Resource{triage.MachineConfigs.Resource}),
	}
	Alerts = Role{
		Dir: "alerts",
		Doc: "Opt-in: the firing alerts, through the monitoring Route. The same right lets its holder query every metric.",
		NamespaceRules: map[string][]rbacv1.PolicyRule{"openshift-monitoring": {
			{APIGroups: []string{"monitoring.coreos.com"}, Resources: []string{"prometheuses/api"}, ResourceNames: []string{"k8s"}, Verbs: []string{"get"}},
		}},
	}
	AllLogs = Role{
		Dir:   "all-logs",
		Doc:   "Opt-in: the logs of every pod, for workloads and add-on operators outside the platform's namespaces.",
		Rules: readLogs,
	}
)

// Read returns the role for all that the playbooks and the checklist read, but for MachineConfigs and logs.
func Read(books []*triage.Playbook) Role {
	var resources []triage.Resource
	for _, playbook := range books {
		resources = append(resources, playbook.Resources()...)
	}
	for _, check := range playbooks.Checklist().Prechecks {
		resources = append(resources, (&triage.Playbook{Reads: check.Reads}).Resources()...)
	}
	resources = slices.DeleteFunc(resources, func(r triage.Resource) bool { return r == triage.MachineConfigs.Resource || r == triage.Logs })
	return Role{Dir: "read", Doc: "What the playbooks read. It has no write and no Secret.", Rules: readRules(resources)}
}

func readRules(resources []triage.Resource) []rbacv1.PolicyRule {
	byGroup := map[string][]string{}
	for _, r := range resources {
		byGroup[r.Group] = append(byGroup[r.Group], r.Plural)
	}
	var rules []rbacv1.PolicyRule
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		slices.Sort(byGroup[group])
		rules = append(rules, rbacv1.PolicyRule{APIGroups: []string{group}, Resources: slices.Compact(byGroup[group]), Verbs: []string{"get", "list"}})
	}
	return rules
}

// Fixes returns each fix that the playbooks may offer, and each that is withdrawn, by id.
func Fixes(books []*triage.Playbook) []*triage.FixKind {
	var fixes []*triage.FixKind
	for _, playbook := range books {
		fixes = append(fixes, playbook.Fixes...)
	}
	for _, id := range triage.WithdrawnFixes() {
		fixes = append(fixes, withdrawn(id))
	}
	slices.SortFunc(fixes, func(a, b *triage.FixKind) int { return cmp.Compare(a.ID, b.ID) })
	return slices.Compact(fixes)
}

// withdrawn keeps a fix's roles, empty, so that applying them takes the old rights away.
func withdrawn(id string) *triage.FixKind {
	return &triage.FixKind{
		ID: id, Doc: "These roles grant nothing. " + triage.Withdrawn(id), Risk: triage.Dangerous,
		Rules: []rbacv1.PolicyRule{}, NamespaceRules: map[string][]rbacv1.PolicyRule{metav1.NamespaceDefault: {}},
	}
}

// Fix returns the role that applying one fix needs.
func Fix(fix *triage.FixKind) Role {
	return Role{Dir: "fixes/" + fix.ID, Doc: fix.Doc, Rules: fix.Rules, NamespaceRules: fix.NamespaceRules}
}
