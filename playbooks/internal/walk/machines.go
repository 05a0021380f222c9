package walk

import (
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/machines"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// failingMachines follows an operator that is short of Machines to those that fail.
func (w *walker) failingMachines(from Cause) (found []Cause) {
	var meant func(machines.Fault) bool
	link := triage.Owned
	switch text := symptom.Text(w.part.Symptom); {
	case w.operator == "machine-api" && wording.ShortOfWorkers.In(text):
		meant, link = func(f machines.Fault) bool { return wording.Mentions(text, f.Name) }, triage.Named
	case w.operator != "control-plane-machine-set":
		return nil
	case wording.FailedReplacement.In(text):
		meant = func(f machines.Fault) bool { return f.ControlPlane() && f.Status.ErrorMessage != "" }
	case wording.ShortOfMasters.In(text):
		// A Machine that is being deleted counts as available for as long as its node is Ready.
		meant = func(f machines.Fault) bool { return f.ControlPlane() && f.Stage != machines.Deleting }
	default:
		return nil
	}
	for _, fault := range machines.Faults.Of(w.Cluster) {
		if meant(fault) {
			k := from.to(fault.Ref(), link)
			k.Chain = slices.Concat(fault.Chain[:len(fault.Chain)-1], k.Chain)
			found = append(found, k.as(FailingMachine)...)
		}
	}
	return found
}
