package bench

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

// pausedMaster is the cheapest kind of fault to name: the core lists hold all of it.
func pausedMaster(nodes int) *scenario.Cluster {
	return grow(scenario.PausedMaster(time.Now()), nodes)
}

// blockedDrain is the dearest: it leads from a node to its pods and on to their budget.
func blockedDrain(nodes int) *scenario.Cluster {
	c := scenario.Healthy(time.Now()).UpdatingNodes(scenario.NextPatch, 3*time.Hour).
		Updated(2*time.Hour, "master-0", "master-1", "master-2", "worker-0").Completed(100*time.Minute).Recovered("machine-config", 100*time.Minute).
		Draining("worker-1", 2*time.Hour).Failing("worker-1", "failed to drain node: worker-1 after 1 hour. Please see machine-config-controller logs for more information", time.Hour).
		Deployment("shop", "cart", scenario.On("worker-1")).Budget("shop", "cart", "cart", 1)
	for i := range 20 {
		c.DaemonSet("node-agents", fmt.Sprint("agent-", i), scenario.On("worker-1"))
	}
	return grow(c, nodes)
}

// drainWithLayers adds a Machine for each node, 20 add-ons and 10 hosted clusters, all of them well.
func drainWithLayers(nodes int) *scenario.Cluster {
	c := blockedDrain(nodes)
	for _, o := range c.Objects() {
		if node, ok := o.Value.(*corev1.Node); ok {
			c.MachineOf(node.Name, "", "phase: Running")
		}
	}
	for i := range 20 {
		c.Subscribed("add-ons", fmt.Sprint("add-on-", i), "")
	}
	for i := range 10 {
		name := fmt.Sprint("hosted-", i)
		c.Hosting(name, "conditions: []").NodePool(name, name, "")
	}
	return c
}

// grow adds updated workers, and gives nodes and operators the size that they have on a cloud cluster.
func grow(c *scenario.Cluster, nodes int) *scenario.Cluster {
	for i := 3; i < nodes-3; i++ {
		c.AddNode(fmt.Sprint("worker-", i), "worker")
	}
	for i := range 12 {
		name := fmt.Sprint("operator-", i)
		c.AddOperator(name, "openshift-"+name)
	}
	c.Deployment("openshift-machine-config-operator", "machine-config-operator", scenario.On("master-0"))
	random := rand.New(rand.NewPCG(1, 2))
	for _, o := range c.Objects() {
		switch value := o.Value.(type) {
		case *corev1.Node:
			describeNode(value, random)
			for manager, annotation := range map[string]string{
				"machine-config-daemon": triage.MachineConfigAnnotation + "currentConfig",
				"nodelink-controller":   "machine.openshift.io/machine",
				"ovnkube":               "k8s.ovn.org/node-chassis-id",
			} {
				o.Owned = append(o.Owned, scenario.Ownership{Manager: manager, Path: []string{"metadata", "annotations", annotation}, At: c.Now.Add(-3 * time.Hour)})
			}
		case *mcfgv1.MachineConfig:
			describeConfig(value, c)
		case *configv1.ClusterOperator:
			for i := range 22 {
				value.Status.RelatedObjects = append(value.Status.RelatedObjects, configv1.ObjectReference{
					Group: "rbac.authorization.k8s.io", Resource: "clusterroles", Name: fmt.Sprintf("system:openshift:%s:role-%d", value.Name, i),
				})
			}
		}
	}
	return c
}

// describeConfig leaves out the files. Only oc reads rendered configs, so real ones would count against it.
func describeConfig(config *mcfgv1.MachineConfig, c *scenario.Cluster) {
	release := scenario.Release
	if config.Name == c.Pool("master").Spec.Configuration.Name || config.Name == c.Pool("worker").Spec.Configuration.Name {
		release = scenario.NextPatch
	}
	config.Annotations = map[string]string{triage.MachineConfigAnnotation + "release-image-version": release}
}

func describeNode(node *corev1.Node, random *rand.Rand) {
	unique := func(digits int) string { return scenario.Digest(fmt.Sprint(random.Int()))[7 : 7+digits] }
	zone, subnet := fmt.Sprintf("east-1%c", 'a'+random.IntN(3)), fmt.Sprintf("%d.%d", random.IntN(4), random.IntN(256))
	address := node.Status.Addresses[0].Address
	maps.Copy(node.Labels, map[string]string{
		"beta.kubernetes.io/arch": "amd64", "beta.kubernetes.io/os": "linux", "beta.kubernetes.io/instance-type": "m6i.2xlarge",
		"failure-domain.beta.kubernetes.io/region": "east-1", "failure-domain.beta.kubernetes.io/zone": zone,
		corev1.LabelArchStable: "amd64", corev1.LabelInstanceTypeStable: "m6i.2xlarge", "node.openshift.io/os_id": "rhcos",
		corev1.LabelTopologyRegion: "east-1", corev1.LabelTopologyZone: zone, "topology.csi.example.com/zone": zone,
	})
	maps.Copy(node.Annotations, map[string]string{
		"cloud.network.openshift.io/egress-ipconfig": fmt.Sprintf(`[{"interface":"eni-%s","ifaddr":{"ipv4":"10.0.0.0/18"},"capacity":{"ipv4":14,"ipv6":15}}]`, unique(17)),
		"csi.volume.kubernetes.io/nodeid":            fmt.Sprintf(`{"csi.example.com":"i-%s"}`, unique(17)),
		"k8s.ovn.org/host-cidrs":                     fmt.Sprintf(`["%s/18"]`, address),
		"k8s.ovn.org/l3-gateway-config": fmt.Sprintf(`{"default":{"mode":"shared","interface-id":"br-ex_%s","mac-address":"%s","ip-addresses":["%[3]s/18"],"ip-address":"%[3]s/18",`+
			`"next-hops":["10.0.0.1"],"next-hop":"10.0.0.1","node-port-enable":"true","vlan-id":"0"}}`, node.Name, unique(12), address),
		"k8s.ovn.org/node-chassis-id":                                                unique(32),
		"k8s.ovn.org/node-gateway-router-lrp-ifaddrs":                                fmt.Sprintf(`{"default":{"ipv4":"100.64.%s/16"}}`, subnet),
		"k8s.ovn.org/node-mgmt-port-mac-address":                                     unique(12),
		"k8s.ovn.org/node-primary-ifaddr":                                            fmt.Sprintf(`{"ipv4":"%s/18"}`, address),
		"k8s.ovn.org/node-subnets":                                                   fmt.Sprintf(`{"default":["10.13%s.0/23"]}`, subnet),
		"k8s.ovn.org/node-transit-switch-port-ifaddr":                                fmt.Sprintf(`{"ipv4":"100.88.%s/16"}`, subnet),
		"k8s.ovn.org/zone-name":                                                      node.Name,
		"machine.openshift.io/machine":                                               "openshift-machine-api/prod-x7k2p-worker-" + zone + "-" + unique(5),
		triage.MachineConfigAnnotation + "controlPlaneTopology":                      "HighlyAvailable",
		triage.MachineConfigAnnotation + "lastSyncedControllerConfigResourceVersion": "40375",
		"volumes.kubernetes.io/controller-managed-attach-detach":                     "true",
	})
	node.Spec.ProviderID = "cloud:///" + zone + "/i-" + unique(17)

	status := &node.Status
	status.Capacity = corev1.ResourceList{
		"cpu": resource.MustParse("8"), "memory": resource.MustParse("32169916Ki"), "pods": resource.MustParse("250"),
		"ephemeral-storage": resource.MustParse("125238252Ki"), "hugepages-1Gi": {}, "hugepages-2Mi": {},
	}
	status.Allocatable = status.Capacity
	status.NodeInfo = corev1.NodeSystemInfo{
		MachineID: unique(32), SystemUUID: unique(32), BootID: unique(32), Architecture: "amd64", OperatingSystem: "linux",
		KernelVersion: "5.14.0-570.39.1.el9_6.x86_64", OSImage: "Red Hat Enterprise Linux CoreOS 9.6.20250826-1 (Plow)",
		ContainerRuntimeVersion: "cri-o://1.32.7-3.rhaos4.19.el9", KubeletVersion: "v1.32.7",
	}
	for _, kind := range []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure} {
		calm := status.Conditions[0]
		calm.Type, calm.Status, calm.Reason, calm.Message = kind, corev1.ConditionFalse, "KubeletHasNo"+string(kind), "kubelet has no "+string(kind)
		status.Conditions = append(status.Conditions, calm)
	}
	// A kubelet reports its 50 largest images, and nodes have many in common.
	for _, image := range slices.Sorted(slices.Values(random.Perm(110)[:50])) {
		const repository = "registry.example.com/openshift-release-dev/ocp-v4.0-art-dev@"
		names := []string{repository + scenario.Digest(fmt.Sprint(image))}
		if image%8 == 0 {
			names = append(names, repository+scenario.Digest(names[0]))
		}
		status.Images = append(status.Images, corev1.ContainerImage{Names: names, SizeBytes: 1_400_000_000 - int64(image)*9_718_281})
	}
}
