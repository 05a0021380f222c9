package nodehealth

import "github.com/upgradebot/upgradebot/triage"

// Command returns the oc command that runs a program on a node.
func Command(node string, command ...string) string {
	return triage.Command(append([]string{"oc", "debug", "node/" + node, "--", "chroot", "/host"}, command...)...)
}
