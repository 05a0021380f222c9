package triage

import "slices"

// A Link is one object on the way from a cause to its symptom.
type Link struct {
	Object Ref `json:"object"`
	// Link says what ties the object to the next one.
	Link LinkKind `json:"link"`
}

// A LinkKind is the evidence that ties one object's fault to another's.
type LinkKind string

// The kinds of link.
const (
	Named   LinkKind = "named"   // the next object's error or spec names this one
	Owned   LinkKind = "owned"   // the next object owns this one, or lists it as related
	Nearby  LinkKind = "nearby"  // this one fails in a namespace of the next, which states no cause of its own
	Holds   LinkKind = "holds"   // the next object waits for this one
	LastOne LinkKind = "symptom" // the end of the chain
)

// waitsOn is the order in which the platform's objects wait for each other.
var waitsOn = []string{Nodes.Kind, Pools.Kind, Operators.Kind, ClusterVersions.Kind}

// completeChain leads a finding's chain on through what it explains, to the ClusterVersion if that waits for it.
func completeChain(f *Finding, holdsVersion []string) {
	chain := slices.Clone(f.Chain)
	if len(chain) == 0 {
		chain = []Link{{Object: f.Subject}}
	}
	extend := func(wanted func(Ref) bool) bool {
		i := slices.IndexFunc(f.Explains, func(r Ref) bool {
			return wanted(r) && !slices.ContainsFunc(chain, func(l Link) bool { return l.Object == r })
		})
		if i >= 0 {
			chain[len(chain)-1].Link = Holds
			chain = append(chain, Link{Object: f.Explains[i]})
		}
		return i >= 0
	}
	awaited := func(r Ref) bool { return r.Kind == Operators.Kind && slices.Contains(holdsVersion, r.Name) }
	// One operator leads on to another only through a consequence. Two that one cause stops are not linked.
	follows := func(r Ref) bool {
		return slices.ContainsFunc(f.Consequences, func(effect Finding) bool { return effect.covers(r) })
	}
	for level, kind := range waitsOn {
		last := chain[len(chain)-1].Object
		atOperator := last.Kind == Operators.Kind
		switch {
		case kind == Operators.Kind && !awaited(last) && last != VersionRef && extend(func(r Ref) bool { return awaited(r) && (!atOperator || follows(r)) }):
		case atOperator && !awaited(last):
		case slices.Index(waitsOn, last.Kind) < level:
			extend(func(r Ref) bool { return r.Kind == kind })
		}
	}
	chain[len(chain)-1].Link = LastOne
	f.Chain = chain
}
