package harm

import (
	"slices"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// staleAfter is the age from which a baseline says too little of the cluster as an update begins, or after a gap in the watch.
const staleAfter = 48 * time.Hour

// watch moves the end of the comparison on while an update moves, and reports whether that end lies ahead.
// A pool may stay paused for weeks, and what breaks meanwhile is not the update's doing.
func watch(c *triage.Cluster) (m triage.Memory, watching bool) {
	if c.Memory() == nil {
		return m, false
	}
	if m = *c.Memory(); m.Pinned {
		return m, m.Before != nil
	}
	// An update may have ended, or come and gone, while the bot could not look.
	ended := m.Moving || m.Until.IsZero() && m.Before != nil && m.Before.Version != c.Completed()
	if m.Moving = moving(c); m.Moving || ended {
		if m.Before != nil && c.Overdue(triage.Latest(m.Before.At, m.Until), staleAfter) {
			m.Before = nil
		}
		m.Until = c.Now().Add(c.Patience().AfterUpdate)
	} else if !m.Until.IsZero() && (m.Before == nil || c.Now().After(m.Until)) {
		if m.Until, m.ShortSince = (time.Time{}), nil; m.Before != nil {
			m.Before = new(*m.Before)
			m.Before.Version = c.Completed()
		}
	}
	return m, !m.Until.IsZero()
}

func moving(c *triage.Cluster) bool {
	upgrade := c.Upgrade()
	return upgrade != nil && (upgrade.Phase == triage.PhaseControlPlane || upgrade.Phase == triage.PhaseWorkers && rolling(c))
}

// rolling reports that nodes are being drained and rebooted, or are about to be.
func rolling(c *triage.Cluster) bool {
	return slices.ContainsFunc(c.Nodes(), (*triage.Node).Updating) ||
		slices.ContainsFunc(c.Pools(), func(pool *mcfgv1.MachineConfigPool) bool { return !pool.Spec.Paused && c.Pending(pool) > 0 })
}

// justBegun reports the first sight of an update that has touched no node yet, so that what is unwell was so before.
func justBegun(c *triage.Cluster) bool {
	m, upgrade := c.Memory(), c.Upgrade()
	return m != nil && !m.Pinned && m.Until.IsZero() && upgrade != nil && upgrade.Phase == triage.PhaseControlPlane &&
		!c.Overdue(upgrade.StartedAt, c.Patience().Retry) && !rolling(c)
}

// began is when the update or the rollout did. Trouble from before then is no news.
func (p *pass) began() (began time.Time) {
	if !p.comparing && p.Upgrade() == nil {
		for _, pool := range p.Pools() {
			if p.Pending(pool) > 0 {
				began = finding.Earliest(began, triage.PoolCondition(pool, "Updated").LastTransitionTime.Time)
			}
		}
		return began
	}
	for i, entry := range p.Version().Status.History {
		if i == 0 || p.comparing && entry.StartedTime.After(p.last.Before.At) {
			began = entry.StartedTime.Time
		}
	}
	return began
}

// settled is when nodes last moved, or now if they still do.
func settled(c *triage.Cluster) (at time.Time) {
	if rolling(c) {
		return c.Now()
	}
	for _, pool := range c.Pools() {
		at = triage.Latest(at, c.LastMoved(pool))
	}
	return at
}

// updated reports a node that this update, or this rollout, has finished with.
func updated(c *triage.Cluster, n *triage.Node) bool {
	pool := c.Pool(n.Pool)
	if pool == nil || n.Updating() || n.CurrentConfig() != pool.Spec.Configuration.Name {
		return false
	}
	// A pool that has not been given its new config counts as updated too.
	return c.Pending(pool) > 0 || c.Upgrade() != nil && c.LastMoved(pool).After(c.Upgrade().StartedAt)
}

// behind reports a node that still runs the config from before.
func behind(c *triage.Cluster, n *triage.Node) bool {
	pool := c.Pool(n.Pool)
	return pool != nil && n.CurrentConfig() != pool.Spec.Configuration.Name
}

// partWay reports a rollout whose updated nodes can be set beside the others, which takes no baseline.
// One node alone may always have been the odd one.
func partWay(c *triage.Cluster) bool {
	return slices.ContainsFunc(c.Pools(), func(pool *mcfgv1.MachineConfigPool) bool {
		return (!pool.Spec.Paused || fixes.OwnPause(pool)) && c.Pending(pool) > 0
	}) && len(lists.Filter(c.Nodes(), func(n *triage.Node) bool { return updated(c, n) })) >= 2
}
