package main

import (
	"fmt"
	"slices"

	"github.com/upgradebot/upgradebot/triage"
)

// onlyStatusRule lets a CRD change in two things: whether it has triage.StatusRule, and the annotation that says that
// the rule is owed. The way to the rule leads through a list, which onlyFields cannot follow.
func onlyStatusRule() []validation {
	const (
		message  = "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
		rulesKey = "x-kubernetes-validations"
	)
	validations := []validation{
		{sameBut("", "metadata", "spec"), message},
		{sameBut(".metadata", "generation", "managedFields", "resourceVersion", "annotations"), message},
		{sameBut(".metadata.?annotations.orValue({})", triage.LiftedAnnotation), message},
		{sameBut(".spec", "versions"), message},
		{same(".spec.versions.map(v, v.name)"), message},
		{same(`.spec.versions.filter(v, v.name != "v1")`), message},
	}
	level := `.spec.versions.filter(v, v.name == "v1")[0]`
	for _, field := range []string{"schema", "openAPIV3Schema", "properties", "status", "properties", "nodeStatuses", "items"} {
		validations = append(validations, validation{sameBut(level, field), message})
		level += "." + field
	}
	rules := fmt.Sprintf("%s[?%q].orValue([])", level, rulesKey)
	return slices.Concat(validations, []validation{
		{sameBut(level, rulesKey), message},
		{same(fmt.Sprintf("%s.filter(r, r != %s)", rules, string(triage.StatusRule))), message},
		{
			fmt.Sprintf("[dyn(object)%[1]s.filter(r, r == %[2]s).size()].all(now,\n[dyn(oldObject)%[1]s.filter(r, r == %[2]s).size()].all(was,\n"+
				"now == 1 || now > 1 && now == was || now == 0 && %[3]q in dyn(object).metadata.?annotations.orValue({})))", rules, triage.StatusRule, triage.LiftedAnnotation),
			"upgradebot may leave the rule out only while its annotation says so, and may add it only once",
		},
	})
}

func same(level string) string { return fmt.Sprintf("dyn(object)%[1]s ==\ndyn(oldObject)%[1]s", level) }
