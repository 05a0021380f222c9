package triage

import (
	"fmt"
	"slices"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/internal/versions"
)

// An Estimate is what an update will take if nothing holds it up.
type Estimate struct {
	Reboots int `json:"reboots"`
	Minutes int `json:"minutes"`
	// Basis says where the times come from.
	Basis string `json:"basis"`
}

const (
	// OpenShift's documentation gives the operators one to two hours.
	defaultOperators = time.Hour
	defaultNode      = 10 * time.Minute
	defaultMetalNode = 30 * time.Minute
	// An update outside these bounds was stuck or forced, and a node's time outside them comes from a later rollout.
	quickestUpdate, slowestUpdate = 15 * time.Minute, 6 * time.Hour
	quickestNode, slowestNode     = 2 * time.Minute, time.Hour
)

// estimate follows an update's course: the operators, and then every pool side by side, maxUnavailable nodes at a time.
func (c *Cluster) estimate() *Estimate {
	hops := max(versions.Hops(c.Completed(), c.target), 1)
	var reboots, masterTurns, otherTurns int
	for _, pool := range c.pools {
		nodes, times := c.PoolProgress(pool).Total, hops
		if RequiredForUpgrade(pool) {
			masterTurns = max(masterTurns, c.turns(pool))
		} else {
			otherTurns = max(otherTurns, c.turns(pool))
			if versions.ControlPlaneOnly(c.Completed(), c.target) {
				times = 1
			}
		}
		reboots += nodes * times
	}
	if masterTurns == 0 {
		return nil
	}

	node := c.defaultNodeTime()
	controlPlane := defaultOperators + time.Duration(masterTurns)*node
	basis := fmt.Sprintf("by default, %s for the operators and %s a node", Age(defaultOperators), Age(node))
	if last, found := c.lastOrdinaryUpdate(); found {
		controlPlane = last.CompletionTime.Sub(last.StartedTime.Time)
		source := "by default"
		if measured, found := c.nodeTimeIn(last, masterTurns); found {
			node, source = measured, "as then"
		}
		basis = fmt.Sprintf("the control plane took %s for %s; %s a node, %s", Age(controlPlane), last.Version, Age(node), source)
	}
	total := time.Duration(hops) * (controlPlane + time.Duration(max(otherTurns-masterTurns, 0))*node)
	if versions.ControlPlaneOnly(c.Completed(), c.target) {
		total = time.Duration(hops)*controlPlane + time.Duration(otherTurns)*node
	}
	return &Estimate{Reboots: reboots, Minutes: int(total.Minutes()), Basis: basis}
}

// turns returns how many times a pool takes nodes out, one batch after another.
func (c *Cluster) turns(pool *mcfgv1.MachineConfigPool) int {
	batch := MaxUnavailable(pool)
	return (c.PoolProgress(pool).Total + batch - 1) / batch
}

func (c *Cluster) defaultNodeTime() time.Duration {
	all, _ := Infrastructures.Probe(c.view(&Playbook{Reads: []Readable{Infrastructures}}, true), Filter{})
	if slices.ContainsFunc(all, func(i *configv1.Infrastructure) bool {
		return i.Status.PlatformStatus != nil && i.Status.PlatformStatus.Type == configv1.BareMetalPlatformType
	}) {
		return defaultMetalNode
	}
	return defaultNode
}

// lastOrdinaryUpdate leaves out the install, and an update that took over from an unfinished one.
func (c *Cluster) lastOrdinaryUpdate() (configv1.UpdateHistory, bool) {
	history := c.version.Status.History
	for i, entry := range history[:max(len(history)-1, 0)] {
		if entry.State != configv1.CompletedUpdate || entry.CompletionTime == nil || history[i+1].State != configv1.CompletedUpdate {
			continue
		}
		if took := entry.CompletionTime.Sub(entry.StartedTime.Time); quickestUpdate <= took && took <= slowestUpdate {
			return entry, true
		}
	}
	return configv1.UpdateHistory{}, false
}

// nodeTimeIn goes by how long after the masters a larger pool finished, since the pools start together.
func (c *Cluster) nodeTimeIn(update configv1.UpdateHistory, masterTurns int) (slowest time.Duration, found bool) {
	for _, pool := range c.pools {
		updated, more := PoolCondition(pool, mcfgv1.MachineConfigPoolUpdated), c.turns(pool)-masterTurns
		if more <= 0 || updated.Status != corev1.ConditionTrue {
			continue
		}
		if each := updated.LastTransitionTime.Sub(update.CompletionTime.Time) / time.Duration(more); quickestNode <= each && each <= slowestNode {
			slowest = max(slowest, each)
		}
	}
	return slowest, slowest > 0
}
