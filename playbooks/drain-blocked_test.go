package playbooks

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/triage"
)

func draining(ago time.Duration) *scenario.Cluster {
	return healthy().Rendered("worker", ago).Draining("worker-0", ago)
}

func TestDrainBlocked(t *testing.T) {
	const budget, pod = "blocker drain-blocked PodDisruptionBudget/shop/web", "blocker drain-blocked Pod/shop/web"
	here := scenario.On("worker-0")
	pair := func(other scenario.PodState) *scenario.Cluster {
		return draining(30*minute).Deployment("shop", "web", here, other).Budget("shop", "web", "web", 1)
	}
	rook := func(ago time.Duration) *scenario.Cluster {
		return draining(ago).Deployment("storage", "rook-ceph-osd", here).Budget("storage", "rook-ceph-osd-host-a", "rook-ceph-osd", 1)
	}
	alwaysAllow := draining(30*minute).Deployment("shop", "web", scenario.On("worker-0", scenario.NotReady(day)), scenario.On("worker-1", scenario.NotReady(day))).Budget("shop", "web", "web", 1)
	scenario.Get[policyv1.PodDisruptionBudget](alwaysAllow, triage.Budgets.Resource, "shop", "web").Spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
	noLimit := pair(scenario.On("worker-1"))
	unlimited := scenario.Get[policyv1.PodDisruptionBudget](noLimit, triage.Budgets.Resource, "shop", "web")
	unlimited.Spec.MinAvailable, unlimited.Status = nil, policyv1.PodDisruptionBudgetStatus{CurrentHealthy: 2}
	volume := draining(30*minute).Pod("shop", "web", "web", here, scenario.Terminating(25*minute))
	scenario.Get[corev1.Pod](volume, triage.Pods.Resource, "shop", "web").Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{NFS: &corev1.NFSVolumeSource{}}}}
	onlyInTheLog := draining(2*hour).Deployment(refs.MachineConfigNamespace, "machine-config-controller", scenario.On("master-0", scenario.Printing(
		`E0612 error when evicting pods/"db-0" -n "shop" (will retry after 5s): Cannot evict pod as it would violate the pod's disruption budget.`)))
	guard := healthy().UpdatingNodes(scenario.NextPatch, 2*hour).Updated(hour, "worker-0", "worker-1", "worker-2").Draining("master-0", hour).Down("master-2", 90*minute).
		Deployment("openshift-etcd", "guard", scenario.On("master-0"), scenario.On("master-1"), scenario.On("master-2", scenario.NotReady(90*minute))).Budget("openshift-etcd", "etcd-guard-pdb", "guard", 2)
	run(t,
		kase{"too strict", scenario.BlockedDrain(now), one(triage.Stuck, "blocker drain-blocked PodDisruptionBudget/shop/checkout", "can never allow", "of Deployment checkout").explaining("Node/worker-0")},
		kase{"of a DeploymentConfig, which would undo a change to its ReplicationController",
			draining(30*minute).DeploymentConfig("shop", "web", here).Budget("shop", "web", "web", 1),
			one(triage.Stuck, budget, "of DeploymentConfig web")},
		kase{"a budget with no limit", noLimit, one(triage.Stuck, budget, "counts no pods").withEvidence("no limit set")},
		kase{"an unhealthy replica", pair(scenario.On("worker-1", scenario.Crashing("boom", day))), one(triage.Stuck, budget, "only 1 of its 2 pods", "CrashLoopBackOff")},
		kase{"a replica that is starting", pair(scenario.On("worker-1", scenario.NotReady(minute))), one(triage.Progressing, "note drain-blocked PodDisruptionBudget/shop/web")},
		kase{"two budgets", pair(scenario.On("worker-1")).Budget("shop", "web-too", "web", 0), one(triage.Stuck, budget, "two budgets", "web-too")},
		kase{"a budget with room", pair(scenario.On("worker-1")), one(triage.Progressing, "note drain-blocked Node/worker-0", "No budget")},
		kase{"an unready pod that may always go", alwaysAllow, one(triage.Progressing, "note drain-blocked Node/worker-0")},
		kase{"a finalizer", draining(30*minute).Pod("shop", "web", "web", here, scenario.Terminating(25*minute, "example.com/backup")), one(triage.Stuck, pod, "finalizer example.com/backup")},
		kase{"a volume", volume, one(triage.Stuck, pod, "unmount the volume data")},
		kase{"a machine that cannot migrate", draining(30*minute).VirtualMachine("vms", "erp", "worker-0", "PVC erp is not shared"),
			one(triage.Stuck, "blocker drain-blocked VirtualMachineInstance/vms/erp", "PVC erp is not shared")},
		kase{"a machine that is migrating", draining(30*minute).VirtualMachine("vms", "erp", "worker-0", ""), one(triage.Progressing, "note drain-blocked VirtualMachineInstance/vms/erp")},
		kase{"Rook, within patience", rook(30 * minute), one(triage.Progressing, "note drain-blocked PodDisruptionBudget/storage/rook-ceph-osd-host-a")},
		kase{"Rook, past it", rook(2 * hour), one(triage.Stuck, "blocker drain-blocked PodDisruptionBudget/storage/rook-ceph-osd-host-a", "Never delete")},
		kase{"a pod known only from the controller's log", onlyInTheLog, one(triage.Stuck, "blocker drain-blocked Pod/shop/db-0")},
		kase{"etcd's guard, behind a dead master", guard, one(triage.Stuck, "blocker node-down Node/master-2").explaining("PodDisruptionBudget/openshift-etcd/etcd-guard-pdb", "Node/master-0")},
		kase{"too strict, a little way into the drain", draining(12*minute).Deployment("shop", "web", here).Budget("shop", "web", "web", 1),
			one(triage.Stuck, budget).and("note nodes-updating Node/worker-0")},
		kase{"a young drain", draining(5*minute).Deployment("shop", "web", here, scenario.On("worker-1")).Budget("shop", "web", "web", 1), one(triage.Progressing, "note nodes-updating Node/worker-0")},
	)
}

func TestTheNextDrain(t *testing.T) {
	strict := func() *scenario.Cluster {
		return healthy().Deployment("shop", "web", scenario.On("master-0")).Budget("shop", "web", "web", 1)
	}
	single := strict()
	for _, name := range []string{"master-1", "master-2", "worker-0", "worker-1", "worker-2"} {
		single.Remove(triage.Nodes.Resource, "", name)
	}
	run(t,
		kase{"a budget that can never allow one", strict(), one(triage.Healthy, "warning drain-blocked PodDisruptionBudget/shop/web").withFields(`"blocks":"all"`, `"deep":true`)},
		kase{"a single node is never drained", single, quiet(triage.Healthy)},
		kase{"a machine that cannot migrate", healthy().VirtualMachine("vms", "erp", "worker-0", "host devices"), one(triage.Healthy, "warning drain-blocked VirtualMachineInstance/vms/erp")},
		kase{"a machine that can", healthy().VirtualMachine("vms", "erp", "worker-0", ""), quiet(triage.Healthy)},
	)
}

func TestABudgetAsADrainBegins(t *testing.T) {
	const root, note = "warning drain-blocked PodDisruptionBudget/shop/web", "note nodes-updating Node/worker-0"
	on := func(node string) *scenario.Cluster {
		return draining(15*time.Second).Deployment("shop", "web", scenario.On(node)).Budget("shop", "web", "web", 1).With(writtenBy("helm", triage.Budgets.Resource, "web"))
	}
	run(t,
		kase{"on that node", on("worker-0"), one(triage.Progressing, root, "holds the drain of node worker-0", "last written by the client helm").without("next drain").and(note)},
		kase{"on another", on("worker-1"), one(triage.Progressing, root, "next drain").and(note)},
	)
}

func TestAGuardsBudget(t *testing.T) {
	short := func(c *scenario.Cluster) *scenario.Cluster {
		return c.Deployment("openshift-etcd", "guard", scenario.On("master-0"), scenario.On("master-1")).Budget("openshift-etcd", "etcd-guard-pdb", "guard", 2)
	}
	run(t,
		kase{"in an install", short(healthy().Installing(scenario.Release, 6*minute)), quiet(triage.Progressing)},
		kase{"holding a drain", short(healthy().Rendered("master", hour).Draining("master-0", hour)),
			one(triage.Stuck, "blocker drain-blocked PodDisruptionBudget/openshift-etcd/etcd-guard-pdb", "only 2 of the masters", "Never loosen").without("add a replica")},
	)
}
