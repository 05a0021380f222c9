package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	mcfgclient "github.com/openshift/client-go/machineconfiguration/clientset/versioned/typed/machineconfiguration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/internal/rollout"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/mco"
	"github.com/upgradebot/upgradebot/lab/postgres"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/triage"
)

// An upgradeReplay is a cluster whose workloads the real controllers and the real scheduler keep, watched by the bot
// with its default patience. The kubelets and the machine-config operator are stand-ins.
type upgradeReplay struct {
	*bottest.Bot
	t        *testing.T
	server   *kube.Server
	client   kubernetes.Interface
	kubelets rollout.Kubelets
	running  *bottest.Run
	built    time.Time
}

// withWorkloads has an agent on each worker, a shop that runs, and a legacy service that never has.
func withWorkloads(now time.Time) *scenario.Cluster {
	pod := scenario.On("worker-0")
	c := scenario.Healthy(now).Agent(0).Deployment("shop", "web", pod, pod, pod).Deployment("shop", "legacy", pod, pod).Remove(triage.Pods.Resource, "", "")
	onWorkers := map[string]string{"node-role.kubernetes.io/worker": ""}
	for _, o := range c.Objects() {
		switch object := o.Value.(type) {
		case *corev1.Node:
			object.Status.Allocatable = corev1.ResourceList{corev1.ResourcePods: resource.MustParse("250")}
		case *appsv1.DaemonSet:
			object.Spec.Template.Spec.NodeSelector = onWorkers
		case *appsv1.Deployment:
			if object.Namespace == "shop" {
				object.Spec.Template.Spec.NodeSelector = onWorkers
			}
		}
	}
	return c
}

func newUpgradeReplay(t *testing.T, config string, agentBreaks bool) *upgradeReplay {
	r := &upgradeReplay{t: t, server: kube.New(t), built: time.Now()}
	cluster := withWorkloads(r.built)
	agent := rollout.AgentCrashesOnUpdatedNodes(cluster.Pool("worker").Spec.Configuration.Name)
	r.client, r.kubelets = kubernetes.NewForConfigOrDie(r.server.Config()), rollout.Kubelets{Server: r.server, Crash: func(pod *corev1.Pod, node *corev1.Node) string {
		if pod.Labels["app"] == "legacy" || pod.Labels["release"] == "bad" {
			return "no licence"
		} else if agentBreaks {
			return agent(pod, node)
		}
		return ""
	}}
	r.check(errors.Join(r.server.Apply(t.Context(), cluster), r.server.StartScheduling(t.Context())))
	r.settle()
	r.Bot = bottest.New(t, bottest.Options{Clusters: map[string]*rest.Config{"prod-east": r.server.Config()}, Config: config})
	r.running = r.Start()
	r.running.AwaitPolls(1)
	return r
}

func (r *upgradeReplay) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *upgradeReplay) pods() []corev1.Pod {
	return must(r.client.CoreV1().Pods("").List(r.t.Context(), metav1.ListOptions{})).Items
}

// settle waits until every pod is there and placed, and its workload's status has counted it.
func (r *upgradeReplay) settle() {
	r.t.Helper()
	r.check(wait.PollUntilContextTimeout(r.t.Context(), 100*time.Millisecond, labslack.Patience, true, func(ctx context.Context) (bool, error) {
		changed, err := r.kubelets.Sync(ctx)
		var placed, ready int32
		for _, pod := range r.pods() {
			if len(pod.Status.ContainerStatuses) > 0 {
				if placed++; pod.Status.ContainerStatuses[0].Ready {
					ready++
				}
			}
		}
		agent := must(r.client.AppsV1().DaemonSets("security").Get(ctx, "agent", metav1.GetOptions{})).Status
		wanted, counted := int32(len(scenario.Workers)), agent.NumberReady
		for _, d := range must(r.client.AppsV1().Deployments("").List(ctx, metav1.ListOptions{})).Items {
			wanted, counted = wanted+*d.Spec.Replicas, counted+d.Status.ReadyReplicas
		}
		return !changed && placed == wanted && ready == counted, err
	}))
}

// begin moves the cluster an hour on, one object at a time. No real cluster is ever halfway through that, so the bot does not watch.
func (r *upgradeReplay) begin(update func(*scenario.Cluster) *scenario.Cluster) {
	r.running.Stop()
	r.check(rollout.Become(r.t.Context(), r.server.Client(), withWorkloads(r.built), update(withWorkloads(r.built))))
	r.check(r.server.AwaitCaches(r.t.Context()))
	r.running = r.Start()
}

// step moves the nodes on, and lets the bot see the evicted pods on their way. It returns how many those were.
func (r *upgradeReplay) step() (evicted int) {
	ctx := r.t.Context()
	r.check(mco.Step(ctx, r.server.Client()))
	for _, pod := range r.pods() {
		if must(r.client.CoreV1().Nodes().Get(ctx, pod.Spec.NodeName, metav1.GetOptions{})).Spec.Unschedulable && pod.Labels["app"] != "agent" {
			r.check(r.client.CoreV1().Pods(pod.Namespace).EvictV1(ctx, &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}))
			evicted++
		}
	}
	if evicted > 0 {
		r.running.AwaitPolls(2)
	}
	r.settle()
	return evicted
}

// age makes it look as if the nodes that are up, and the pods that crash, had been so for 20 minutes, and lets the bot see that.
func (r *upgradeReplay) age() {
	ctx, options := r.t.Context(), metav1.PatchOptions{FieldManager: "kubelet"}
	patch := fmt.Appendf(nil, `{"status":{"conditions":[{"type":"Ready","lastTransitionTime":%q}]}}`, time.Now().Add(-20*time.Minute).UTC().Format(time.RFC3339))
	for _, pod := range r.pods() {
		if pod.Status.ContainerStatuses[0].RestartCount > 0 {
			must(r.client.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.StrategicMergePatchType, patch, options, "status"))
			must(r.client.CoreV1().Nodes().Patch(ctx, pod.Spec.NodeName, types.StrategicMergePatchType, patch, options, "status"))
		}
	}
	r.running.AwaitPolls(2)
}

func (r *upgradeReplay) workers() *mcfgv1.MachineConfigPool {
	return must(mcfgclient.NewForConfigOrDie(r.server.Config()).MachineConfigPools().Get(r.t.Context(), "worker", metav1.GetOptions{}))
}

// stepUntilUpdated goes on until so many workers are done, and returns how many pods were evicted.
func (r *upgradeReplay) stepUntilUpdated(workers int32) (evicted int) {
	r.t.Helper()
	for range 10 {
		if r.workers().Status.UpdatedMachineCount == workers {
			return evicted
		}
		evicted += r.step()
	}
	r.t.Fatalf("the pool has %d updated nodes, want %d", r.workers().Status.UpdatedMachineCount, workers)
	return evicted
}

func TestAHealthyUpgradeWithOldFaultsIsOneMessage(t *testing.T) {
	r := newUpgradeReplay(t, "store: "+postgres.Database(t), false)
	r.begin(func(c *scenario.Cluster) *scenario.Cluster { return c.UpdatingNodes(scenario.NextPatch, time.Minute) })
	for workers := range int32(3) {
		if r.stepUntilUpdated(workers+1) == 0 {
			t.Errorf("the drain of worker %d moved no pod", workers)
		}
		r.age()
	}
	r.step()

	r.Slack.WaitMessage(t, "✅ prod-east: upgraded", "Nothing that was well before has broken. Already unwell before: 1.")
	r.age()
	r.running.AwaitDelivered()
	if len(r.Slack.All()) != 1 {
		t.Errorf("want one message and no reply, got\n%s", r.Slack.Transcript())
	}
}

// deploy gives the shop a release, and waits until it has only pods of that one.
func (r *upgradeReplay) deploy(release string) {
	const patch = `{"spec": {"strategy": {"type": "Recreate", "rollingUpdate": null}, "template": {"metadata": {"labels": {"release": %q}}}}}`
	must(r.client.AppsV1().Deployments("shop").Patch(r.t.Context(), "web", types.MergePatchType, fmt.Appendf(nil, patch, release), metav1.PatchOptions{FieldManager: "argocd-controller"}))
	r.running.Await("the shop has release "+release, func() bool {
		r.settle()
		return slices.ContainsFunc(r.pods(), func(pod corev1.Pod) bool { return pod.Labels["release"] == release })
	})
	r.settle()
}

func TestABadDeployDuringAnUpgradeNamesItsClientAndIsNoBlocker(t *testing.T) {
	for name, releases := range map[string][]string{
		"a new release": {"bad"},
		// The controller goes on saying that the good one has rolled out.
		"a return to an earlier one": {"bad", "good", "bad"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newUpgradeReplay(t, "", false)
			r.begin(func(c *scenario.Cluster) *scenario.Cluster { return c.UpdatingNodes(scenario.NextPatch, time.Minute) })
			r.Slack.WaitMessage(t, "prod-east: upgrading")
			for _, release := range releases {
				r.deploy(release)
			}
			r.age()
			incident := r.Slack.WaitMessage(t, "🟡", "Deployment shop/web has broken", "the cause may be that and not the update")
			r.Slack.WaitReply(t, incident, "last written by Argo CD")
		})
	}
}

func TestADaemonSetThatCrashesOnUpdatedWorkersIsCaughtAndThePoolPaused(t *testing.T) {
	r := newUpgradeReplay(t, "", true)
	r.begin(func(c *scenario.Cluster) *scenario.Cluster { return c.UpdatingWorkers(time.Minute) })
	r.step()
	r.Slack.WaitMessage(t, "prod-east: upgrading")

	// One updated node proves nothing without the baseline, which the new process has only from the store.
	r.running.Stop()
	r.running = r.Start()
	r.stepUntilUpdated(1)
	r.step()
	r.age()
	incident := r.Slack.WaitMessage(t, "prod-east: upgrade to 4.19.12 is breaking workloads", "DaemonSet security/agent fails only on updated nodes (worker-0)",
		"It was well before", "Node worker-1 was already told to update, and will still finish", "[Pause worker pool]")

	r.Slack.WaitConnected(t, 2)
	must(r.Slack.Click(labslack.Approver, incident, "Pause worker pool"))
	applied := r.Slack.WaitReply(t, incident, "still rebooting: worker-1", "[Undo]")
	if pool := r.workers(); !pool.Spec.Paused || triage.Owners(pool, "spec", "paused")[0].Manager != "upgradebot" {
		t.Fatalf("paused is %v, by %v", pool.Spec.Paused, triage.Owners(pool, "spec", "paused"))
	}
	r.stepUntilUpdated(2)
	r.step()
	r.age()
	r.Slack.WaitMessage(t, "(worker-0 and worker-1)", "upgradebot has paused the worker pool, which holds back 1 node")
	if status := r.workers().Status; status.UpdatedMachineCount != 2 || status.UnavailableMachineCount != 0 {
		t.Errorf("the third worker was not spared: %+v", status)
	}

	must(r.Slack.Click(labslack.Approver, applied, "Undo"))
	r.running.Await("the pool is resumed", func() bool { return !r.workers().Spec.Paused })
	r.stepUntilUpdated(3)
	r.Slack.WaitMessage(t, "prod-east: upgraded", "Newly broken: DaemonSet security/agent.")
	r.running.AwaitDelivered()
	if len(r.Slack.Messages(labslack.Channel)) != 2 || strings.Contains(r.Slack.Transcript(), "Resolved") {
		t.Errorf("want the upgrade's message and one open incident, got\n%s", r.Slack.Transcript())
	}
}
