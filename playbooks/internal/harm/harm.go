// Package harm finds what an update has broken without being held up by it: it keeps what was unwell before, and compares.
package harm

import (
	"cmp"
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/addon"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/machines"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/triage"
)

// Reads lists all that Found and Remember may read.
var Reads = slices.Concat([]triage.Readable{kinds.Deployment, kinds.DaemonSet, kinds.StatefulSet, kinds.DeploymentConfig}, podhealth.Reads, addon.Reads, machines.Reads)

// A Result is what has newly broken, and stayed so.
type Result struct {
	// Workloads are in the order in which they matter.
	Workloads []Workload
	Alerts    []triage.Alert
	// Watching is false once the time after the update is over.
	Watching bool

	// next is the memory that follows, as far as workloads and alerts go.
	next triage.Memory
}

// Spreading returns a workload that was last seen to fail on updated nodes alone, even if it cannot be read now.
func (r Result) Spreading() (triage.Ref, bool) {
	for _, broken := range r.next.Broken {
		if broken.Spreading {
			return broken.Object, true
		}
	}
	return triage.Ref{}, false
}

// Found reads nothing on a cluster at rest, unless something that an update broke is not yet mended.
var Found = &triage.Analysis[Result]{Reads: Reads, AnyDepth: true, Run: func(c *triage.Cluster) Result {
	m, watching := watch(c)
	r := Result{Watching: watching || m.Pinned, next: m}
	if r.Watching || len(m.Broken) > 0 || partWay(c) {
		p := &pass{Cluster: c, Result: &r, last: m, comparing: watching && !justBegun(c), due: c.Deep() || !c.Now().Before(m.NextScan)}
		p.comparing = p.comparing && m.Before != nil
		r.next.Broken = lists.Filter(m.Broken, isLayer)
		p.findWorkloads()
		p.findAlerts()
	}
	return r
}}

// A pass is one comparison.
type pass struct {
	*triage.Cluster
	*Result
	last triage.Memory
	// comparing is set while there is a baseline to compare with, and due if all workloads may be listed.
	comparing, due bool
}

// mostBroken bounds a memory.
const mostBroken = 100

// keep has the next diagnosis look at an object again.
func (p *pass) keep(broken triage.Breakage) {
	earlier, _ := p.reported(broken.Object)
	broken.Release = cmp.Or(earlier.Release, p.Release())
	if len(p.next.Broken) < mostBroken || p.last.Pinned {
		p.next.Broken = append(p.next.Broken, broken)
	}
}

func (p *pass) reported(object triage.Ref) (triage.Breakage, bool) {
	if i := slices.IndexFunc(p.last.Broken, func(b triage.Breakage) bool { return b.Object == object }); i >= 0 {
		return p.last.Broken[i], true
	}
	return triage.Breakage{}, false
}

// Remember takes a baseline between updates, and keeps what a comparison found.
func Remember(c *triage.Cluster, next *triage.Memory) {
	m := Found.Of(c).next
	switch {
	case m.Pinned && m.Before == nil:
		m.Before, m.Broken = takeBaseline(c), nil
	case m.Pinned:
		m.Broken = withLayers(c, m)
	case justBegun(c):
		m.Before = joined(m.Before, takeBaseline(c))
	case c.Deep() && m.Until.IsZero() && !c.Installing():
		m.Before, m.Broken = takeBaseline(c), slices.DeleteFunc(slices.Clone(m.Broken), isLayer)
	case c.Deep() && m.Before != nil:
		m.Broken = withLayers(c, m)
	}
	next.Before, next.Until, next.Moving = m.Before, m.Until, m.Moving
	next.NextScan, next.ShortSince, next.Broken = m.NextScan, m.ShortSince, m.Broken
}
