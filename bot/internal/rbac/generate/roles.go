package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/upgradebot/upgradebot/bot/internal/rbac"
)

// roleManifest gives rights in a namespace as a RoleBinding to a ClusterRole,
// which namespaces with the same rights share.
func roleManifest(role rbac.Role, account string) string {
	name := nameOf(role)
	text := header + comment(role.Doc)
	if role.Rules != nil {
		text += clusterRole(name, role.Rules) + binding("ClusterRoleBinding", "{name: "+name+"}", name, account)
	}
	var shared []rbacv1.PolicyRule
	roleName := name
	for _, namespace := range slices.Sorted(maps.Keys(role.NamespaceRules)) {
		if rules := role.NamespaceRules[namespace]; !reflect.DeepEqual(rules, shared) {
			if role.Rules != nil || shared != nil {
				roleName = name + "-in-" + namespace
			}
			text, shared = text+clusterRole(roleName, rules), rules
		}
		text += binding("RoleBinding", fmt.Sprintf("{name: %s, namespace: %s}", name, namespace), roleName, account)
	}
	return text
}

func nameOf(role rbac.Role) string {
	return "upgradebot-" + strings.Replace(role.Dir, "fixes/", "fix-", 1)
}

func clusterRole(name string, rules []rbacv1.PolicyRule) string {
	text := fmt.Sprintf("---\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: %s}\nrules:", name)
	if len(rules) == 0 {
		return text + " []\n"
	}
	text += "\n"
	for _, rule := range rules {
		text += fmt.Sprintf("  - apiGroups: %s\n    resources: %s\n", list(rule.APIGroups), list(rule.Resources))
		if rule.ResourceNames != nil {
			text += fmt.Sprintf("    resourceNames: %s\n", list(rule.ResourceNames))
		}
		text += fmt.Sprintf("    verbs: %s\n", list(rule.Verbs))
	}
	return text
}

func binding(kind, metadata, role, account string) string {
	return fmt.Sprintf(`---
apiVersion: rbac.authorization.k8s.io/v1
kind: %s
metadata: %s
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s}
subjects: [{kind: ServiceAccount, name: %s, namespace: %s}]
`, kind, metadata, role, account, botNamespace)
}

// list is a list of strings in both YAML and CEL.
func list(items []string) string {
	return strings.ReplaceAll(fmt.Sprintf("%q", items), `" "`, `", "`)
}
