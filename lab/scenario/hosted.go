package scenario

import (
	"fmt"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// Hosted returns a hosted cluster at rest, as seen from inside: no masters and no pools, and three nodes of the
// NodePool "workers".
func Hosted(now time.Time) *Cluster {
	c := Healthy(now).Remove(triage.Pools.Resource, "", "").Remove(triage.Deployments.Resource, "", "").Remove(triage.Pods.Resource, "", "").
		Remove(triage.Operators.Resource, "", "machine-config")
	Get[configv1.Infrastructure](c, triage.Infrastructures.Resource, "", "cluster").Status.ControlPlaneTopology = configv1.ExternalTopologyMode
	for i := range 3 {
		node := c.Remove(triage.Nodes.Resource, "", fmt.Sprint("master-", i)).Node(fmt.Sprint("worker-", i))
		node.Labels["hypershift.openshift.io/nodePool"], node.Status.NodeInfo.KubeletVersion = "workers", "v1.32.7"
		clear(node.Annotations)
	}
	return c
}

// Replacing has a hosted cluster's NodePool cordon a node, to drain and delete it.
func (c *Cluster) Replacing(name string, ago time.Duration) *Cluster {
	spec := &c.Cordoned(name, "manager", ago).Node(name).Spec
	spec.Taints = append(spec.Taints, corev1.Taint{Key: "node.cluster.x-k8s.io/outdated-revision", Effect: corev1.TaintEffectPreferNoSchedule})
	return c
}

var (
	hostedClusters = triage.Resource{Group: "hypershift.openshift.io", Version: "v1beta1", Kind: "HostedCluster", Plural: "hostedclusters", Namespaced: true}
	nodePools      = triage.Resource{Group: "hypershift.openshift.io", Version: "v1beta1", Kind: "NodePool", Plural: "nodepools", Namespaced: true}
	hostedMachines = triage.Resource{Group: "cluster.x-k8s.io", Version: "v1beta1", Kind: "Machine", Plural: "machines", Namespaced: true}
)

// Condition returns one entry of status.conditions, as YAML for a kind that has no Go type here.
func (c *Cluster) Condition(kind, status, reason, message string, ago time.Duration) string {
	return fmt.Sprintf("{type: %q, status: %q, reason: %q, message: %q, lastTransitionTime: %q}", kind, status, reason, message, c.stamp(ago))
}

// Hosting adds a HostedCluster in the namespace "clusters". The status is YAML.
func (c *Cluster) Hosting(name, status string) *Cluster {
	return c.AddYAML(hostedClusters, "{metadata: {namespace: clusters, name: %q}, status: {%s}}", name, status)
}

// NodePool adds a NodePool of a HostedCluster. The conditions are YAML.
func (c *Cluster) NodePool(cluster, name, conditions string) *Cluster {
	return c.AddYAML(nodePools, "{metadata: {namespace: clusters, name: %q}, spec: {clusterName: %q}, status: {conditions: [%s]}}", name, cluster, conditions)
}

// HostedMachine adds a Machine of a NodePool. The status is YAML.
func (c *Cluster) HostedMachine(cluster, pool, name, status string, created time.Duration) *Cluster {
	return c.AddYAML(hostedMachines, "{metadata: {namespace: clusters-%s, name: %q, creationTimestamp: %q, annotations: {hypershift.openshift.io/nodePool: clusters/%s}}, status: {%s}}",
		cluster, name, c.stamp(created), pool, status)
}

func hostedScenarios() []Scenario {
	return []Scenario{
		{
			Name: "hosted-drain", Playbook: "drain-blocked", Subject: triage.Budgets.Ref("shop", "checkout"), Verdict: triage.Stuck,
			Build: func(now time.Time) *Cluster {
				return Hosted(now).Replacing("worker-1", long).Deployment("shop", "checkout", On("worker-1")).Budget("shop", "checkout", "checkout", 1)
			},
		},
		{
			Name: "hosted-nodes", Playbook: "hosted-nodes", Subject: triage.Nodes.Ref("", "worker-1"), Verdict: triage.Progressing,
			Build: func(now time.Time) *Cluster { return Hosted(now).Replacing("worker-1", long) },
		},
		{
			Name: "hosted-cluster", Playbook: "hosted-cluster", Verdict: triage.Healthy,
			Subject: triage.Ref{Kind: "Machine", Group: hostedMachines.Group, Namespace: "clusters-blue", Name: "blue-a-x7k2p"},
			Build: func(now time.Time) *Cluster {
				c := Healthy(now)
				noRoom := c.Condition("InfrastructureReady", "False", "InstanceProvisionFailed", "failed to create instance: InsufficientInstanceCapacity", long)
				return c.Hosting("blue", "conditions: []").
					NodePool("blue", "blue-a", c.Condition("UpdatingVersion", "True", "AsExpected", "Updating version in progress. Target version: "+NextPatch, long)).
					HostedMachine("blue", "blue-a", "blue-a-x7k2p", "conditions: ["+noRoom+"]", long)
			},
		},
	}
}
