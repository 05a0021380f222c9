package scenario

import (
	"fmt"
	"slices"
	"time"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/triage"
)

const machineAPI = "openshift-machine-api"

var (
	machineKind = triage.Resource{Group: "machine.openshift.io", Version: "v1beta1", Kind: "Machine", Plural: "machines", Namespaced: true}
	hostKind    = triage.Resource{Group: "metal3.io", Version: "v1alpha1", Kind: "BareMetalHost", Plural: "baremetalhosts", Namespaced: true}
)

// Machine adds a Machine of some age. Its further metadata and its status are the fields of a YAML mapping.
func (c *Cluster) Machine(name, role string, age time.Duration, metadata, status string) *Cluster {
	related := configv1.ObjectReference{Group: machineKind.Group, Resource: machineKind.Plural, Namespace: machineAPI}
	if operator := c.Operator("machine-api"); !slices.Contains(operator.Status.RelatedObjects, related) {
		operator.Status.RelatedObjects = append(operator.Status.RelatedObjects, related)
	}
	return c.AddYAML(machineKind, `
metadata: {namespace: %s, name: %s, creationTimestamp: %q, labels: {machine.openshift.io/cluster-api-machine-role: %s}, %s}
spec: {providerSpec: {value: {userDataSecret: {name: user-data}}}}
status: {%s}`, machineAPI, name, c.stamp(age), role, metadata, status)
}

// MachineOf links a node to a Machine named prod-NODE.
func (c *Cluster) MachineOf(node, metadata, status string) *Cluster {
	c.Node(node).Annotations["machine.openshift.io/machine"] = machineAPI + "/prod-" + node
	return c.Machine("prod-"+node, c.poolOf(c.Node(node)), installed, metadata, fmt.Sprintf("nodeRef: {kind: Node, name: %s}, %s", node, status))
}

// Host adds a BareMetalHost. Its further metadata and its status are the fields of a YAML mapping.
func (c *Cluster) Host(name string, online bool, metadata, status string) *Cluster {
	return c.AddYAML(hostKind, `
metadata: {namespace: %s, name: %s, %s}
spec: {online: %t, bmc: {address: "redfish://bmc.example.com/redfish/v1/Systems/1", credentialsName: bmc-login}}
status: {%s}`, machineAPI, name, metadata, online, status)
}

// machineScenarios are those in which the cause lies in the machine API.
func machineScenarios() []Scenario {
	neverBack := func(name string, behind func(*Cluster) *Cluster) Scenario {
		return Scenario{Name: name, Playbook: "node-down", Subject: triage.Nodes.Ref("", "worker-1"), Verdict: triage.Stuck, Build: func(now time.Time) *Cluster {
			return behind(Healthy(now).Rendered("worker", long).Rebooting("worker-1", time.Hour))
		}}
	}
	return []Scenario{
		neverBack("stopped-instance", func(c *Cluster) *Cluster {
			return c.MachineOf("worker-1", "annotations: {machine.openshift.io/instance-state: stopped}", "phase: Running")
		}),
		neverBack("powered-off-host", func(c *Cluster) *Cluster {
			return c.MachineOf("worker-1", "annotations: {metal3.io/BareMetalHost: openshift-machine-api/rack-7}", "phase: Running").
				Host("rack-7", false, "", "poweredOn: false, operationalStatus: OK, provisioning: {state: provisioned}")
		}),
		{
			Name: "failing-machine", Playbook: "failing-machine", Verdict: triage.Stuck,
			Subject: triage.Ref{Kind: machineKind.Kind, Group: machineKind.Group, Namespace: machineAPI, Name: "prod-master-x7k2p-0"},
			Build: func(now time.Time) *Cluster {
				return Healthy(now).Updating(NextPatch, 3*time.Hour).WaitingOn("control-plane-machine-set").MachineOf("master-0", "", "phase: Running").
					Degraded("control-plane-machine-set", "FailedReplacement", "Observed 1 replacement machine(s) in error state", long).
					Machine("prod-master-x7k2p-0", "master", long, "", `phase: Failed, errorReason: InvalidConfiguration,
  errorMessage: "error launching instance: You have requested more vCPU capacity than your current vCPU limit of 32 allows"`)
			},
		},
	}
}
