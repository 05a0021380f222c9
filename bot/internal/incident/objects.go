package incident

import (
	"slices"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// objectsOf returns the objects that have a cause's fault.
func objectsOf(c store.Cause) (objects []triage.Ref) {
	for _, f := range c.Findings() {
		objects = append(objects, f.Objects()...)
	}
	return objects
}

// explainedBy returns the objects on the way from a cause to its symptoms.
func explainedBy(c store.Cause) (objects []triage.Ref) {
	for _, f := range c.Findings() {
		objects = append(objects, f.Explains...)
		for _, link := range f.Chain {
			objects = append(objects, link.Object)
		}
	}
	return objects
}

// among returns a test of membership. An earlier edition stored its objects without their groups.
func among(objects []triage.Ref) func(triage.Ref) bool {
	set := make(map[triage.Ref]bool, len(objects))
	for _, object := range objects {
		set[object] = true
	}
	return func(r triage.Ref) bool {
		return set[r] || set[triage.Ref{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}]
	}
}

func overlap(c, earlier store.Cause) bool {
	return slices.ContainsFunc(objectsOf(c), among(objectsOf(earlier)))
}

func explains(c, earlier store.Cause) bool {
	return slices.ContainsFunc(explainedBy(c), among(objectsOf(earlier)))
}

func sharesAnOperator(a, b triage.Finding) bool {
	return slices.ContainsFunc(slices.Concat(a.Objects(), a.Explains), func(r triage.Ref) bool {
		return r.Kind == triage.Operators.Kind && slices.Contains(b.Explains, r)
	})
}

// gained returns the objects of a blocker that nobody was told of: not in the incident's thread, nor in another with the same cause.
func gained(c store.Cause, inc store.Incident, others []store.Incident) []triage.Ref {
	if c.Severity != triage.Blocker {
		return nil
	}
	now, before := objectsOf(c), objectsOf(inc.Cause)
	told := slices.Clone(inc.PastObjects)
	if inc.Severity == triage.Blocker {
		told = append(told, before...)
	}
	for _, other := range others {
		if other.ID != inc.ID && isOpenBlocker(other) && continues(c, other) {
			told = append(told, objectsOf(other.Cause)...)
		}
	}
	objects := slices.DeleteFunc(slices.Clone(now), among(told))
	if c.Edition == inc.Edition {
		return slices.DeleteFunc(objects, func(r triage.Ref) bool { return c.Key == inc.Key && replacesAnother(r, now, before) })
	}
	// A new edition names other objects for the same fault. Only one more of the same kind is news.
	if !overlap(c, inc.Cause) && (c.Key != inc.Key || explains(c, inc.Cause)) {
		return nil
	}
	return slices.DeleteFunc(objects, func(r triage.Ref) bool {
		return slices.Contains(explainedBy(inc.Cause), r) || !slices.ContainsFunc(before, func(old triage.Ref) bool { return old.Kind == r.Kind })
	})
}

// replacesAnother reports whether an object is only a controller's next try, under a new name.
func replacesAnother(object triage.Ref, now, before []triage.Ref) bool {
	siblings := func(objects []triage.Ref) (n int) {
		for _, r := range objects {
			if r.Kind == object.Kind && r.Namespace == object.Namespace {
				n++
			}
		}
		return n
	}
	return slices.Contains([]string{triage.Pods.Kind, "Job", triage.SigningRequests.Kind}, object.Kind) && siblings(now) <= siblings(before)
}

// mostPastObjects bounds the record of a blocker whose objects keep changing.
const mostPastObjects = 1000

// pastObjects adds to an incident's the objects that its blocker is about to lose.
func pastObjects(inc store.Incident, successor store.Cause) []triage.Ref {
	if inc.Severity != triage.Blocker {
		return inc.PastObjects
	}
	kept := inc.PastObjects
	if successor.Severity == triage.Blocker {
		kept = slices.Concat(kept, objectsOf(successor))
	}
	past := slices.Concat(inc.PastObjects, slices.DeleteFunc(objectsOf(inc.Cause), among(kept)))
	return past[max(0, len(past)-mostPastObjects):]
}
