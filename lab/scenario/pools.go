package scenario

import (
	"fmt"
	"slices"
	"strings"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/triage"
)

const rolePrefix = "node-role.kubernetes.io/"

// Pool returns a MachineConfigPool.
func (c *Cluster) Pool(name string) *mcfgv1.MachineConfigPool {
	return Get[mcfgv1.MachineConfigPool](c, triage.Pools.Resource, "", name)
}

// AddPool adds a pool that selects the nodes with its name as their role.
func (c *Cluster) AddPool(name string) *Cluster {
	pool := &mcfgv1.MachineConfigPool{ObjectMeta: named("", name)}
	pool.Spec.NodeSelector = &metav1.LabelSelector{MatchLabels: map[string]string{rolePrefix + name: ""}}
	pool.Spec.MachineConfigSelector = &metav1.LabelSelector{MatchLabels: map[string]string{triage.MachineConfigAnnotation + "role": name}}
	if name == "master" {
		pool.Labels = map[string]string{"operator.machineconfiguration.openshift.io/required-for-upgrade": ""}
	}
	return c.Add(triage.Pools.Resource, pool).Rendered(name, installed)
}

// Rendered gives a pool a new target config, which none of its nodes has yet.
func (c *Cluster) Rendered(name string, ago time.Duration) *Cluster {
	pool := c.Pool(name)
	config := "rendered-" + name + "-" + Digest(name + pool.Spec.Configuration.Name)[7:39]
	pool.Spec.Configuration.Name = config
	return c.AddMachineConfig(config, "", "3.4.0").PoolSays(name, "Updated", "False", "", ago).PoolSays(name, "Updating", "True", "", ago)
}

// RenderedUnseen is Rendered before the node controller has written the pool's status, which takes it five seconds or more.
func (c *Cluster) RenderedUnseen(name string, ago time.Duration) *Cluster {
	c.settlePools()
	pool := c.Pool(name)
	status := pool.Status.DeepCopy()
	c.Rendered(name, ago)
	pool.Status, pool.Generation = *status, status.ObservedGeneration+1
	c.own(triage.Pools.Resource, name, "machine-config-controller", ago, "spec", "configuration", "name")
	return c
}

// AddMachineConfig adds a MachineConfig for the pool of that role, or with no role a rendered one.
func (c *Cluster) AddMachineConfig(name, role, ignition string) *Cluster {
	config := &mcfgv1.MachineConfig{ObjectMeta: named("", name)}
	config.Spec.Config.Raw = fmt.Appendf(nil, `{"ignition":{"version":%q}}`, ignition)
	if role != "" {
		config.Labels = map[string]string{triage.MachineConfigAnnotation + "role": role}
	}
	return c.Add(triage.MachineConfigs.Resource, config)
}

// UpdatingNodes starts an update and takes it to its last stage, where both pools have a new config.
func (c *Cluster) UpdatingNodes(version string, ago time.Duration) *Cluster {
	return c.Updating(version, ago+time.Hour).WaitingOn("machine-config").
		Progressing("machine-config", "", "Working towards "+version, ago).Rendered("master", ago).Rendered("worker", ago)
}

// Paused pauses a pool under a field manager, such as "Mozilla" or "kubectl-patch".
func (c *Cluster) Paused(name, manager string, ago time.Duration) *Cluster {
	c.Pool(name).Spec.Paused = true
	c.own(triage.Pools.Resource, name, manager, ago, "spec", "paused")
	return c
}

// PoolSays sets a condition of a pool.
func (c *Cluster) PoolSays(name, kind, status, message string, ago time.Duration) *Cluster {
	pool := c.Pool(name)
	condition := mcfgv1.MachineConfigPoolCondition{
		Type: mcfgv1.MachineConfigPoolConditionType(kind), Status: corev1.ConditionStatus(status), Message: message, LastTransitionTime: c.Ago(ago),
	}
	if i := slices.IndexFunc(pool.Status.Conditions, func(k mcfgv1.MachineConfigPoolCondition) bool { return k.Type == condition.Type }); i >= 0 {
		pool.Status.Conditions[i] = condition
	} else {
		pool.Status.Conditions = append(pool.Status.Conditions, condition)
	}
	return c
}

// poolOf returns the name of the pool that manages a node, or "" for a Windows node and one in two custom pools.
func (c *Cluster) poolOf(node *corev1.Node) string {
	var roles []string
	for _, pool := range all[mcfgv1.MachineConfigPool](c, triage.Pools.Resource) {
		if _, selected := node.Labels[rolePrefix+pool.Name]; selected {
			roles = append(roles, pool.Name)
		}
	}
	if slices.Contains(roles, "master") {
		return "master"
	}
	if len(roles) > 1 {
		roles = slices.DeleteFunc(roles, func(role string) bool { return role == "worker" })
	}
	if len(roles) != 1 || node.Labels[corev1.LabelOSStable] == string(corev1.Windows) {
		return ""
	}
	return roles[0]
}

// settlePools works out each pool's status from its nodes, as the machine-config controller would.
func (c *Cluster) settlePools() {
	members := map[string][]*corev1.Node{}
	for _, node := range all[corev1.Node](c, triage.Nodes.Resource) {
		pool := c.poolOf(node)
		members[pool] = append(members[pool], node)
	}
	for _, pool := range all[mcfgv1.MachineConfigPool](c, triage.Pools.Resource) {
		if pool.Generation > pool.Status.ObservedGeneration {
			continue
		}
		faults := count(pool, members[pool.Name])
		status, target := &pool.Status, pool.Spec.Configuration.Name
		say := func(kind mcfgv1.MachineConfigPoolConditionType, truth bool, message string) {
			state := map[bool]string{true: "True", false: "False"}[truth]
			since := triage.PoolCondition(pool, kind).LastTransitionTime.Time
			c.PoolSays(pool.Name, string(kind), state, message, c.Now.Sub(triage.Latest(since, c.Now.Add(-installed))))
		}
		done := status.ReadyMachineCount == status.MachineCount
		say("Updated", done, "")
		switch {
		case done:
			status.Configuration = pool.Spec.Configuration
			say("Updating", false, "")
		case pool.Spec.Paused:
			say("Updating", false, "Pool is paused; will not update to "+target)
		default:
			say("Updating", true, "All nodes are updating to MachineConfig "+target)
		}
		say("NodeDegraded", len(faults) > 0, strings.Join(faults, ", "))
		say("Degraded", len(faults) > 0 || triage.PoolCondition(pool, "RenderDegraded").Status == "True", "")
	}
}

// count sets a pool's counts, and returns what its degraded nodes report.
func count(pool *mcfgv1.MachineConfigPool, nodes []*corev1.Node) (faults []string) {
	s := &pool.Status
	s.MachineCount, s.UpdatedMachineCount, s.ReadyMachineCount, s.UnavailableMachineCount = int32(len(nodes)), 0, 0, 0
	for _, node := range nodes {
		get := func(name string) string { return node.Annotations[triage.MachineConfigAnnotation+name] }
		well := !node.Spec.Unschedulable && !slices.ContainsFunc(node.Status.Conditions, func(k corev1.NodeCondition) bool {
			return (k.Type == corev1.NodeReady) != (k.Status == corev1.ConditionTrue)
		})
		if get("state") == "Done" && get("currentConfig") == pool.Spec.Configuration.Name {
			s.UpdatedMachineCount++
			if well {
				s.ReadyMachineCount++
			}
		}
		if !well || get("state") == "Working" {
			s.UnavailableMachineCount++
		}
		if get("state") == "Degraded" || get("state") == "Unreconcilable" {
			faults = append(faults, fmt.Sprintf("Node %s is reporting: %q", node.Name, get("reason")))
		}
		if s.Configuration.Name == "" {
			s.Configuration.Name = get("currentConfig")
		}
	}
	s.DegradedMachineCount = int32(len(faults))
	return faults
}
