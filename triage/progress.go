package triage

import (
	"slices"
	"sync"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
)

func (c *Cluster) progress() Progress {
	p := Progress{OperatorsTotal: len(c.operators) - len(c.ownVersioned), Pools: []PoolProgress{}}
	p.OperatorsBehind = c.inUpdateOrder(func(operator *configv1.ClusterOperator) bool { return !c.done(operator) })
	p.OperatorsDone = p.OperatorsTotal - len(p.OperatorsBehind)
	for _, pool := range c.pools {
		counts := c.PoolProgress(pool)
		if c.awaitsRelease(pool) {
			counts.Updated = 0
		}
		p.Pools = append(p.Pools, counts)
	}
	updating := slices.DeleteFunc(slices.Clone(c.nodes), func(n *Node) bool { return !n.Updating() })
	p.Nodes = make([]NodeProgress, len(updating))
	var wg sync.WaitGroup
	for i, node := range updating {
		wg.Go(func() {
			p.Nodes[i] = c.Step(node)
			p.Nodes[i].Since = p.Nodes[i].Since.UTC()
		})
		wg.Go(func() { Nodes.Get(c, "", node.Name) })
	}
	wg.Wait()
	return p
}

// awaitsRelease reports a pool that has not been given the new release's config. It counts itself updated, though all its work lies ahead.
func (c *Cluster) awaitsRelease(pool *mcfgv1.MachineConfigPool) bool {
	if c.upgrade != nil && c.upgrade.Phase == PhaseRequested {
		return true
	}
	behind := c.inUpdateOrder(c.behind)
	if !slices.Contains(behind, "machine-config") || c.installing() || c.Pending(pool) > 0 {
		return false
	}
	updated := PoolCondition(pool, mcfgv1.MachineConfigPoolUpdated).LastTransitionTime.Time
	return behind[0] != "machine-config" || !updated.IsZero() && updated.Before(c.upgrade.StartedAt)
}
