package fixes

import (
	"fmt"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// LiftStatusRule ends the deadlock of a static-pod operator whose status holds an explicit currentRevision of 0.
var LiftStatusRule = liftKind()

func liftKind() *triage.FixKind {
	kind := &triage.FixKind{
		ID: triage.LiftFix,
		Doc: "Takes the one rule that rejects the operator's typed status writes out of its CRD, waits at most a minute for the " +
			"operator to drop its zeros, and puts the rule back. An annotation marks the CRD meanwhile, so that the rule is put " +
			"back after a crash too. The zero returns with the next revision while the fault beneath remains.",
		Risk: triage.Dangerous, Rules: rights(), NamespaceRules: clusterEvents,
		Changes: patches(triage.CRDs, "", "spec.versions"),
	}
	crds := may(triage.CRDs, "", "get", "patch")
	for _, operator := range triage.StaticPodOperators() {
		kind.Reads = append(kind.Reads, operator)
		kind.Rules = append(kind.Rules, named(may(operator.Resource, "", "get"), "cluster"))
		crds.ResourceNames = append(crds.ResourceNames, operator.CRD().Name)
	}
	kind.Rules = append(kind.Rules, crds)
	return kind
}

// OfferLiftStatusRule offers to lift the rule, if the operator's status holds such a zero.
// The CRD is not read here, so polling needs no right to it. The dry run refuses one that lacks the rule.
func OfferLiftStatusRule(c *triage.Cluster, kind triage.Kind[triage.StaticPodOperator]) []triage.Fix {
	operator, state := kind.Get(c, "", "cluster")
	if state != triage.Found {
		return nil
	}
	var zeros, gone []triage.Check
	for _, entry := range operator.Status.NodeStatuses {
		if entry.CurrentRevision != nil && *entry.CurrentRevision == 0 {
			zeros, gone = append(zeros, explicitZero(entry)), append(gone, not(explicitZero(entry)))
		}
	}
	if len(zeros) == 0 {
		return nil
	}
	target := targetOf(kind.Resource, operator)
	var harm string
	if state := operator.Spec.ManagementState; state == "Unmanaged" || state == "Removed" {
		harm = fmt.Sprintf("%s is %s, so its operator may make no write that drops the zeros.", target.Ref(), state)
	}
	// oc commands would leave the rule out if they were interrupted, so the way by hand is our own command.
	command := triage.Command("upgradebot", "fix", LiftStatusRule.ID, target.Ref().String(), "--allow-dangerous")
	offered := offer(c, triage.Fix{
		ID: LiftStatusRule.ID, Risk: triage.Dangerous, Title: fmt.Sprintf("Lift %s status rule", kind.Kind),
		Effect: fmt.Sprintf("One rule leaves the CRD for at most a minute, so that the operator can drop the zero of %s. "+
			"Then it is put back. The zero returns with the next revision while the fault beneath remains.", triage.Count(len(zeros), "node")),
		Steps: []triage.Step{
			{Target: target, Verb: triage.LiftRule, Command: command, Requires: zeros, Done: gone},
			{Target: target, Verb: triage.RestoreRule, Command: restoreCommand(kind.Resource)},
		},
		Success: triage.Success{
			Goals:  []triage.Goal{{Says: "the zeros are gone and the rule is back", Holds: gone, Within: time.Minute}},
			Settle: settle, PutBack: zeros,
		},
	}, harm)
	offered[0].Command = command
	return offered
}

func explicitZero(entry triage.StaticPodNode) triage.Check {
	path := triage.Path{"status", "nodeStatuses", triage.Entry("nodeName", entry.NodeName), "currentRevision"}
	return triage.Check{What: "the current revision of " + entry.NodeName, Path: path, Is: []triage.Value{"0"}}
}

// restoreCommand fails, and so adds nothing, unless the list begins with the rule that follows ours.
func restoreCommand(operator triage.Resource) string {
	const rules = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/nodeStatuses/items/x-kubernetes-validations"
	const next = "currentRevision can not be set on creation of a nodeStatus"
	patch := fmt.Sprintf(`[{"op":"test","path":"%[1]s/0/message","value":%[2]q},{"op":"add","path":"%[1]s/0","value":%[3]s},{"op":"remove","path":"/metadata/annotations/%[4]s"}]`,
		rules, next, string(triage.StatusRule), strings.ReplaceAll(triage.LiftedAnnotation, "/", "~1"))
	return operator.CRD().OC("patch", "--type", "json", "-p", patch)
}
