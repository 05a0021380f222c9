package mco

import (
	"context"
	"errors"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/triage"
)

type node struct{ *corev1.Node }

func (n node) get(annotation string) string {
	return n.Annotations[triage.MachineConfigAnnotation+annotation]
}

func (n node) failed() bool {
	return n.get("state") == "Degraded" || n.get("state") == "Unreconcilable"
}
func (n node) updating() bool { return n.get("currentConfig") != n.get("desiredConfig") }

func (n node) ready() bool {
	return slices.ContainsFunc(n.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

func (n node) unavailable() bool {
	return !n.ready() || n.Spec.Unschedulable || n.updating() && !n.failed()
}

// rebooting is the Ready condition's message while this package has a node down, which tells it from a dead one.
const rebooting = "node is shutting down"

func (n node) rebooting() bool {
	return slices.ContainsFunc(n.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Message == rebooting })
}

type (
	annotations map[string]string
	steps       map[string]metav1.ConditionStatus
)

// tell is the first stage of a node's update: the node controller sets its desired config.
func (c *controller) tell(ctx context.Context, n node, config string) error {
	return c.annotate(ctx, byController, n, annotations{"desiredConfig": config})
}

// advance takes a node that was told through the next of the other stages, which stand here in their order.
func (c *controller) advance(ctx context.Context, n node) error {
	config := n.get("desiredConfig")
	drain, uncordon := "drain-"+config, "uncordon-"+config
	asked, applied := n.get("desiredDrain"), n.get("lastAppliedDrain")
	switch {
	case !n.ready() && !n.rebooting(), n.failed() && !n.drainTimedOut():
		return nil
	case asked != drain && asked != uncordon:
		return errors.Join(
			c.annotate(ctx, byDaemon, n, annotations{"state": "Working", "desiredDrain": drain}),
			c.reportSteps(ctx, n, steps{"Updated": "False", "UpdatePrepared": "True"}),
		)
	case asked == drain && applied != drain && !n.Spec.Unschedulable:
		return errors.Join(c.cordon(ctx, n, true), c.reportSteps(ctx, n, steps{"Cordoned": "True", "Drained": "Unknown"}))
	case asked == drain && applied != drain:
		return c.drain(ctx, n)
	case asked == drain && !n.rebooting():
		return errors.Join(
			c.reportSteps(ctx, n, steps{"RebootedNode": "Unknown"}),
			c.setReady(ctx, n, corev1.NodeCondition{Status: "False", Reason: "KubeletNotReady", Message: rebooting}),
		)
	case asked == drain:
		return errors.Join(
			c.setReady(ctx, n, corev1.NodeCondition{Status: "True", Reason: "KubeletReady", Message: "kubelet is posting ready status"}),
			c.annotate(ctx, byDaemon, n, annotations{"desiredDrain": uncordon}),
			c.reportSteps(ctx, n, steps{"RebootedNode": "True"}),
		)
	case applied != uncordon:
		return errors.Join(c.cordon(ctx, n, false), c.annotate(ctx, byController, n, annotations{"lastAppliedDrain": uncordon}))
	}
	return errors.Join(
		c.annotate(ctx, byDaemon, n, annotations{"currentConfig": config, "state": "Done"}),
		c.reportSteps(ctx, n, steps{"Updated": "True", "UpdatePrepared": "False", "Cordoned": "False", "Drained": "False", "RebootedNode": "False"}),
	)
}

func (c *controller) annotate(ctx context.Context, manager string, n node, values annotations) error {
	changed := map[string]string{}
	for name, value := range values {
		changed[triage.MachineConfigAnnotation+name] = value
		metav1.SetMetaDataAnnotation(&n.ObjectMeta, triage.MachineConfigAnnotation+name, value)
	}
	return c.patch(ctx, write{manager, nodes, n.Name}, map[string]any{"metadata": map[string]any{"annotations": changed}})
}

// cordon also keeps the taint that Kubernetes puts on a cordoned node.
func (c *controller) cordon(ctx context.Context, n node, cordoned bool) error {
	n.Spec.Unschedulable = cordoned
	return errors.Join(
		c.patch(ctx, write{byController, nodes, n.Name}, map[string]any{"spec": map[string]bool{"unschedulable": cordoned}}),
		c.setTaint(ctx, "kube-controller-manager", n, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule, TimeAdded: &c.now}, cordoned),
	)
}

func (n node) taint(key string) int {
	return slices.IndexFunc(n.Spec.Taints, func(t corev1.Taint) bool { return t.Key == key })
}

func (c *controller) setTaint(ctx context.Context, manager string, n node, taint corev1.Taint, wanted bool) error {
	switch i := n.taint(taint.Key); {
	case wanted == (i >= 0):
		return nil
	case wanted:
		n.Spec.Taints = append(n.Spec.Taints, taint)
	default:
		n.Spec.Taints = slices.Delete(n.Spec.Taints, i, i+1)
	}
	return c.patch(ctx, write{manager, nodes, n.Name}, map[string]any{"spec": map[string]any{"taints": n.Spec.Taints}})
}

func (c *controller) setReady(ctx context.Context, n node, ready corev1.NodeCondition) error {
	ready.Type, ready.LastTransitionTime, ready.LastHeartbeatTime = corev1.NodeReady, c.now, c.now
	others := slices.DeleteFunc(n.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady })
	n.Status.Conditions = append(others, ready)
	return c.patchStatus(ctx, write{"kubelet", nodes, n.Name}, map[string]any{"conditions": n.Status.Conditions})
}

// reportSteps keeps the node's MachineConfigNode, if it has one, in step with its annotations.
func (c *controller) reportSteps(ctx context.Context, n node, changed steps) error {
	object, err := c.client.Resource(nodeSteps).Get(ctx, n.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	report, err := typed[mcfgv1.MachineConfigNode](object)
	if err != nil {
		return err
	}
	for step, status := range changed {
		meta.SetStatusCondition(&report.Status.Conditions, metav1.Condition{Type: step, Status: status, Reason: step, LastTransitionTime: c.now})
	}
	report.Status.ConfigVersion = &mcfgv1.MachineConfigNodeStatusMachineConfigVersion{Current: n.get("currentConfig"), Desired: n.get("desiredConfig")}
	report.Spec.ConfigVersion.Desired = n.get("desiredConfig")
	daemon := write{byDaemon, nodeSteps, n.Name}
	return errors.Join(c.patch(ctx, daemon, map[string]any{"spec": report.Spec}), c.patchStatus(ctx, daemon, report.Status))
}
