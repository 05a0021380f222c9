package triage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrDenied is in a Source's error when the server does not accept the credential, or forbids it the read. Waiting mends neither.
var ErrDenied = errors.New("denied")

// CouldNotCheck lists a blind spot that is no failed read, such as a condition that could not be evaluated.
func (c *Cluster) CouldNotCheck(what string, why error) {
	c.reader.miss(BlindSpot{What: what, Why: why.Error()})
}

type failedRead struct {
	query Query
	why   error
}

func (c *core) blindSpots(source Source) []BlindSpot {
	c.reader.mu.Lock() // a playbook that was left behind may still report a read
	spots := slices.Concat(c.reader.missed, summarise(c.reader.failed))
	c.reader.mu.Unlock()
	if more, ok := source.(interface{ BlindSpots() []BlindSpot }); ok {
		spots = append(spots, more.BlindSpots()...)
	}
	// A report shows only the first few, so those that bear on a finding come before the precautions.
	prompted := func(spot BlindSpot) bool {
		_, asked := c.reader.prompted.Load(spot.Kind)
		return asked || spot.Kind == "" || spot.Kind == LogKind
	}
	slices.SortFunc(spots, func(a, b BlindSpot) int {
		return cmp.Or(trueFirst(a.Core, b.Core), trueFirst(prompted(a), prompted(b)), cmp.Compare(a.What, b.What), cmp.Compare(a.Why, b.Why),
			// Of a container's two logs only the first is kept, and the --previous one says why it crashed.
			cmp.Compare(b.Command, a.Command))
	})
	return slices.CompactFunc(spots, func(a, b BlindSpot) bool { return a.What == b.What && a.Why == b.Why })
}

// mostOfAKind is how many failed reads of one kind, for one reason, are listed one by one.
const mostOfAKind = 3

func summarise(failed []failedRead) (spots []BlindSpot) {
	type kind struct {
		resource Resource
		why      string
	}
	alike := map[kind][]failedRead{}
	for _, read := range failed {
		if isCore(read.query) {
			spot := read.query.blindSpot(read.why)
			spot.Core = true
			spots = append(spots, spot)
			continue
		}
		k := kind{read.query.Resource, read.why.Error()}
		alike[k] = append(alike[k], read)
	}
	for k, reads := range alike {
		var places []string
		for _, read := range reads {
			firstField, _, _ := strings.Cut(read.query.Fields, ",")
			places = append(places, cmp.Or(read.query.Namespace, read.query.Name, firstField, read.query.Labels, "all"))
			if len(reads) <= mostOfAKind {
				spots = append(spots, read.query.blindSpot(read.why))
			}
		}
		if len(reads) > mostOfAKind {
			places = slices.Compact(slices.Sorted(slices.Values(places)))
			if more := len(places) - mostOfAKind; more > 0 {
				places = append(places[:mostOfAKind], fmt.Sprint(more, " more"))
			}
			spot := Query{Resource: k.resource}.blindSpot(reads[0].why)
			spot.What += " (" + strings.Join(places, ", ") + ")"
			spots = append(spots, spot)
		}
	}
	return spots
}

func isCore(q Query) bool {
	return q.Resource == ClusterVersions.Resource ||
		q.Name == "" && (q.Resource == Operators.Resource || q.Resource == Pools.Resource || q.Resource == Nodes.Resource && q.Summary)
}

func (q Query) blindSpot(why error) BlindSpot {
	what := q.Resource.Plural
	words := []string{"oc", "get", strings.TrimSuffix(q.Resource.Plural+"."+q.Resource.Group, ".")}
	if q.Name != "" {
		what += "/" + q.Name
		words = append(words, q.Name)
	}
	switch {
	case q.Namespace != "":
		what += " in " + q.Namespace
		words = append(words, "-n", q.Namespace)
	case q.Resource.Namespaced:
		words = append(words, "-A")
	}
	if q.Labels != "" {
		what += " with " + q.Labels
		words = append(words, "-l", q.Labels)
	}
	if q.Fields != "" {
		what += " with " + q.Fields
		words = append(words, "--field-selector", q.Fields)
	}
	command := Command(append(words, "-o", "yaml", "--show-managed-fields")...)
	return BlindSpot{What: what, Why: why.Error(), Kind: q.Resource.Kind, Command: command, Denied: errors.Is(why, ErrDenied)}
}
