package playbooks

import (
	"fmt"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var unmanaged = &triage.Playbook{
	ID:    "unmanaged",
	Title: "Overrides, or an Unmanaged operator, hold the update",
	Doc: `Fires when spec.overrides of the ClusterVersion takes objects out of its hands, and lists the entries. They hold every update on older builds and minor updates on newer, and the finding goes by what the cluster says. It also fires for an operator set to Unmanaged, which never reaches a new release.

Entries with unmanaged: false are no finding. Nor are overrides during an install, since the installer removes its own.

Removing an override hands the object back to the operator, which undoes any local change, so a person decides.`,
	Reads: updategate.Reads,
	Fixes: []*triage.FixKind{fixes.CancelUpdate},
	Run: func(c *triage.Cluster) []triage.Finding {
		return append(overrides(c), unmanagedOperators(c)...)
	},
}

func overrides(c *triage.Cluster) (findings []triage.Finding) {
	entries := lists.Map(updategate.Unmanaged(c), func(o configv1.ComponentOverride) string {
		return o.Kind + " " + triage.Ref{Namespace: o.Namespace, Name: o.Name}.Path()
	})
	if len(entries) == 0 || c.Installing() {
		return nil
	}
	evidence := triage.Evidence{Object: triage.VersionRef, Field: "spec.overrides", Value: strings.Join(entries, ", ")}
	f := triage.Finding{
		Key: "overrides", Subject: triage.VersionRef, Evidence: []triage.Evidence{evidence},
		Summary: fmt.Sprintf("The ClusterVersion's spec.overrides marks %s unmanaged: %s.", triage.Count(len(entries), "object"), sentence.List(entries)),
		NextSteps: []triage.NextStep{{
			Text:    "Removing the overrides hands those objects back, and undoes local changes to them. If that is acceptable:",
			Command: triage.VersionRef.OC("patch", "--type", "json", "-p", `[{"op":"remove","path":"/spec/overrides"}]`),
		}},
	}
	scope := triage.AllUpdates
	for _, gate := range updategate.Closed(c, updategate.Overrides) {
		scope = gate.Scope()
	}
	if c.Updating() && updategate.WantedRelease(c) == "" {
		if wording.PatchesAllowed.In(c.VersionCondition(configv1.OperatorUpgradeable).Message) {
			scope = triage.MinorUpdates
		}
		f.Severity, f.Blocks = triage.Warning, scope
		f.Summary += " The running update will leave them as they are."
		findings = append(findings, f)
	} else {
		findings = updategate.Report(c, f, scope)
	}
	for i := range findings {
		change.Attribute(&findings[i], c.Version(), "spec", "overrides")
	}
	return findings
}

func unmanagedOperators(c *triage.Cluster) (findings []triage.Finding) {
	for _, operator := range c.Operators() {
		i := slices.IndexFunc(operator.Status.Conditions, func(k configv1.ClusterOperatorStatusCondition) bool {
			return strings.HasSuffix(k.Reason, "Unmanaged") && (k.Status == configv1.ConditionUnknown || k.Type == configv1.OperatorUpgradeable && k.Status == configv1.ConditionFalse)
		})
		waitedOn := slices.Contains(c.WaitedOn(), operator.Name)
		if i < 0 || !waitedOn && !c.Deep() {
			continue
		}
		f := finding.About(triage.Warning, refs.Operator(operator.Name))
		f.Blocks, f.Explains = triage.AllUpdates, f.Objects()
		if waitedOn {
			f.Severity = triage.Blocker
		}
		f.Summary = fmt.Sprintf("The %s operator is set to Unmanaged, so it does not move to a new release.", operator.Name)
		f.Evidence = []triage.Evidence{finding.ConditionEvidence(f.Subject, operator.Status.Conditions[i])}
		f.NextSteps = []triage.NextStep{{Text: "Set spec.managementState to Managed on its operator.openshift.io object. That undoes local changes to its operand.", Command: f.Subject.OC("describe")}}
		findings = append(findings, f)
	}
	return findings
}
