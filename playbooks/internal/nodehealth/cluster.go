package nodehealth

import (
	"slices"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// SmallCluster is how many nodes a deep pass reads whole with no symptom to prompt it.
const SmallCluster = 50

// Hosted reports a cluster whose control plane runs elsewhere.
func Hosted(c *triage.Cluster) bool {
	if slices.ContainsFunc(c.Nodes(), (*triage.Node).ControlPlane) {
		return false
	}
	infrastructure, _ := triage.Infrastructures.Get(c, "", "cluster")
	return infrastructure == nil || infrastructure.Status.ControlPlaneTopology == configv1.ExternalTopologyMode
}

// Command returns the oc command that runs a program on a node.
func Command(node string, command ...string) string {
	return triage.Command(append([]string{"oc", "debug", "node/" + node, "--", "chroot", "/host"}, command...)...)
}
