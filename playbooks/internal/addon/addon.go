// Package addon says why an operator that OLM installs does not run, or cannot update.
package addon

import (
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/triage"
)

func olmKind[T any](kind, plural string) triage.Kind[T] {
	return triage.Kind[T]{Resource: triage.Resource{Group: "operators.coreos.com", Version: "v1alpha1", Kind: kind, Plural: plural, Namespaced: true}}
}

var (
	subscriptions   = olmKind[subscription]("Subscription", "subscriptions")
	serviceVersions = olmKind[serviceVersion]("ClusterServiceVersion", "clusterserviceversions")
	catalogues      = olmKind[catalogue]("CatalogSource", "catalogsources")
	extensions      = triage.Kind[extension]{Resource: triage.Resource{Group: "olm.operatorframework.io", Version: "v1", Kind: "ClusterExtension", Plural: "clusterextensions"}}

	// originals leaves out the copy of each ClusterServiceVersion that OLM keeps in every namespace.
	originals = triage.Filter{Labels: "!olm.copiedFrom"}

	// Kinds lists where add-ons are found.
	Kinds = []triage.Readable{subscriptions, serviceVersions, extensions}
	// Reads lists all that Faults may read. InstallPlans are not among them: they may hold a bundle's Secrets, and
	// a Subscription repeats what its plan says.
	Reads = slices.Concat(Kinds, []triage.Readable{catalogues}, podhealth.Reads)
	// Ahead lists the reads that Faults makes on any cluster.
	Ahead = []triage.EarlyRead{subscriptions.EarlyProbe(triage.Filter{}), serviceVersions.EarlyProbe(originals), extensions.EarlyProbe(triage.Filter{})}
)

// The ClusterOperators of the two generations of OLM.
const classic, v1 = "operator-lifecycle-manager", "olm"

// A Fault is one cause, as a warning or a note.
type Fault struct {
	triage.Finding
	// Holds names the installed ClusterServiceVersions that it keeps from being replaced.
	Holds []triage.Ref
}

// Faults finds what is wrong with the add-on operators.
var Faults = &triage.Analysis[[]Fault]{Reads: Reads, Run: func(c *triage.Cluster) []Fault {
	if c.Installing() {
		return nil
	}
	subscribed := list(c, classic, subscriptions, triage.Filter{})
	return slices.Concat(
		failedVersions(c, list(c, classic, serviceVersions, originals), subscribed),
		failedExtensions(c, list(c, v1, extensions, triage.Filter{})),
		heldSubscriptions(c, subscribed),
	)
}}

// FaultsRead reports whether [Faults] is complete.
func FaultsRead(c *triage.Cluster) bool {
	_, subscribed := subscriptions.Probe(c, triage.Filter{})
	_, extended := extensions.Probe(c, triage.Filter{})
	return AllRead(c) && (subscribed != triage.Unread || withoutOLM(c)) && (extended != triage.Unread || c.Operator(v1) == nil)
}

// list reads a kind, which is a blind spot only on a cluster that has the operator for it.
func list[T any](c *triage.Cluster, operator string, kind triage.Kind[T], filter triage.Filter) []*T {
	read := kind.Probe
	if c.Operator(operator) != nil {
		read = kind.List
	}
	objects, _ := read(c, filter)
	return objects
}

// followToPod adds why the pod behind a finding does not run.
func followToPod(c *triage.Cluster, f *triage.Finding, fault podhealth.Fault) {
	why := podhealth.Explain(c, fault)
	f.Details = slices.Concat(f.Details, []string{"Its pod " + fault.Pod.Name + " " + why.Why + "."}, why.Details)
	f.Evidence, f.NextSteps, f.CausedBy = slices.Concat(f.Evidence, why.Evidence), slices.Concat(why.Advice, f.NextSteps), append(why.CausedBy, podhealth.WorkloadOf(fault.Pod))
}
