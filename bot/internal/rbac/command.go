package rbac

import (
	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/triage"
)

// ApplyCommand is the command that applies the role to the cluster with this name.
func (r Role) ApplyCommand(cluster string) string {
	return oc.Context(cluster).AddTo(triage.Command("oc", "apply", "-k", "deploy/cluster/"+r.Dir))
}
