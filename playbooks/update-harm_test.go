package playbooks

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/machines"
	"github.com/upgradebot/upgradebot/triage"
)

// replay diagnoses the clusters in turn, each with the memory of those before, as it comes back from a store. Only the first look is deep.
func replay(t *testing.T, polls ...*scenario.Cluster) (d *triage.Diagnosis) {
	t.Helper()
	memory := &triage.Memory{}
	for i, c := range polls {
		d = diagnose(t, c.Source(), triage.Options{Now: c.Now, Deep: i == 0, Memory: memory})
		memory = new(triage.Memory)
		if err := json.Unmarshal([]byte(asJSON(t, d.Memory)), memory); err != nil {
			t.Fatal(err)
		}
	}
	return d
}

func earlier() *scenario.Cluster { return scenario.Healthy(now.Add(-5 * hour)) }

// midway has updated worker-0, and is draining worker-1.
func midway() *scenario.Cluster {
	return healthy().UpdatingWorkers(hour).Updated(40*minute, "worker-0").Draining("worker-1", minute)
}

func finished(ago time.Duration) *scenario.Cluster {
	return healthy().UpdatingWorkers(ago+hour).Updated(ago, scenario.Workers...).PoolSays("worker", "Updating", "False", "", ago)
}

const (
	agent    = "update-harm DaemonSet/security/agent"
	checkout = "update-harm Deployment/shop/checkout"
	updating = "note nodes-updating Node/worker-1"
)

var (
	onWorker0, onWorker2 = scenario.On("worker-0"), scenario.On("worker-2")
	calm                 = one(triage.Progressing, updating)
)

func crashingOn(node string, ago time.Duration, states ...scenario.PodState) scenario.PodState {
	return scenario.On(node, append(states, scenario.Crashing("panic: illegal instruction", ago))...)
}

func shop(c *scenario.Cluster, pods ...scenario.PodState) *scenario.Cluster {
	return c.Deployment("shop", "checkout", pods...)
}

func TestWhatAnUpdateBreaks(t *testing.T) {
	pending := scenario.Unschedulable("0/6 nodes are available: 1 node(s) were unschedulable, 5 Insufficient cpu.", 30*minute)
	noImage := scenario.On("worker-0", scenario.Waiting("ImagePullBackOff", `Back-off pulling image "quay.example.com/shop:v1": manifest unknown`, 30*minute))
	wellShop := func() *scenario.Cluster { return shop(earlier(), onWorker0, onWorker2) }
	for _, k := range []struct {
		name          string
		before, after *scenario.Cluster
		want          want
	}{
		{"a DaemonSet on the first updated node", earlier().Agent(0), midway().Agent(6*minute, "worker-0"),
			one(triage.Stuck, "blocker "+agent, "fails only on updated nodes (worker-0)", "no driver for kernel", "runs well on 2 nodes that have not updated. It was well before").
				and(updating).offering("pause-pool disruptive").withFields("Pausing keeps the update from 1 more node. Node worker-1 was already told to update, and will still finish.")},
		{"two workloads, which have one cause", shop(earlier().Agent(0), onWorker0, onWorker2), shop(midway().Agent(20*minute, "worker-0"), crashingOn("worker-0", 20*minute), onWorker2),
			one(triage.Stuck, "blocker "+agent).and(updating).offering("pause-pool disruptive").withFields(`"alsoAffects":[{"kind":"Deployment","namespace":"shop","name":"checkout"}]`)},
		{"on the masters, which are never paused", earlier().DaemonSet("audit", "tap", scenario.On("master-0"), scenario.On("master-1")),
			healthy().UpdatingNodes(scenario.NextPatch, 25*minute).Updated(10*minute, "master-0").DaemonSet("audit", "tap", crashingOn("master-0", 9*minute), scenario.On("master-1")),
			one(triage.Stuck, "blocker update-harm DaemonSet/audit/tap", "The master pool runs etcd, so no pause is offered")},
		{"a whole Deployment, once the update is over", shop(earlier(), onWorker0), shop(finished(40*minute), noImage),
			one(triage.Degraded, "blocker "+checkout, "has broken since the update began: 0 of 1 pod ready", "It was well before")},
		{"a DeploymentConfig", earlier().DeploymentConfig("shop", "cart", onWorker0, onWorker2), midway().DeploymentConfig("shop", "cart", crashingOn("worker-0", 20*minute), onWorker2),
			one(triage.Stuck, "blocker update-harm DeploymentConfig/shop/cart", "fails only on updated nodes (worker-0)", "illegal instruction").and(updating).offering("pause-pool disruptive")},
		{"a part of a Deployment", wellShop(), shop(finished(40*minute), noImage, onWorker2), one(triage.Healthy, "warning "+checkout, "1 of 2 pods ready")},
		{"on old nodes too", earlier().Agent(0), midway().Agent(20*minute, "worker-0", "worker-2"),
			one(triage.Stuck, "blocker "+agent, "on nodes that have updated, and elsewhere too").and(updating)},
		{"pods that the new release refuses", shop(earlier(), onWorker0), finished(40*minute).PodsRefused("shop", "checkout", `pods "checkout-" is forbidden: violates PodSecurity "restricted:latest"`, 30*minute),
			one(triage.Degraded, "blocker "+checkout, "Its pods are refused", "PodSecurity")},
		{"pods that fit nowhere afterwards", shop(earlier(), onWorker0), shop(finished(40*minute), pending), one(triage.Degraded, "blocker "+checkout, "cpu")},
		{"one more pod than failed before", earlier().Agent(day, "worker-2"), midway().Agent(20*minute, "worker-0", "worker-2"),
			one(triage.Stuck, "blocker "+agent, "fails only on updated nodes (worker-0)").and(updating).offering("pause-pool disruptive")},

		{"broken before, and since moved", shop(earlier(), crashingOn("worker-1", day)), shop(midway(), crashingOn("worker-0", 30*minute)), calm},
		{"as many pods fail as before", earlier().Agent(day, "worker-0"), midway().Agent(30*minute, "worker-0"), calm},
		{"broken after the baseline, and before the update", wellShop(), shop(midway(), crashingOn("worker-2", 4*hour), crashingOn("worker-2", 4*hour)), calm},
		{"a pod that is moving", wellShop(), shop(midway(), scenario.On("worker-0", scenario.Waiting("ContainerCreating", "", minute)), onWorker2), calm},
		{"a slow start on an updated node", wellShop(), shop(midway(), scenario.On("worker-0", scenario.NotReady(9*minute)), onWorker2), calm},
		{"a pod that waits for room while nodes drain", shop(earlier(), onWorker0), shop(midway(), pending), calm},
		{"a node that is just back", earlier().Agent(0), midway().Updated(2*minute, "worker-0").Agent(30*minute, "worker-0"), calm},
		{"its owner's new revision", wellShop(), shop(midway(), crashingOn("worker-0", 30*minute, scenario.Label("pod-template-hash", "new")), onWorker2), calm},
		{"a DeploymentConfig's new revision", earlier().DeploymentConfig("shop", "cart", onWorker0, onWorker2),
			midway().DeploymentConfig("shop", "cart", crashingOn("worker-0", 30*minute, scenario.Label("deployment", "cart-4")), onWorker2), calm},
		{"a workload that is new", earlier(), shop(midway(), crashingOn("worker-0", 30*minute)).With(func(c *scenario.Cluster) {
			scenario.Get[appsv1.Deployment](c, triage.Deployments.Resource, "shop", "checkout").CreationTimestamp = c.Ago(30 * minute)
		}), calm},
		{"workloads that were unread before", wellShop().Unread(triage.Deployments.Resource), shop(midway(), crashingOn("worker-0", 30*minute)), calm},
		{"no update", wellShop(), shop(healthy(), crashingOn("worker-0", 30*minute)), quiet(triage.Healthy)},
	} {
		t.Run(k.name, func(t *testing.T) { k.want.check(t, replay(t, k.before, k.after)) })
	}
}

func TestAWorkloadThatIsDownOnItsOwnNewRevisionIsNotBlamedOnTheUpdate(t *testing.T) {
	const caveat = "the cause may be that and not the update"
	own, harmed := one(triage.Healthy, "warning "+checkout, caveat), one(triage.Degraded, "blocker "+checkout).without(caveat)
	const failing, other = "checkout-6bd9bd869b", "checkout-5f74f4cd6"
	for _, k := range []struct {
		name, status, reason, replicaSet string
		deployed                         time.Duration
		want                             want
	}{
		{"given up", "False", "ProgressDeadlineExceeded", failing, 20 * minute, own},
		{"given up before the update", "False", "ProgressDeadlineExceeded", failing, day, harmed},
		{"under way", "True", "ReplicaSetUpdated", failing, 20 * minute, own},
		{"under way, and the old revision fails", "True", "ReplicaSetUpdated", other, 20 * minute, harmed},
		{"finished", "True", "NewReplicaSetAvailable", failing, 20 * minute, harmed},
		{"never noted", "True", "NewReplicaSetAvailable", other, 20 * minute, own},
		{"never noted, and before the update", "True", "NewReplicaSetAvailable", other, day, harmed},
	} {
		t.Run(k.name, func(t *testing.T) {
			c := shop(finished(40*minute), crashingOn("worker-0", 30*minute))
			for _, o := range c.Objects() {
				if d, ok := o.Value.(*appsv1.Deployment); ok && d.Name == "checkout" {
					o.Owned = []scenario.Ownership{{Manager: "helm", Path: []string{"spec", "template"}, At: c.Ago(k.deployed).Time}}
					d.Status.Conditions = []appsv1.DeploymentCondition{{
						Type: appsv1.DeploymentProgressing, Status: corev1.ConditionStatus(k.status), Reason: k.reason,
						Message: fmt.Sprintf("ReplicaSet %q", k.replicaSet), LastTransitionTime: c.Ago(k.deployed),
					}}
				}
			}
			k.want.check(t, replay(t, shop(earlier(), onWorker0), c))
		})
	}

	statefulSet := func(podRevision string) *triage.Diagnosis {
		const set = "{metadata: {namespace: db, name: pg}, spec: {replicas: 1, selector: {matchLabels: {app: pg}}}, status: {currentRevision: old, %s}}"
		return replay(t, earlier().AddYAML(kinds.StatefulSet, set, "updateRevision: old, readyReplicas: 1"),
			finished(40*minute).AddYAML(kinds.StatefulSet, set, "updateRevision: new").
				Pod("db", "pg-0", "pg", crashingOn("worker-0", 30*minute, scenario.Label("controller-revision-hash", podRevision))))
	}
	one(triage.Healthy, "warning update-harm StatefulSet/db/pg", caveat).check(t, statefulSet("new"))
	one(triage.Degraded, "blocker update-harm StatefulSet/db/pg").without(caveat).check(t, statefulSet("old"))
}

func TestWithoutAMemoryItTakesTwoUpdatedNodes(t *testing.T) {
	run(t,
		kase{"two", scenario.HarmedWorkers(now), one(triage.Stuck, "blocker "+agent, "(worker-0 and worker-1)").
			and("note nodes-updating Node/worker-2").offering("pause-pool disruptive").without("well before")},
		kase{"one", midway().Agent(30*minute, "worker-0"), calm},
		kase{"one of each", scenario.HarmedWorkers(now).Agent(30*minute, "worker-0", "worker-3"), one(triage.Progressing, "note nodes-updating Node/worker-2")},
	)
}

func TestItsOwnPauseIsPartOfTheHarmUntilThatIsMended(t *testing.T) {
	paused := func() *scenario.Cluster {
		return healthy().UpdatingWorkers(hour).Updated(40*minute, "worker-0", "worker-1").Paused("worker", "upgradebot", 20*minute)
	}
	broken := paused().Agent(30*minute, "worker-0", "worker-1")
	d := replay(t, earlier().Agent(0), midway().Agent(10*minute, "worker-0"), broken)
	one(triage.Degraded, "blocker "+agent, "upgradebot has paused the worker pool, which holds back 1 node").check(t, d)

	// The second node's pod has yet to crash.
	d = replay(t, earlier().Agent(0), midway().Agent(10*minute, "worker-0"), paused().Agent(30*minute, "worker-0"))
	one(triage.Degraded, "blocker "+agent, "upgradebot has paused the worker pool").check(t, d)

	d = replay(t, earlier().Agent(0), broken, paused().Agent(30*minute, "worker-0", "worker-1").Unread(triage.DaemonSets.Resource))
	one(triage.Held, "warning paused-pool MachineConfigPool/worker", "No resume is offered: DaemonSet security/agent").check(t, d)

	d = replay(t, earlier().Agent(0), broken, paused().Agent(0))
	one(triage.Held, "warning paused-pool MachineConfigPool/worker", "still paused by upgradebot").offering("resume-pool disruptive").check(t, d)
}

func TestWhatBrokeStaysReportedAndTheWatchEnds(t *testing.T) {
	later := func(c *scenario.Cluster, by time.Duration) *scenario.Cluster {
		c.Now = c.Now.Add(by)
		return c
	}
	before, broken := shop(earlier().Agent(0), onWorker0), func() *scenario.Cluster { return shop(finished(40*minute), crashingOn("worker-0", 30*minute)) }

	d := replay(t, before, broken().Agent(0), later(broken().Agent(0), 3*hour), later(broken().Agent(30*minute, "worker-0", "worker-1"), 4*hour))
	one(triage.Healthy, "warning "+checkout).check(t, d)
	if d.Comparison != nil {
		t.Errorf("four hours later it still compares: %+v", d.Comparison)
	}

	d = replay(t, before, broken(), later(broken().Unread(triage.Deployments.Resource), 10*minute))
	if c := d.Comparison; len(c.Broken) != 1 || !slices.Contains(c.NotCompared, "Deployment") || len(d.BlindSpots) == 0 {
		t.Errorf("with Deployments unread the comparison is %+v, and the blind spots are %v", c, d.BlindSpots)
	}
}

func TestAnUpdateThatEndedUnseenIsStillCompared(t *testing.T) {
	// The bot saw the update under way, and then nothing until some time after its end.
	back := func(outage time.Duration) *triage.Diagnosis {
		after := scenario.Healthy(now.Add(outage)).UpdatingWorkers(outage+hour).Updated(outage-hour, scenario.Workers...).PoolSays("worker", "Updating", "False", "", outage-hour)
		return replay(t, shop(earlier(), onWorker0), shop(midway(), onWorker0), shop(after, crashingOn("worker-0", 3*hour)))
	}
	one(triage.Degraded, "blocker "+checkout).check(t, back(5*hour))
	if d := back(3 * day); len(d.Findings) > 0 || d.Comparison == nil || !d.Comparison.Before.IsZero() {
		t.Errorf("days later, it finds %q with the comparison %+v; want nothing to compare with", roots(d), d.Comparison)
	}
}

type alerting struct {
	triage.Source
	firing []triage.Alert
}

func (a alerting) Alerts(context.Context) ([]triage.Alert, error) { return a.firing, nil }

func TestAlertsAddOnsAndMachinesAreCompared(t *testing.T) {
	old := triage.Alert{Name: "DiskSlow", Object: triage.Pods.Ref("db", "pg-1"), Since: now.Add(-day)}
	moved := triage.Alert{Name: "DiskSlow", Object: triage.Pods.Ref("db", "pg-2"), Since: now.Add(-30 * minute)}
	fresh := triage.Alert{Name: "RoutesMissing", Summary: "Pods have lost their routes.", Object: triage.Nodes.Ref("", "worker-0"), Since: now.Add(-30 * minute)}
	ofReboots := triage.Alert{Name: "TargetDown", Object: triage.Ref{Kind: "Namespace", Name: "db"}, Since: now.Add(-30 * minute)}
	compare := func(before, after *scenario.Cluster, firing ...triage.Alert) *triage.Diagnosis {
		memory := diagnose(t, alerting{before.Source(), []triage.Alert{old}}, triage.Options{Now: before.Now, Deep: true, Memory: &triage.Memory{}}).Memory
		return diagnose(t, alerting{after.Source(), firing}, triage.Options{Deep: true, Memory: memory})
	}
	one(triage.Progressing, "warning update-harm Node/worker-0", "Alert RoutesMissing has begun to fire", "lost their routes").and(updating).
		check(t, compare(earlier(), midway(), moved, fresh, ofReboots))

	unresolved := func(ago time.Duration) string {
		return healthy().Condition("ResolutionFailed", "True", "ConstraintsNotSatisfiable", "no operators found in channel stable", ago)
	}
	failed := func(c *scenario.Cluster, node string) *scenario.Cluster {
		return c.MachineOf("worker-1", "", "phase: Running").Machine(node, "worker", 50*minute, "", `phase: Failed, errorMessage: "boot image is too old"`)
	}
	d := compare(failed(earlier(), "old").Subscribed("logging", "loki", unresolved(day)),
		failed(failed(finished(40*minute), "old"), "new").Subscribed("logging", "loki", unresolved(30*minute)).Subscribed("mesh", "istio", unresolved(30*minute)))
	if got := lists.Map(d.Comparison.Broken, triage.Ref.String); !slices.Equal(got, []string{"Subscription/mesh/istio", "Machine/openshift-machine-api/new"}) || d.Comparison.UnwellBefore != 3 {
		t.Errorf("newly broken: %q, of %+v", got, d.Comparison)
	}

	subscriptions := triage.Resource{Group: "operators.coreos.com", Version: "v1alpha1", Kind: "Subscription", Plural: "subscriptions", Namespaced: true}
	unread := failed(finished(40*minute), "new").Subscribed("mesh", "istio", unresolved(30*minute)).Unread(subscriptions, machines.Machines.Resource).Source()
	if later := diagnose(t, unread, triage.Options{Deep: true, Memory: d.Memory}); !slices.Equal(later.Comparison.Broken, d.Comparison.Broken) {
		t.Errorf("with add-ons and Machines unread, only these are still broken: %v", later.Comparison.Broken)
	}
}

func TestTheRisksOfAnUpdateOutlastItsStart(t *testing.T) {
	before := earlier().Risky(scenario.NextPatch, "LostRoutes: Pods lose their routes.", "OnlyOnAzure: Disks detach.").Risky(scenario.NextMinor, "Later: Not this update.")
	d := replay(t, before, midway(), finished(minute))
	if risks := d.KnownRisks; len(risks) != 1 || risks[0].Name != "LostRoutes" || risks[0].URL != "https://issues.example.com/LostRoutes" {
		t.Errorf("the known risks are %+v", risks)
	}
}

func TestAnotherClustersMemoryIsDropped(t *testing.T) {
	other := shop(earlier(), onWorker0)
	other.Version().Spec.ClusterID = "another"
	if d := replay(t, other, shop(midway(), crashingOn("worker-0", 30*minute))); !d.Comparison.Before.IsZero() || d.Verdict != triage.Progressing {
		t.Errorf("it is %s, and compares with %s", d.Verdict, d.Comparison.Before)
	}
}
