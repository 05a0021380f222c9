package harm

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/playbooks/internal/addon"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/machines"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	// whole stands in a baseline for an object of which nothing worked.
	whole = -1
	// mostUnwell keeps a baseline within 70 kB.
	mostUnwell = 5000
)

// keyOf is short, since a cluster may have thousands of workloads that are unwell.
func keyOf(object triage.Ref) string {
	sum := sha256.Sum256([]byte(object.String()))
	return base64.RawURLEncoding.EncodeToString(sum[:6])
}

// takeBaseline makes no blind spot of what it cannot read: the comparison says that.
func takeBaseline(c *triage.Cluster) *triage.Baseline {
	b, pinned := &triage.Baseline{At: c.Now(), Version: c.Completed(), Unwell: map[string]int{}}, c.Memory().Pinned
	unread := func(kind string) {
		if !slices.Contains(b.Unread, kind) {
			b.Unread = append(b.Unread, kind)
		}
	}
	add := func(object triage.Ref, lacks int) {
		switch {
		case pinned || lacks != 0 && len(b.Unwell) < mostUnwell:
			b.Unwell[keyOf(object)] = lacks
		case lacks != 0:
			unread(object.Kind)
		}
	}
	alerts, read := c.ProbeAlerts()
	if !read {
		unread(triage.AlertKind)
	}
	for _, alert := range alerts {
		add(AlertRef(alert), whole)
	}
	for _, fault := range layerFaults(c) {
		add(fault.object, whole)
	}
	for _, kind := range unreadLayers(c) {
		unread(kind)
	}
	for _, kind := range workloadKinds {
		all, state := kind.Probe(c, triage.Filter{})
		if state == triage.Unread {
			unread(kind.Kind)
		}
		for _, w := range all {
			add(w.ref(kind), w.unwell())
		}
	}
	return b
}

// joined has what was unwell at either time. A pod in a crash loop may be ready for the moment of one look.
func joined(earlier, later *triage.Baseline) *triage.Baseline {
	if earlier == nil {
		return later
	}
	for key, lacked := range earlier.Unwell {
		if now := later.Unwell[key]; now != whole && (lacked == whole || lacked > now) && len(later.Unwell) < mostUnwell {
			later.Unwell[key] = lacked
		}
	}
	later.Unread = lists.Filter(later.Unread, func(kind string) bool { return slices.Contains(earlier.Unread, kind) })
	return later
}

const addOnKind = "add-on"

// A layerFault is an add-on or a Machine that is unwell. Each has a playbook of its own, so they are only counted here.
type layerFault struct {
	object triage.Ref
	since  time.Time
}

func isLayer(b triage.Breakage) bool {
	return !isWorkload(b.Object) && b.Object.Kind != triage.AlertKind
}

func layerOf(object triage.Ref) string {
	if object.Kind == machines.Machines.Kind {
		return object.Kind
	}
	return addOnKind
}

func unreadLayers(c *triage.Cluster) (layers []string) {
	if !addon.FaultsRead(c) {
		layers = append(layers, addOnKind)
	}
	if machines.InUse(c) {
		if _, state := machines.Machines.Probe(c, triage.Filter{Namespace: machines.Namespace}); state == triage.Unread {
			layers = append(layers, machines.Machines.Kind)
		}
	}
	return layers
}

func layerFaults(c *triage.Cluster) (faults []layerFault) {
	for _, f := range addon.Faults.Of(c) {
		if f.Severity != triage.Note {
			faults = append(faults, layerFault{f.Subject, f.Since})
		}
	}
	if machines.InUse(c) {
		for _, f := range machines.Faults.Of(c) {
			faults = append(faults, layerFault{f.Ref(), f.Since})
		}
	}
	return faults
}

// withLayers returns what is broken, with the add-ons and Machines as they are now. One that cannot be read is not mended.
func withLayers(c *triage.Cluster, m triage.Memory) []triage.Breakage {
	p := &pass{Cluster: c, Result: &Result{next: m}, last: m, comparing: true}
	unread := unreadLayers(c)
	p.next.Broken = lists.Filter(m.Broken, func(b triage.Breakage) bool { return !isLayer(b) || slices.Contains(unread, layerOf(b.Object)) })
	for _, f := range layerFaults(c) {
		kept := slices.ContainsFunc(p.next.Broken, func(b triage.Breakage) bool { return b.Object == f.object })
		if !kept && p.isNew(f.object, layerOf(f.object), f.since) {
			p.keep(triage.Breakage{Object: f.object})
		}
	}
	return p.next.Broken
}

// isNew reports a fault that the baseline would have had, and that did not begin before the update.
func (p *pass) isNew(object triage.Ref, kind string, since time.Time) bool {
	return p.comparing && p.last.Before.Unwell[keyOf(object)] == 0 && !slices.Contains(p.last.Before.Unread, kind) &&
		(since.IsZero() || !since.Before(p.began()))
}
