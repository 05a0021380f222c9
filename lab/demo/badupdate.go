package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/upgradebot/upgradebot/lab/internal/rollout"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
)

// beforeBadUpdate has enough workers for the update to be still under way when somebody looks. One workload is broken already.
func beforeBadUpdate(now time.Time) *scenario.Cluster {
	c := scenario.Healthy(now)
	for i := len(scenario.Workers); i < 24; i++ {
		c.AddNode(fmt.Sprintf("worker-%d", i), "worker")
	}
	return c.Agent(0).Deployment("shop", "legacy", scenario.On("worker-0", scenario.Crashing(legacyCrash, 72*time.Hour)))
}

const legacyCrash = "the licence has expired"

// startBadUpdate begins an update whose new kernel the agent cannot work with. It returns one step of the kubelets.
func startBadUpdate(ctx context.Context, server *kube.Server, built time.Time) (step func(context.Context) error, err error) {
	before := beforeBadUpdate(built)
	agent := rollout.AgentCrashesOnUpdatedNodes(before.Pool("worker").Spec.Configuration.Name)
	kubelets := rollout.Kubelets{Server: server, Crash: func(pod *corev1.Pod, node *corev1.Node) string {
		if pod.Labels["app"] == "legacy" {
			return legacyCrash
		}
		return agent(pod, node)
	}}
	client, err := kubernetes.NewForConfig(server.Config())
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		_, err := kubelets.Sync(ctx)
		return errors.Join(err, countAgents(ctx, client))
	}, rollout.Become(ctx, server.Client(), before, beforeBadUpdate(built).UpdatingWorkers(0))
}

// countAgents stands in for the DaemonSet controller, which the demo does without.
func countAgents(ctx context.Context, client kubernetes.Interface) error {
	pods, err := client.CoreV1().Pods("security").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	ready := slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return !pod.Status.ContainerStatuses[0].Ready })
	patch := fmt.Appendf(nil, `{"status":{"numberReady":%d,"numberAvailable":%[1]d}}`, len(ready))
	_, err = client.AppsV1().DaemonSets("security").Patch(ctx, "agent", types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	return err
}
