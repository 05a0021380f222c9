package symptom

import (
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/knowledge"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// Needs returns the other operators whose fault would cause an error that an operator, or one of its pods, has met.
func Needs(c *triage.Cluster, operator, text string, e errtext.Error) (needed []string) {
	if e.OnClusterDNS() {
		needed = append(needed, "dns")
	}
	if e.Class() == errtext.Unreachable && e.OnRoute() {
		needed = append(needed, "ingress")
	}
	if service, ok := e.Service(); ok && e.Class() == errtext.Unreachable {
		needed = append(needed, OperatorIn(c, service.Namespace))
	}
	if e.OnPodNetwork() {
		needed = append(needed, "network")
	}
	return lists.Filter(lists.Distinct(append(needed, knowledge.Needs(operator, text)...)), func(name string) bool { return name != "" && name != operator })
}

// OperatorIn returns the operator whose pods run in a namespace, or "".
func OperatorIn(c *triage.Cluster, namespace string) (name string) {
	for _, operator := range c.Operators() {
		// Several operators may share a namespace that is named for one of them.
		if slices.Contains(OperatorNamespaces(c, operator), namespace) && (name == "" || namespace == "openshift-"+operator.Name) {
			name = operator.Name
		}
	}
	return name
}
