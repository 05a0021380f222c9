package triage

import "slices"

// A Playbook recognises one kind of fault. It is a value: the catalogue, the roles in deploy/ and the permission
// checks are derived from its fields.
type Playbook struct {
	// ID is in lower case with dashes, and starts the key of each finding.
	ID string
	// Title says in a few words what the playbook finds.
	Title string
	// Doc says when it fires, when it stays quiet and what to do, in a paragraph each.
	Doc string
	// Reads lists what Run may read beyond the core. Any other read stops the playbook.
	Reads []Readable
	// Fixes lists the fixes that it may offer.
	Fixes []*FixKind
	When  When
	// Run returns its findings. Its only I/O is the cluster view, whose objects are shared and must not be changed.
	// Playbooks run side by side. Run should read nothing beyond the core until a symptom or [Cluster.Deep] gives
	// it a reason, which keeps the poll of a quiet cluster to four requests. Past the deadline, a read ends
	// the goroutine that makes it.
	Run func(*Cluster) []Finding
	// Ahead lists the reads that Run makes in a deep pass whatever the core says. They start beside the core's,
	// which saves a round trip.
	Ahead []EarlyRead
	// Plan, if set, returns the steps to a far release that was asked about or is under way, or nil. It runs in a deep pass.
	Plan func(*Cluster) *Plan
	// Remember, if set, replaces its own fields of the next diagnosis's memory. It runs last, and only if there is a memory.
	Remember func(c *Cluster, next *Memory)
}

// When says in which passes a playbook runs.
type When int

// The times to run.
const (
	Always     When = iota // in every pass
	DeepOnly               // only in a deep pass
	LastResort             // after the others, on what they left in [Cluster.Unexplained]
)

// Resources returns everything that the playbook and its fixes may read, the core included.
func (p *Playbook) Resources() []Resource {
	reads := slices.Concat(coreReads, p.Reads)
	for _, fix := range p.Fixes {
		reads = append(reads, fix.Reads...)
	}
	var resources []Resource
	for _, read := range reads {
		if r := read.resource(); !slices.Contains(resources, r) {
			resources = append(resources, r)
		}
	}
	return resources
}
