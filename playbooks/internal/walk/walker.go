package walk

import (
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/knowledge"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

// MostObjects is how many objects the walk from one part visits. With the seen ones left out, that ends every walk.
const MostObjects = 40

// A walker follows one part.
type walker struct {
	*triage.Cluster
	part     symptom.Part
	operator string
	// inMessage holds the objects that the part's message names, as it names them.
	inMessage []triage.Ref
	// seen holds the objects that were visited, and ended those that led to a cause.
	seen, ended map[triage.Ref]bool
}

func newWalker(c *triage.Cluster, p symptom.Part) *walker {
	return &walker{Cluster: c, part: p, operator: p.Subject.Name, inMessage: errtext.Objects(p.Message), seen: map[triage.Ref]bool{}, ended: map[triage.Ref]bool{}}
}

// enter reports whether an object may still be visited.
func (w *walker) enter(object triage.Ref) bool {
	if w.seen[object] || len(w.seen) >= MostObjects {
		return false
	}
	w.seen[object] = true
	return true
}

// to returns the cause with one more object at the start of its chain.
func (k Cause) to(object triage.Ref, link triage.LinkKind) Cause {
	k.Chain = append([]triage.Link{{Object: object, Link: link}}, k.Chain...)
	return k
}

// saying returns the cause with a deeper error.
func (k Cause) saying(e errtext.Error, evidence ...triage.Evidence) Cause {
	k.Error, k.Evidence = e, slices.Concat(evidence, k.Evidence)
	return k
}

func (k Cause) as(sort Sort) []Cause {
	k.Sort = sort
	return []Cause{k}
}

// firstOf returns the causes of the first way that finds any.
func firstOf(from Cause, ways ...func(Cause) []Cause) []Cause {
	for _, way := range ways {
		if found := way(from); len(found) > 0 {
			return found
		}
	}
	return nil
}

// walk tries the strongest evidence first.
func (w *walker) walk() []Cause {
	p := w.part
	start := Cause{Part: p, Chain: []triage.Link{{Object: p.Subject}}, Error: p.Error, Evidence: []triage.Evidence{p.Evidence()}, Row: p.Row}
	switch {
	case p.Trouble == triage.IsRefusing || p.Trouble == triage.IsNotMoving && p.Subject != triage.VersionRef:
		return nil
	case w.repeatsFault():
		return w.ownPods(start)
	case p.StatesCause():
		return firstOf(start, w.refused, w.deeper, w.dependency, w.setting, w.stated)
	}
	return firstOf(start, w.deeper, w.dependency, w.owned, w.nearbyPods, w.logged, w.stated)
}

// repeatsFault reports a part that only follows from another of the operator's, which has the reason.
func (w *walker) repeatsFault() bool {
	return !w.part.StatesCause() && slices.ContainsFunc(symptom.Parts.Of(w.Cluster), func(other symptom.Part) bool {
		if other.Subject != w.part.Subject || !symptom.Struggling(w.Cluster, other.Symptom) {
			return false
		}
		return !symptom.IsFault(w.part.Symptom) && (other.StatesCause() || symptom.IsFault(other.Symptom)) || other.StatesCause() && w.part.Restates(other.Symptom)
	})
}

// hasOtherFault reports whether another controller of the operator fails in a way of its own.
func (w *walker) hasOtherFault() bool {
	return slices.ContainsFunc(symptom.Parts.Of(w.Cluster), func(other symptom.Part) bool {
		return other.Subject == w.part.Subject && other.Part != w.part.Part && !other.IsEcho()
	})
}

// deeper follows the names in the part's message, and the objects that its row points to.
func (w *walker) deeper(from Cause) []Cause {
	if found := w.failingMachines(from); len(found) > 0 {
		return found
	}
	found := w.visitAll(from, w.named(from, w.inMessage), triage.Named)
	if len(found) == 0 && from.Row != nil {
		found = w.visitAll(from, w.expand(from.Row.Follow), triage.Owned)
	}
	return agreeing(from, found)
}

// agreeing keeps, beneath an error that states its cause, only what fails in the same way. A pod's log may be quoted
// in part, so a pod that is named always counts.
func agreeing(from Cause, found []Cause) []Cause {
	return lists.Filter(found, func(k Cause) bool {
		next := k.Chain[len(k.Chain)-len(from.Chain)-1]
		return !from.Error.StatesCause() || k.Error.Kind == from.Error.Kind || next.Link == triage.Named && next.Object.Kind == triage.Pods.Kind
	})
}

// named returns the objects of a message, each in its namespace, and the Service that its error could not reach.
func (w *walker) named(from Cause, inMessage []triage.Ref) (objects []triage.Ref) {
	for _, object := range inMessage {
		objects = append(objects, w.locate(from, object))
	}
	if service, ok := from.Error.Service(); ok && from.Error.Class() == errtext.Unreachable && !from.Error.OnClusterDNS() {
		objects = append(objects, service)
	}
	return objects
}

// locate gives a bare name its namespace: that of the object which named it, of the same name elsewhere in the
// message or in relatedObjects, or the one of the operator's that has it.
func (w *walker) locate(from Cause, object triage.Ref) triage.Ref {
	kind, _ := kinds.Called(strings.TrimSuffix(object.Kind+"."+object.Group, "."))
	if object.Namespace != "" || !kind.Namespaced {
		return object
	}
	candidates := slices.Clone(w.inMessage)
	if operator := w.Operator(w.operator); operator != nil {
		for _, related := range operator.Status.RelatedObjects {
			if related.Resource == kind.Plural {
				candidates = append(candidates, kind.Ref(related.Namespace, related.Name))
			}
		}
	}
	if i := slices.IndexFunc(candidates, func(r triage.Ref) bool { return r.Kind == object.Kind && r.Name == object.Name && r.Namespace != "" }); i >= 0 {
		return candidates[i]
	}
	if object.Namespace = from.Object().Namespace; object.Namespace != "" {
		return object
	}
	for _, namespace := range symptom.Namespaces(w.Cluster, w.part.Symptom) {
		if w.exists(kind.Ref(namespace, object.Name)) {
			return kind.Ref(namespace, object.Name)
		}
	}
	return object
}

// owned looks at what the operator lists as related, for a part that is not known to be about anything else.
func (w *walker) owned(from Cause) []Cause {
	operator := w.Operator(w.operator)
	if operator == nil || from.Row != nil || w.waitsOnNodes() {
		return nil
	}
	targets := slices.Clone(knowledge.Owned[w.operator])
	for _, related := range operator.Status.RelatedObjects {
		// Pods are looked at by namespace, and settings have no status to fail in.
		if kind, known := kinds.Listed(related.Group, related.Resource); known && slices.Contains(withOwnStatus, kind) && (related.Namespace != "" || !kind.Namespaced) {
			targets = append(targets, knowledge.Target{Kind: kind, Namespace: related.Namespace, Name: related.Name})
		}
	}
	return w.visitAll(from, w.expand(targets), triage.Owned)
}

// waitsOnNodes reports the machine-config operator while its pools have work, which other playbooks look into.
func (w *walker) waitsOnNodes() bool {
	return w.operator == "machine-config" && slices.ContainsFunc(w.Pools(), func(p *mcfgv1.MachineConfigPool) bool {
		return w.Pending(p) > 0 || symptom.PoolSays(p, "Degraded")
	})
}

// dependency finds the failing operator that this one needs.
func (w *walker) dependency(from Cause) []Cause {
	if w.part.Subject == triage.VersionRef || from.Error.StatesCause() {
		return nil
	}
	for _, name := range symptom.Needs(w.Cluster, w.operator, symptom.Text(w.part.Symptom), from.Error) {
		if slices.ContainsFunc(symptom.Of(w.Cluster, name), symptom.IsFault) {
			return from.to(refs.Operator(name), triage.Named).as(Dependency)
		}
	}
	return nil
}

// logged searches the log of an operator that gives no error of its own. The cluster-version operator's conditions
// leave out the server's answer.
func (w *walker) logged(from Cause) []Cause {
	if from.Error.Kind != nil || !w.part.Overdue || w.waitsOnNodes() {
		return nil
	}
	e, evidence := podhealth.RepeatedError(w.Cluster, w.operatorPods(), func(e errtext.Error) bool {
		// In good health too, operators log missing files, and objects that they are about to make.
		missing, _ := e.Missing()
		return e.StatesCause() && !e.Is(errtext.FileMissing, errtext.OutsideMissing, errtext.APIMissing) && (e.Class() != errtext.Missing || missing.Kind == kinds.Secret.Kind)
	})
	if e.Kind == nil {
		return nil
	}
	from = from.saying(e, evidence)
	from.Row = nil
	return firstOf(from, w.refused, w.stated)
}
