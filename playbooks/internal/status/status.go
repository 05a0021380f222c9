// Package status reads the conditions of kinds whose own Go types would bring in another project's module.
package status

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

// A Condition is one entry of status.conditions.
type Condition struct {
	Type, Status, Reason, Message string
	LastTransitionTime            metav1.Time
}

// Conditions is an object's status.conditions.
type Conditions []Condition

// Get returns one condition. A missing one is neither true nor false.
func (all Conditions) Get(kind string) Condition {
	if i := slices.IndexFunc(all, func(k Condition) bool { return k.Type == kind }); i >= 0 {
		return all[i]
	}
	return Condition{}
}

func (k Condition) True() bool { return k.Status == "True" }

func (k Condition) False() bool { return k.Status == "False" }

func (k Condition) Since() time.Time { return k.LastTransitionTime.Time }

// After returns a sentence of some words, with what the condition says behind them.
func (k Condition) After(words string) string {
	said := sentence.Quote(strings.Join(strings.Fields(cmp.Or(k.Message, k.Reason)), " "))
	return strings.TrimRight(words+": "+said, ":. ") + "."
}

func (k Condition) Evidence(object triage.Ref) triage.Evidence {
	return triage.Evidence{Object: object, Field: "status.conditions[" + k.Type + "]", Value: strings.TrimRight(k.Status+": "+k.Reason+": "+k.Message, ": "), Since: k.Since()}
}
