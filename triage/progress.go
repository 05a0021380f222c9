package triage

import (
	"slices"
	"sync"
)

func (c *Cluster) progress() Progress {
	p := Progress{OperatorsTotal: len(c.operators), OperatorsBehind: c.operatorsBehind(), Pools: []PoolProgress{}}
	for _, operator := range c.operators {
		if c.done(operator) {
			p.OperatorsDone++
		}
	}
	for _, pool := range c.pools {
		p.Pools = append(p.Pools, c.PoolProgress(pool))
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
