package playbooks

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestCordonedNode(t *testing.T) {
	roomy := healthy().Rendered("worker", minute).Cordoned("worker-2", "oc", day)
	roomy.Pool("worker").Spec.MaxUnavailable = new(intstr.FromString("67%"))
	lastWait := healthy().UpdatingNodes(scenario.NextPatch, 2*hour).Updated(hour, "master-0", "master-1", "master-2", "worker-0", "worker-1", "worker-2").Cordoned("master-1", "Mozilla", 50*minute)
	run(t,
		kase{"with work pending", named("cordoned-node"), one(triage.Stuck, "blocker cordoned-node Node/worker-2", "maxUnavailable of 1", "the command line").offering("uncordon-node disruptive")},
		kase{"an updated master", lastWait, one(triage.Stuck, "blocker cordoned-node Node/master-1", "cannot finish").explaining("ClusterOperator/machine-config").offering("uncordon-node disruptive")},
		kase{"at rest", healthy().Cordoned("worker-2", "oc", day), one(triage.Healthy, "warning cordoned-node Node/worker-2", "next update").offering("uncordon-node disruptive")},
		kase{"with room to spare", roomy, quiet(triage.Progressing)},
		kase{"a moment ago", healthy().Cordoned("worker-2", "oc", minute), quiet(triage.Healthy)},
	)
}
