package triage

import (
	"slices"
	"time"
)

// A Memory is what earlier diagnoses of a cluster leave for the next. It is plain data that survives JSON, and is
// never changed in place. Start with an empty one in [Options.Memory], and then pass on each [Diagnosis.Memory].
type Memory struct {
	ClusterID string `json:"clusterID,omitempty"`
	// Pinned takes the baseline from the first diagnosis, whatever the cluster is doing, and has every later one compare with it.
	Pinned bool      `json:"pinned,omitempty"`
	Before *Baseline `json:"before,omitempty"`
	// Until is when the comparison ends. It is zero between updates.
	Until time.Time `json:"until,omitzero"`
	// Moving is set if the update moved at the last look.
	Moving bool `json:"moving,omitempty"`
	// NextScan is when all workloads may be listed again.
	NextScan time.Time `json:"nextScan,omitzero"`
	// ShortSince holds, in Unix seconds, since when workloads have lacked pods. Its keys are those of [Baseline.Unwell].
	ShortSince  map[string]int64 `json:"shortSince,omitempty"`
	Broken      []Breakage       `json:"broken,omitempty"`
	Recurrences []Recurrence     `json:"recurrences,omitempty"`
	// Risks are those of the present release and the next ones. A cluster forgets an update's risks once it has begun it.
	Risks []UpdateRisk `json:"risks,omitempty"`
}

// A Baseline is what was already unwell before an update.
type Baseline struct {
	At      time.Time `json:"at"`
	Version string    `json:"version"`
	// Unwell holds, by a short hash of each object, how many pods it lacked, or -1 if nothing of it worked.
	// A pinned one also holds the workloads that were well, with 0, since a capture may have only some.
	Unwell map[string]int `json:"unwell,omitempty"`
	// Unread lists the kinds that could not be read in full.
	Unread []string `json:"unread,omitempty"`
}

// A Breakage is an object that broke with an update, and is not yet mended.
type Breakage struct {
	Object  Ref    `json:"object"`
	Release string `json:"release"`
	// Lacked is how many pods it lacked before.
	Lacked int `json:"lacked,omitempty"`
	// Spreading is set while it is known to fail on updated nodes alone.
	Spreading bool `json:"spreading,omitempty"`
}

// A Recurrence counts how often a node has rebooted, or an operator has failed.
type Recurrence struct {
	Object Ref         `json:"object"`
	Times  []time.Time `json:"times,omitempty"`
	// Mark names the spell that was seen last, so that it counts once.
	Mark string `json:"mark,omitempty"`
	// Said is the node's config, or the operator's last complaint.
	Said string `json:"said,omitempty"`
}

// A Comparison sets a cluster beside how it was before an update.
type Comparison struct {
	// Before is when the baseline was taken. It is zero if there is nothing to compare with.
	Before time.Time `json:"before,omitzero"`
	// Until is when the comparison ends, if the update does not go on.
	Until time.Time `json:"until,omitzero"`
	// UnwellBefore counts the workloads, alerts, add-ons and Machines that were already unwell.
	UnwellBefore int `json:"unwellBefore"`
	// Broken holds what has newly broken, and stayed so.
	Broken []Ref `json:"broken"`
	// NotCompared lists the kinds that could not be read in full, then or now.
	NotCompared []string `json:"notCompared"`
}

// Memory returns what earlier diagnoses left, or nil. It must not be changed.
func (c *Cluster) Memory() *Memory { return c.memory }

// memoryOf drops a memory that is another cluster's.
func memoryOf(m *Memory, clusterID string) *Memory {
	if m != nil && m.ClusterID != "" && clusterID != "" && m.ClusterID != clusterID {
		return &Memory{}
	}
	return m
}

// remember gives a diagnosis the memory for the next, and what follows from that. A blind look teaches nothing.
func (c *Cluster) remember(d *Diagnosis, playbooks []*Playbook) {
	if d.Memory = c.memory; c.memory == nil || !c.complete && !c.memory.Pinned {
		return
	}
	next := *c.memory
	next.ClusterID, next.Risks = d.ClusterID, c.rememberedRisks()
	learned := sideBySide(c.core, []Memory{next}, func(m Memory) Memory {
		for _, p := range playbooks {
			c.learn(p, &m)
		}
		return m
	})[0]
	if learned == nil {
		return
	}
	d.Memory = learned
	if c.upgrade != nil || !learned.Until.IsZero() || learned.Pinned {
		d.KnownRisks = risksOf(learned.Risks, c.Release())
	}
	if learned.Pinned || !learned.Until.IsZero() {
		d.Comparison = c.compare(learned, d)
	}
}

func (c *Cluster) learn(p *Playbook, next *Memory) {
	if p.Remember != nil {
		defer c.survive(p)
		p.Remember(c.stoppableView(p, c.deep), next)
	}
}

// Release returns the release that the cluster is at, or is going to.
func (c *Cluster) Release() string {
	if c.upgrade != nil {
		return c.upgrade.To
	}
	return c.Completed()
}

func (c *Cluster) compare(m *Memory, d *Diagnosis) *Comparison {
	comparison := &Comparison{Until: m.Until, Broken: []Ref{}, NotCompared: []string{}}
	for _, broken := range m.Broken {
		if broken.Release == c.Release() {
			comparison.Broken = append(comparison.Broken, broken.Object)
		}
	}
	if m.Before == nil {
		return comparison
	}
	comparison.Before, comparison.NotCompared = m.Before.At, append(comparison.NotCompared, m.Before.Unread...)
	for _, lacked := range m.Before.Unwell {
		if lacked != 0 {
			comparison.UnwellBefore++
		}
	}
	broken := setOf(comparison.Broken)
	for i := range d.Findings {
		if f := &d.Findings[i]; !f.Harm && broken[f.Subject] {
			f.Details = append(slices.Clip(f.Details), "It was well before the update.")
		}
	}
	return comparison
}

// comparedKinds are read again during a comparison.
var comparedKinds = []string{Deployments.Kind, DaemonSets.Kind, "StatefulSet", "DeploymentConfig", Pods.Kind, AlertKind}

// noteUnread adds what this diagnosis could not read to what the baseline lacks.
func (c *Comparison) noteUnread(spots []BlindSpot) {
	for _, spot := range spots {
		if c != nil && !c.Before.IsZero() && slices.Contains(comparedKinds, spot.Kind) && !slices.Contains(c.NotCompared, spot.Kind) {
			c.NotCompared = append(c.NotCompared, spot.Kind)
		}
	}
}

// mostRisks bounds a memory. The exposed come first.
const mostRisks = 10

// rememberedRisks keeps the risks of the update that was last begun, and adds those that the cluster lists now.
func (c *Cluster) rememberedRisks() []UpdateRisk {
	begun := c.version.Status.Desired.Version
	risks := risksOf(c.memory.Risks, begun)
	kept := len(risks)
	for _, risk := range c.updateRisks(nil) {
		if kept > 0 {
			risk.Versions = slices.DeleteFunc(risk.Versions, func(v string) bool { return v == begun })
		}
		if risk.Exposure != NotExposed && len(risk.Versions) > 0 && len(risks) < kept+mostRisks {
			risk.Message = Clip(Mask(risk.Message), 300)
			risks = append(risks, risk)
		}
	}
	return risks
}

func risksOf(risks []UpdateRisk, release string) (carried []UpdateRisk) {
	for _, risk := range risks {
		if slices.Contains(risk.Versions, release) {
			risk.Versions = []string{release}
			carried = append(carried, risk)
		}
	}
	return carried
}
