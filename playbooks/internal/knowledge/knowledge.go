// Package knowledge holds what each cluster operator's messages mean, as rows of data taken from its source.
package knowledge

import (
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// A Row says what one controller's part of a condition depends on.
type Row struct {
	// Operators are those that say it. A row with none is about every operator.
	Operators []string
	// When is matched against the part's reason and message.
	When wording.Phrase
	// OfPod has it matched against a failing pod of the operator: its workload's name, and why it does not run.
	OfPod bool

	// Passes marks what is normal while pods roll or nodes reboot. Whatever explains the operator's missing pods explains it too.
	Passes bool
	// Follow lists the objects whose own status may say more.
	Follow []Target
	// Needs lists the operators whose fault would cause it.
	Needs []string
	// Settings lists where an administrator may have set what is wrong. The first that is set is the one to act on.
	Settings []Target
	// Means starts the headline, and Advice says what to do. Without Settings, they are about something outside the cluster.
	Means, Advice string

	// Sample is a message that the row is for, after its reason and ": ".
	Sample string
}

// A Target is an object, or with no name every object of the kind.
type Target struct {
	Kind            triage.Resource
	Namespace, Name string
	// Field is the path of a setting: "spec.storage".
	Field string
}

// Ref names the target.
func (t Target) Ref() triage.Ref { return t.Kind.Ref(t.Namespace, t.Name) }

// Rows holds every row. The first that matches wins: outages come first, so that no setting is blamed for one, and general rows last.
var Rows = slices.Concat(
	outageRows, authenticationRows, consoleRows, ingressRows, networkRows, registryRows, monitoringRows, serviceRows,
	storageRows, pacemakerRows, controlPlaneRows, platformRows, sharedRows,
)

func (r *Row) matches(operator, text string, ofPod bool) bool {
	return r.OfPod == ofPod && (len(r.Operators) == 0 || slices.Contains(r.Operators, operator)) && r.When.In(text)
}

func find(operator, text string, ofPod bool) *Row {
	for i := range Rows {
		if Rows[i].matches(operator, text, ofPod) {
			return &Rows[i]
		}
	}
	return nil
}

// OfPart returns the row for a part of an operator's condition, or nil.
func OfPart(operator, text string) *Row { return find(operator, text, false) }

// OfPod returns the row for a failing pod of an operator, or nil.
func OfPod(operator, text string) *Row { return find(operator, text, true) }

// Needs returns the other operators whose fault would cause an error.
func Needs(operator, text string) (needed []string) {
	for i := range Rows {
		if len(Rows[i].Needs) > 0 && Rows[i].matches(operator, text, false) {
			needed = append(needed, Rows[i].Needs...)
		}
	}
	return slices.DeleteFunc(needed, func(other string) bool { return other == operator })
}

var when = wording.NewPhrase

func of(operators ...string) []string { return operators }

// cluster is a field of the one object of its kind.
func cluster(kind triage.Resource, field string) Target {
	return Target{Kind: kind, Name: "cluster", Field: field}
}

func in(kind triage.Resource, namespace, name string) Target {
	return Target{Kind: kind, Namespace: namespace, Name: name}
}

func at(targets ...Target) []Target { return targets }
