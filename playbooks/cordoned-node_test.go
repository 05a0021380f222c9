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

func TestACordonWithRoomToSpare(t *testing.T) {
	roomy := func(updated ...string) *scenario.Cluster {
		c := healthy().Rendered("worker", 20*minute).Updated(minute, updated...).Cordoned("worker-2", "oc", day)
		c.Pool("worker").Spec.MaxUnavailable = new(intstr.FromInt32(2))
		c.Node("worker-2").Annotations["argocd.argoproj.io/tracking-id"] = "nodes:/Node:/worker-2"
		return c
	}
	run(t,
		kase{"the last node", roomy("worker-0", "worker-1"), one(triage.Stuck, "blocker cordoned-node Node/worker-2", "never picks a cordoned node", "belongs to Argo CD (app ").offering("uncordon-node disruptive")},
		kase{"another is still to go", roomy("worker-0"), quiet(triage.Progressing)},
		kase{"an updated node", roomy("worker-0", "worker-1", "worker-2"), one(triage.Healthy, "warning cordoned-node Node/worker-2", "from reporting Updated").offering("uncordon-node disruptive")},
	)
}
