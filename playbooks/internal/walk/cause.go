// Package walk follows each part of an operator's condition to its cause: through the names in its message, the
// objects that the operator owns, and their pods, to the deepest object that fails.
//
// Every part's causes are of one [Sort], and one playbook reports each sort.
package walk

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/knowledge"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/machines"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

// A Sort is what a walk ended at.
type Sort int

// The sorts.
const (
	BrokenPod      Sort = iota + 1 // a pod that does not run, or cannot be created
	FailingObject                  // another object whose own status or error says why
	Setting                        // something that an administrator set, or must create
	Webhook                        // an admission webhook
	Denied                         // another object that makes the API server refuse a request
	Invalid                        // an object that the API server finds invalid
	Expired                        // a certificate that is out of date
	Outside                        // a service outside the cluster
	Dependency                     // another operator
	FailingMachine                 // a Machine that an operator is short of
)

// A Cause is where the walk from one part ended.
type Cause struct {
	Sort Sort
	Part symptom.Part
	// Chain starts with the object to act on, and ends with the part's subject.
	Chain []triage.Link
	// Error is the deepest error, and Evidence starts with where it was read.
	Error    errtext.Error
	Evidence []triage.Evidence
	// Since is when the deepest object began to fail, if that is known.
	Since time.Time

	// Row is what is known of the message, and Field the path of a Setting.
	Row   *knowledge.Row
	Field string
	// Pods are the broken pods on the way, which fail alike. Explanation is about the first.
	Pods        []podhealth.Fault
	Explanation podhealth.Explanation
}

// Object returns the object to act on.
func (k Cause) Object() triage.Ref { return k.Chain[0].Object }

// Reads lists all that the walk may read.
var Reads = slices.Concat(kinds.Reads(), podhealth.Reads, machines.Reads)

var causes = &triage.Analysis[[]Cause]{Reads: Reads, Run: func(c *triage.Cluster) []Cause {
	if !slices.ContainsFunc(c.OperatorSymptoms(), func(s triage.Symptom) bool { return symptom.Struggling(c, s) }) {
		return nil
	}
	parts := lists.Filter(symptom.Parts.Of(c), func(p symptom.Part) bool { return symptom.Struggling(c, p.Symptom) })
	found := slices.Concat(lists.MapParallel(parts, func(p symptom.Part) []Cause { return newWalker(c, p).walk() })...)
	// What an operator names comes before what is only near it.
	slices.SortStableFunc(found, func(a, b Cause) int { return a.distance() - b.distance() })
	return found
}}

func (k Cause) distance() int {
	return len(lists.Filter(k.Chain, func(l triage.Link) bool { return l.Link == triage.Nearby }))
}

// Causes returns the causes of one sort.
func Causes(c *triage.Cluster, sort Sort) []Cause {
	return lists.Filter(causes.Of(c), func(k Cause) bool { return k.Sort == sort })
}

// CausesOf returns the causes of one part.
func CausesOf(c *triage.Cluster, part triage.Symptom) []Cause {
	return lists.Filter(causes.Of(c), func(k Cause) bool { return k.Part.Symptom == part })
}

// Unexplained returns the causes of one sort whose parts no finding accounts for yet.
func Unexplained(c *triage.Cluster, sort Sort) []Cause {
	return lists.Filter(Causes(c, sort), func(k Cause) bool {
		return slices.ContainsFunc(c.Unexplained(), func(s triage.Symptom) bool {
			// An operator that is only behind gives its reason in a Progressing part, which is never overdue itself.
			return s == k.Part.Symptom || s.Subject == k.Part.Subject && s.Trouble == triage.IsBehind && k.Part.Trouble == triage.IsRollingOut
		})
	})
}

// Report makes one finding of each group of causes that share a key. The playbook's function words it.
func Report(c *triage.Cluster, found []Cause, key func(Cause) string, word func(*triage.Finding, []Cause)) []triage.Finding {
	return lists.Map(lists.GroupBy(found, key), func(group []Cause) triage.Finding {
		f := finding.About(triage.Warning, lists.Distinct(lists.Map(group, Cause.Object))...)
		f.Key, f.Chain = key(group[0]), group[0].Chain
		for i, k := range group {
			f.Since = finding.Earliest(f.Since, cmp.Or(k.Since, k.Part.Since))
			if k.Part.Trouble != triage.IsRollingOut || slices.Contains(c.WaitedOn(), k.Part.Subject.Name) {
				f.Severity = triage.Blocker
			}
			for _, link := range k.Chain[:len(k.Chain)-1] {
				if link.Object.Kind != triage.Operators.Kind {
					f.Explains = append(f.Explains, link.Object)
				}
			}
			f.Explains = append(f.Explains, lists.Map(k.Pods, func(fault podhealth.Fault) triage.Ref { return refs.Pod(fault.Pod) })...)
			if i < finding.MostEvidence {
				f.Evidence = append(f.Evidence, k.Evidence...)
			}
		}
		symptom.Explain(&f, c, lists.Map(group, func(k Cause) triage.Symptom { return k.Part.Symptom })...)
		word(&f, group)
		return f
	})
}

// Operators names whom some causes stop: "the dns operator".
func Operators(group []Cause) string {
	names := lists.Distinct(lists.Map(group, func(k Cause) string {
		if k.Part.Subject == triage.VersionRef {
			return "cluster-version"
		}
		return k.Part.Subject.Name
	}))
	return "the " + sentence.List(names) + sentence.Plural(len(names), " operator", " operators")
}

// Quote adds the line that the error was read from, where that says more than the summary.
func (k Cause) Quote(f *triage.Finding) {
	if context := k.Error.Context; context != "" && !strings.Contains(f.Summary, strings.TrimRight(context, ".")) {
		f.Details = append(f.Details, "The error is: "+context)
	}
}

// Attribute adds who last wrote the finding's subject, if that can be read.
func Attribute(f *triage.Finding, c *triage.Cluster, field string) {
	if o, _ := get(c, f.Subject); o != nil {
		change.Attribute(f, o, strings.FieldsFunc(field, func(r rune) bool { return r == '.' })...)
	}
}
