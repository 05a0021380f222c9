package triage

import (
	"slices"
	"sync"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// assignPools follows the machine-config controller: master beats custom beats worker,
// and a node in two custom pools belongs to none.
func (c *core) assignPools() {
	c.members = map[string][]*Node{}
	selectors := make([]labels.Selector, len(c.pools))
	for i, pool := range c.pools {
		selector, err := metav1.LabelSelectorAsSelector(pool.Spec.NodeSelector)
		if err != nil || selector.Empty() {
			selector = labels.Nothing()
		}
		selectors[i] = selector
	}
	for _, node := range c.nodes {
		if node.Labels[corev1.LabelOSStable] == "windows" {
			continue
		}
		for i, pool := range c.pools {
			switch {
			case !selectors[i].Matches(labels.Set(node.Labels)):
			case pool.Name != "master" && pool.Name != "worker":
				node.CustomPools = append(node.CustomPools, pool.Name)
			case node.Pool != "master":
				node.Pool = pool.Name
			}
		}
		if len(node.CustomPools) > 1 {
			node.Pool = ""
		} else if len(node.CustomPools) == 1 && node.Pool != "master" {
			node.Pool = node.CustomPools[0]
		}
		c.members[node.Pool] = append(c.members[node.Pool], node)
	}
}

// Members returns the nodes that a pool manages.
func (c *Cluster) Members(pool *mcfgv1.MachineConfigPool) []*Node { return c.members[pool.Name] }

// PoolProgress counts a pool's nodes. The pool's own counts are used unless they are about an older target.
func (c *Cluster) PoolProgress(pool *mcfgv1.MachineConfigPool) PoolProgress {
	return oncePerPool(&c.poolProgress, pool, c.countNodes)
}

func oncePerPool[V any](known *sync.Map, pool *mcfgv1.MachineConfigPool, work func(*mcfgv1.MachineConfigPool) V) V {
	result, found := known.Load(pool)
	if !found {
		result, _ = known.LoadOrStore(pool, work(pool))
	}
	return result.(V)
}

func (c *Cluster) countNodes(pool *mcfgv1.MachineConfigPool) PoolProgress {
	progress := PoolProgress{Name: pool.Name, Paused: pool.Spec.Paused, Total: int(pool.Status.MachineCount), Updated: int(pool.Status.UpdatedMachineCount)}
	members := c.Members(pool)
	if len(members) == 0 || pool.Spec.Configuration.Name == "" || progress.Updated < progress.Total {
		return progress
	}
	if progress.Total == 0 || pool.Spec.Configuration.Name != pool.Status.Configuration.Name {
		progress.Total, progress.Updated = len(members), 0
		for _, node := range members {
			if node.CurrentConfig() == pool.Spec.Configuration.Name {
				progress.Updated++
			}
		}
	}
	return progress
}

// Pending returns how many of a pool's nodes are not yet on its target config.
func (c *Cluster) Pending(pool *mcfgv1.MachineConfigPool) int {
	progress := c.PoolProgress(pool)
	return max(0, progress.Total-progress.Updated)
}

// LastMoved returns the last sign of life of a pool's rollout: its start or end, a resume, a change of its counts,
// or a node's return.
func (c *Cluster) LastMoved(pool *mcfgv1.MachineConfigPool) time.Time {
	if pool == nil {
		return time.Time{}
	}
	return oncePerPool(&c.lastMoved, pool, c.findLastMove)
}

func (c *Cluster) findLastMove(pool *mcfgv1.MachineConfigPool) time.Time {
	moved := PoolCondition(pool, "Updating").LastTransitionTime.Time
	writers := Owners(pool, "status", "updatedMachineCount")
	if !pool.Spec.Paused {
		writers = append(writers, Owners(pool, "spec", "paused")...)
	}
	// For some seconds after a new config is rendered, the status is still that of the last rollout.
	if PoolCondition(pool, "Updated").Status == corev1.ConditionTrue && pool.Spec.Configuration.Name != pool.Status.Configuration.Name {
		writers = append(writers, Owners(pool, "spec", "configuration", "name")...)
	}
	for _, owner := range writers {
		moved = Latest(moved, owner.Time)
	}
	for _, node := range c.Members(pool) {
		if !node.NotReady && node.CurrentConfig() == pool.Spec.Configuration.Name {
			moved = Latest(moved, node.readySince)
		}
	}
	return moved
}

// MaxUnavailable returns how many of a pool's nodes may be out at once.
func MaxUnavailable(pool *mcfgv1.MachineConfigPool) int {
	limit, err := intstr.GetScaledValueFromIntOrPercent(pool.Spec.MaxUnavailable, int(pool.Status.MachineCount), false)
	if err != nil {
		return 1
	}
	return max(limit, 1)
}

// RequiredForUpgrade reports whether an update cannot complete until this pool has.
func RequiredForUpgrade(pool *mcfgv1.MachineConfigPool) bool {
	_, required := pool.Labels["operator.machineconfiguration.openshift.io/required-for-upgrade"]
	return required || pool.Name == "master"
}

// PoolCondition returns one of a pool's conditions, or the zero condition.
func PoolCondition(pool *mcfgv1.MachineConfigPool, kind mcfgv1.MachineConfigPoolConditionType) mcfgv1.MachineConfigPoolCondition {
	for _, condition := range pool.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return mcfgv1.MachineConfigPoolCondition{}
}

// Stranded reports a node that several custom pools select, and that is on the target of none.
func (c *Cluster) Stranded(n *Node) bool {
	return len(n.CustomPools) > 1 && !slices.ContainsFunc(n.CustomPools, func(name string) bool {
		return c.Pool(name).Spec.Configuration.Name == n.CurrentConfig()
	})
}
