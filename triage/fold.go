package triage

import (
	"cmp"
	"slices"
)

// A folding moves findings beneath their causes.
type folding struct {
	findings []Finding
	// into holds the index of the finding that each was folded into, or its own.
	into []int
	// about and explaining hold the indexes of the findings that have an object, and of those that explain it.
	about, explaining map[Ref][]int
}

// fold returns the findings that no other causes, each with its consequences.
func fold(findings []Finding) (roots []Finding) {
	g := folding{findings: findings, about: map[Ref][]int{}, explaining: map[Ref][]int{}}
	for i := range findings {
		f := &findings[i]
		// A playbook may share these lists between findings, and absorb appends to them.
		f.Explains, f.CausedBy, f.Fixes, f.Consequences = unique(f.Explains), unique(f.CausedBy), slices.Clip(f.Fixes), slices.Clip(f.Consequences)
		g.into = append(g.into, i)
		for _, object := range f.Objects() {
			g.about[object] = append(g.about[object], i)
		}
		for _, object := range f.Explains {
			g.explaining[object] = append(g.explaining[object], i)
		}
	}
	// A consequence can raise its cause's severity, and so make it the cause of a finding that was passed over.
	for folded := true; folded; {
		folded = false
		for i := range findings {
			if cause := g.causeOf(i); cause != i {
				findings[cause].absorb(findings[i])
				g.into[i], folded = cause, true
			}
		}
	}
	for i, f := range findings {
		if g.into[i] == i {
			roots = append(roots, f)
		}
	}
	return roots
}

// causeOf returns the index of the first root that causes the root findings[i], or else i.
func (g *folding) causeOf(i int) int {
	if g.into[i] != i {
		return i
	}
	effect, first := &g.findings[i], i
	consider := func(candidate int, explains bool) {
		for g.into[candidate] != candidate {
			candidate, explains = g.into[candidate], true
		}
		f := &g.findings[candidate]
		if (first == i || candidate < first) && f.Key != effect.Key && (f.Severity == Blocker || explains && (f.Severity != Note || effect.Severity == Note)) {
			first = candidate
		}
	}
	for _, object := range effect.CausedBy {
		for _, candidate := range g.explaining[object] {
			consider(candidate, true)
		}
		for _, candidate := range g.about[object] {
			consider(candidate, false)
		}
	}
	return first
}

// absorb folds a consequence beneath f. A cause matters at least as much as what follows from it.
func (f *Finding) absorb(effect Finding) {
	if effect.Severity.Outranks(f.Severity) {
		f.Severity = effect.Severity
	}
	f.takeOver(effect)
	f.Explains = append(f.Explains, effect.Objects()...)
	f.Explains = append(f.Explains, effect.Explains...)
	nested := effect.Consequences
	effect.Consequences = nil
	f.Consequences = append(append(f.Consequences, effect), nested...)
}

// takeOver adds to f what must outlast another finding that is no longer shown by itself.
func (f *Finding) takeOver(other Finding) {
	if f.Blocks != AllUpdates {
		f.Blocks = cmp.Or(other.Blocks, f.Blocks)
	}
	f.Deep, f.Rollout = f.Deep && other.Deep, f.Rollout || other.Rollout
	f.Harm = f.Harm && (other.Harm || other.Severity != Blocker)
	f.Fixes = append(f.Fixes, other.Fixes...)
}
