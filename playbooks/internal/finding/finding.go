// Package finding helps to put a finding together.
package finding

import (
	"slices"
	"time"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/triage"
)

func ConditionEvidence(object triage.Ref, k configv1.ClusterOperatorStatusCondition) triage.Evidence {
	return triage.Evidence{Object: object, Field: "status.conditions[" + string(k.Type) + "]", Value: k.Reason + ": " + k.Message, Since: k.LastTransitionTime.Time}
}

// MostEvidence bounds what is shown of a fault that hundreds of objects share.
const MostEvidence = 8

func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// About starts a finding whose subject is the first of the objects.
func About(severity triage.Severity, objects ...triage.Ref) triage.Finding {
	return triage.Finding{Severity: severity, Subject: objects[0], AlsoAffects: slices.Clone(objects[1:])}
}
