package triage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
)

// A Symptom is something that looks wrong, with no claim about why.
type Symptom struct {
	Subject Ref     `json:"subject"`
	Trouble Trouble `json:"trouble"`
	// Part names the controller, where the symptom is its part of a condition. See [Cluster.OperatorParts].
	Part string `json:"part,omitempty"`
	// Field is where the cluster says so, and Reason and Message are its own words.
	Field   string    `json:"field"`
	Reason  string    `json:"reason,omitempty"`
	Message string    `json:"message,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	// Overdue is set once the symptom has outlasted its patience.
	Overdue bool `json:"-"`
}

// Trouble is the sort of a Symptom. It reads well after "is".
type Trouble string

// The troubles.
const (
	IsDegraded    Trouble = "degraded"
	IsUnavailable Trouble = "unavailable"
	IsBehind      Trouble = "behind"            // an operator whose turn it is, not yet at the new release
	IsRollingOut  Trouble = "rolling out"       // an operator that is Progressing, which is never overdue by itself
	IsNotMoving   Trouble = "not moving"        // a pool or node with work to do
	IsNotReady    Trouble = "not ready"         // a node
	IsFailing     Trouble = "failing"           // the ClusterVersion
	IsRefusing    Trouble = "refusing to start" // the ClusterVersion
)

// Evidence returns what the cluster said.
func (s Symptom) Evidence() Evidence {
	value := strings.Trim(s.Reason+": "+s.Message, ": ")
	return Evidence{Object: s.Subject, Field: s.Field, Value: cmp.Or(value, string(s.Trouble)), Since: s.Since}
}

// VersionRef names the ClusterVersion.
var VersionRef = ClusterVersions.Ref("", "version")

// OperatorSymptoms returns the symptoms of the ClusterOperators, young ones too, and of the ClusterVersion
// where it does more than repeat them.
func (c *Cluster) OperatorSymptoms() []Symptom { return c.operatorSymptoms }

func (c *Cluster) findOperatorSymptoms() []Symptom {
	var symptoms []Symptom
	add := func(subject Ref, trouble Trouble, condition configv1.ClusterOperatorStatusCondition, patience time.Duration) {
		since := condition.LastTransitionTime.UTC()
		symptoms = append(symptoms, Symptom{
			Subject: subject, Trouble: trouble, Field: "status.conditions[" + string(condition.Type) + "]",
			Reason: condition.Reason, Message: condition.Message, Since: since,
			Overdue: trouble != IsRollingOut && c.MayBeOverdue(since, patience),
		})
	}
	patience := c.patience.Operator
	waitedOn := c.WaitedOn()
	for _, operator := range c.operators {
		if c.OutsideRelease(operator) && !slices.Contains(waitedOn, operator.Name) {
			continue
		}
		ref := Operators.Ref("", operator.Name)
		if available := OperatorCondition(operator, configv1.OperatorAvailable); available.Status == configv1.ConditionFalse {
			add(ref, IsUnavailable, available, patience)
		}
		if degraded := OperatorCondition(operator, configv1.OperatorDegraded); degraded.Status == configv1.ConditionTrue {
			add(ref, IsDegraded, degraded, patience)
		}
		if progressing := OperatorCondition(operator, configv1.OperatorProgressing); progressing.Status == configv1.ConditionTrue {
			add(ref, IsRollingOut, progressing, 0)
		}
		if slices.Contains(waitedOn, operator.Name) && !slices.ContainsFunc(symptoms, func(s Symptom) bool {
			return s.Subject == ref && s.Trouble != IsRollingOut && !c.behind(operator)
		}) {
			symptoms = append(symptoms, c.behindSymptom(operator))
		}
	}
	if failing := c.VersionCondition("Failing"); failing.Status == configv1.ConditionTrue && !c.onlyRepeatsOperators(failing) {
		add(VersionRef, IsFailing, failing, patience)
	}
	if accepted := c.VersionCondition("ReleaseAccepted"); accepted.Status == configv1.ConditionFalse {
		add(VersionRef, IsRefusing, accepted, c.patience.Operator)
	}
	if invalid := c.VersionCondition("Invalid"); invalid.Status == configv1.ConditionTrue {
		add(VersionRef, IsRefusing, invalid, 0)
	}
	_, requested := c.Requested()
	accountsForWait := func(s Symptom) bool {
		if s.Trouble == IsRefusing {
			// A new target that is refused does not hold the update that runs.
			return !requested || !c.Updating()
		}
		return s.Subject == VersionRef || s.Overdue && c.Updating()
	}
	if len(waitedOn) == 0 && !slices.ContainsFunc(symptoms, accountsForWait) {
		symptoms = append(symptoms, c.versionAtStandstill()...)
	}
	return symptoms
}

// versionAtStandstill reports an update that waits on no operator and gives no reason, once that has lasted.
func (c *Cluster) versionAtStandstill() []Symptom {
	progressing := c.VersionCondition(configv1.OperatorProgressing)
	s := Symptom{Subject: VersionRef, Trouble: IsNotMoving, Field: "status.conditions[Progressing]", Message: progressing.Message, Overdue: true}
	patience := c.patience.Rollout
	if release, wanted := c.Requested(); wanted && !c.Updating() {
		s.Field, s.Message, patience = "spec.desiredUpdate", release, c.patience.Reboot
		if owners := Owners(c.version, "spec", "desiredUpdate"); len(owners) > 0 {
			s.Since = owners[0].Time
		}
	} else if c.Updating() && len(c.operators) > 0 {
		s.Since = c.lastOperatorDone(runLevel("machine-config"))
	}
	if !c.Overdue(s.Since, patience) {
		return nil
	}
	return []Symptom{s}
}

var operatorComplaint = regexp.MustCompile(`(?i)^(multiple errors are preventing progress:|(\* )?(some )?cluster operators? .*)$`)

func (c *Cluster) onlyRepeatsOperators(failing configv1.ClusterOperatorStatusCondition) bool {
	if len(c.operators) == 0 {
		return false
	}
	return strings.HasPrefix(failing.Reason, "ClusterOperator") ||
		!slices.ContainsFunc(strings.Split(failing.Message, "\n"), func(line string) bool { return !operatorComplaint.MatchString(line) })
}

// machineSymptoms returns the symptoms of the pools and nodes.
func (c *Cluster) machineSymptoms() []Symptom {
	var symptoms []Symptom
	for _, pool := range c.pools {
		ref := Pools.Ref("", pool.Name)
		if degraded := poolFault(pool); degraded.Type != "" {
			since := degraded.LastTransitionTime.UTC()
			symptoms = append(symptoms, Symptom{
				Subject: ref, Trouble: IsDegraded, Field: "status.conditions[" + string(degraded.Type) + "]",
				Reason: degraded.Reason, Message: degraded.Message, Since: since, Overdue: c.MayBeOverdue(since, c.patience.Operator),
			})
		} else if !pool.Spec.Paused && c.Pending(pool) > 0 && !slices.ContainsFunc(c.Members(pool), (*Node).Updating) {
			since := c.LastMoved(pool).UTC()
			symptoms = append(symptoms, Symptom{
				Subject: ref, Trouble: IsNotMoving, Field: "status.conditions[Updating]", Message: PoolCondition(pool, "Updating").Message,
				Since: since, Overdue: len(c.Members(pool)) > 0 && c.Overdue(since, c.patience.Rollout),
			})
		}
	}
	for _, node := range c.nodes {
		switch {
		case node.NotReady:
			ready := c.NodeCondition(node.Name, corev1.NodeReady)
			symptoms = append(symptoms, Symptom{
				Subject: node.Ref(), Trouble: IsNotReady, Field: "status.conditions[Ready]", Reason: ready.Reason, Message: ready.Message,
				Since: ready.LastTransitionTime.UTC(), Overdue: c.Overdue(ready.LastTransitionTime.Time, c.patience.Reboot),
			})
		case node.Updating() && !node.Failed():
			step := c.Step(node)
			if c.Overdue(step.Since, c.patience.Rollout) {
				symptoms = append(symptoms, Symptom{
					Subject: node.Ref(), Trouble: IsNotMoving, Field: "metadata.annotations[" + MachineConfigAnnotation + "state]",
					Reason: node.State(), Message: step.Step, Since: step.Since.UTC(), Overdue: true,
				})
			}
		}
	}
	return symptoms
}

// poolFault prefers the conditions that carry a message to Degraded, which only sums them.
func poolFault(pool *mcfgv1.MachineConfigPool) mcfgv1.MachineConfigPoolCondition {
	for _, kind := range []mcfgv1.MachineConfigPoolConditionType{"RenderDegraded", "NodeDegraded", "PinnedImageSetsDegraded", "ImageBuildDegraded", "Degraded"} {
		if condition := PoolCondition(pool, kind); condition.Status == corev1.ConditionTrue {
			return condition
		}
	}
	return mcfgv1.MachineConfigPoolCondition{}
}
