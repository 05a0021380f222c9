package dump

import (
	"errors"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
)

// The reasons for a blind spot.
var (
	errNotCaptured = errors.New("not in the capture")
	errPartly      = errors.New("only partly in the capture")
	errBrokenFile  = errors.New("a file is broken")
)

// alwaysGathered holds what every must-gather lists across the whole cluster, one file an object.
var alwaysGathered = []triage.Resource{triage.Nodes.Resource, triage.SigningRequests.Resource, triage.Leases.Resource}

// gap says what is missing from an answer: nothing, an object that is proved absent, or what was not captured.
func (c *Capture) gap(q triage.Query, found shelf) error {
	loose := c.looseOf(q.Resource)
	switch {
	case q.Name != "" && len(found.objects) > 0:
		return nil
	case loose != nil && loose.nameless != "":
		c.broken(loose.nameless, errors.New("an item of its list has no name"))
		return errBrokenFile
	case found.damaged || loose != nil && loose.damaged:
		return errBrokenFile
	case found.wholeList || c.gatheredWhole(q.Resource):
		if q.Name != "" {
			return triage.ErrAbsent
		}
		return nil
	case q.Name == "" && c.passesForWhole(q, len(found.objects)):
		return nil
	case c.leftOutOfInsights(q.Resource):
		return errNotInInsights
	case len(found.objects) > 0 || q.Name == "" && q.Namespace == "" && c.holds(q.Resource):
		return errPartly
	}
	return errNotCaptured
}

// gatheredWhole reports whether the capture has every object of a kind although no list says so.
func (c *Capture) gatheredWhole(r triage.Resource) bool {
	switch {
	case c.cutShort:
		return false
	case r == triage.MachineConfigs.Resource:
		return c.hasEveryMachineConfig()
	}
	// A cluster may have no signing requests. Without nodes, the gathering failed.
	gathered := len(c.gathered[keyOf(triage.Nodes.Resource)]) > 0
	return c.mustGather && gathered && slices.Contains(alwaysGathered, r)
}

// hasEveryMachineConfig knows a whole list by its holding both base configs and a rendered one, which no selection
// by name or by role does. Insights keeps only the rendered configs that are in use.
func (c *Capture) hasEveryMachineConfig() bool {
	var names []string
	for _, f := range c.gathered[keyOf(triage.MachineConfigs.Resource)] {
		names = append(names, f.name)
	}
	if loose := c.looseOf(triage.MachineConfigs.Resource); loose != nil && !loose.insights {
		for _, object := range loose.objects {
			names = append(names, object.Name)
		}
	}
	return slices.Contains(names, "00-master") && slices.Contains(names, "00-worker") &&
		slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "rendered-") })
}

// passesForWhole takes what somebody listed for the whole list. That is enough to work with, and too little to prove
// that an object was deleted.
func (c *Capture) passesForWhole(q triage.Query, matches int) bool {
	loose := c.looseOf(q.Resource)
	switch {
	case loose != nil && q.Resource == triage.Pods.Resource && matches == 0:
		return false // they may have been listed for another node
	case loose != nil && loose.listed[q.Namespace]:
		return true
	case c.cutShort:
		return false
	case c.mustGather && q.Resource.Group == "machine.openshift.io" && q.Namespace == "openshift-machine-api":
		return matches > 0 // the machine-api operator lists them all as related
	case loose != nil && loose.insights && q.Resource.Kind == "Machine":
		return true
	case loose != nil && loose.insights && q.Resource == triage.Budgets.Resource:
		return len(loose.objects) < insightsBudgets
	}
	return !q.Resource.Namespaced && c.holds(q.Resource)
}
