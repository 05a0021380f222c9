package nodehealth

import "github.com/upgradebot/upgradebot/triage"

// SmallCluster is how many nodes a deep pass reads whole with no symptom to prompt it.
const SmallCluster = 50

// Command returns the oc command that runs a program on a node.
func Command(node string, command ...string) string {
	return triage.Command(append([]string{"oc", "debug", "node/" + node, "--", "chroot", "/host"}, command...)...)
}
