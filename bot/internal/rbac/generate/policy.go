package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
)

// validation is a CEL expression that must hold, and what the caller is told if it does not.
type validation struct{ expression, message string }

// limits narrow the fixes for which naming the field is not enough.
var limits = map[string]validation{
	"cancel-update": {
		"!object.spec.?desiredUpdate.?force.orValue(false)",
		"upgradebot may cancel an update and undo that, but never force one",
	},
	// The Undo of resume-pool pauses the master pool again, and only then does upgradebot own a field of it.
	triage.PauseFix: {
		`!object.?spec.?paused.orValue(false) || oldObject.?spec.?paused.orValue(false) ||` + "\n" +
			`!(oldObject.metadata.name in ["master", "arbiter"] ||` + "\n" +
			`"operator.machineconfiguration.openshift.io/required-for-upgrade" in oldObject.metadata.?labels.orValue({})) ||` + "\n" +
			`dyn(oldObject.metadata).?managedFields.orValue([]).exists(entry, entry.?manager.orValue("") == "` + triage.FieldManager + `")`,
		"upgradebot may pause a pool that runs etcd only to undo its own resume",
	},
	"release-lock": {
		`!has(oldObject.data) && !has(oldObject.binaryData) && has(oldObject.metadata.ownerReferences) && oldObject.metadata.ownerReferences.map(o, o.kind) == ["Pod"]`,
		"upgradebot may delete only a leader lock: an empty ConfigMap that one Pod owns",
	},
}

// write is what one policy matches. Fixes that make the same write share a
// policy, since a request must pass every policy that matches it.
type write struct{ group, resource, operation string }

type allowance struct {
	fields []string
	limits []validation
}

func policies(fixes []*triage.FixKind) (string, error) {
	allowed := map[write]allowance{}
	for _, fix := range fixes {
		limit, limited := limits[fix.ID]
		for _, change := range fix.Changes {
			w := write{change.Resource.Group, strings.TrimSuffix(change.Resource.Plural+"/"+change.Subresource, "/"), "UPDATE"}
			switch {
			case change.Verb == triage.Evict:
				continue // an eviction has no fields
			case change.Resource == triage.CRDs:
				allowed[w] = allowance{limits: onlyStatusRule()}
				continue
			case change.Verb == triage.Delete && !limited:
				return "", fmt.Errorf("%s deletes %s; say in limits which ones it may", fix.ID, w.resource)
			case change.Verb == triage.Delete:
				w.operation = "DELETE"
			}
			a := allowed[w]
			if a.fields = append(a.fields, change.Fields...); limited {
				a.limits = append(a.limits, limit)
			}
			allowed[w] = a
		}
	}
	var documents []string
	for w, a := range allowed {
		documents = append(documents, policy(w, slices.Concat(onlyFields(a.fields), a.limits)))
	}
	slices.Sort(documents)
	return strings.Join(documents, ""), nil
}

// onlyFields compares the old and new object at each level that leads to an
// allowed field. It names no other field, so it covers those of later releases.
func onlyFields(fields []string) []validation {
	if fields == nil {
		return nil
	}
	fields = slices.Compact(fields)
	message := "upgradebot may change only " + strings.Join(fields, " and ")
	mayDiffer := map[string][]string{}
	// The server itself changes these three on a write.
	for _, field := range slices.Concat(fields, []string{"metadata.generation", "metadata.managedFields", "metadata.resourceVersion"}) {
		parent := ""
		for name := range strings.SplitSeq(field, ".") {
			if !slices.Contains(mayDiffer[parent], name) {
				mayDiffer[parent] = append(mayDiffer[parent], name)
			}
			parent += ".?" + name
		}
	}
	var validations []validation
	for _, parent := range slices.Sorted(maps.Keys(mayDiffer)) {
		level := parent
		if level != "" {
			level += ".orValue({})"
		}
		validations = append(validations, validation{sameBut(level, mayDiffer[parent]...), message})
	}
	return validations
}

// sameBut holds if the old and new object agree, at one level, in all but some keys.
func sameBut(level string, keys ...string) string {
	return fmt.Sprintf("[dyn(object)%[1]s].all(now, [dyn(oldObject)%[1]s].all(was,\n"+
		"now.all(k, k in %[2]s || k in was && now[k] == was[k]) &&\n"+
		"was.all(k, k in %[2]s || k in now)))", level, list(keys))
}

func policy(w write, validations []validation) string {
	name := strings.ToLower(fmt.Sprintf("upgradebot-%s-%s", w.operation, strings.ReplaceAll(w.resource, "/", "-")))
	var checks string
	for _, v := range validations {
		checks += fmt.Sprintf("    - message: %q\n      expression: >-\n        %s\n", v.message, strings.ReplaceAll(v.expression, "\n", "\n        "))
	}
	return fmt.Sprintf(`---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [%[2]q], apiVersions: ["*"], resources: [%[3]q], operations: [%[4]s]}
  matchConditions:
    - name: is-upgradebot
      expression: request.userInfo.username.startsWith("system:serviceaccount:%[5]s:")
  validations:
%[6]s---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`, name, w.group, w.resource, w.operation, botNamespace, checks)
}
