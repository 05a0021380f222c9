package mco

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// members returns the nodes that the pool manages: master beats a custom pool, which beats worker.
func members(pool *mcfgv1.MachineConfigPool, all []*mcfgv1.MachineConfigPool, candidates []*corev1.Node) (found []node) {
	rank := map[string]int{"master": 1, "worker": -1}
	for _, n := range candidates {
		outranked := slices.ContainsFunc(all, func(other *mcfgv1.MachineConfigPool) bool {
			return other != pool && rank[other.Name] >= rank[pool.Name] && selects(other, n)
		})
		if selects(pool, n) && !outranked {
			found = append(found, node{n})
		}
	}
	return found
}

func selects(pool *mcfgv1.MachineConfigPool, n *corev1.Node) bool {
	selector, err := metav1.LabelSelectorAsSelector(pool.Spec.NodeSelector)
	return err == nil && selector.Matches(labels.Set(n.Labels))
}

// waiting marks the nodes whose turn has not come, so that evicted pods go to updated ones.
var waiting = corev1.Taint{Key: "UpdateInProgress", Effect: corev1.TaintEffectPreferNoSchedule}

// syncPool lets a node that was already told finish, even in a paused pool, as the real operator does. A node that
// finishes frees its place only in the next stage, so between two nodes none is chosen.
func (c *controller) syncPool(ctx context.Context, pool *mcfgv1.MachineConfigPool, members []node) (err error) {
	target := pool.Spec.Configuration.Name
	capacity := maxUnavailable(pool, len(members))
	for _, n := range members {
		if n.unavailable() || n.failed() {
			capacity--
		}
		if n.updating() {
			err = errors.Join(err, c.advance(ctx, n))
		}
	}
	if pool.Spec.Paused {
		return errors.Join(err, c.reportPool(ctx, pool, members))
	}
	for _, n := range members {
		if capacity > 0 && n.get("desiredConfig") != target && !n.unavailable() && !n.failed() {
			capacity--
			err = errors.Join(err, c.tell(ctx, n, target))
		}
		err = errors.Join(err, c.setTaint(ctx, byController, n, waiting, n.get("desiredConfig") != target))
	}
	return errors.Join(err, c.reportPool(ctx, pool, members))
}

func maxUnavailable(pool *mcfgv1.MachineConfigPool, size int) int {
	allowed, _ := intstr.GetScaledValueFromIntOrPercent(pool.Spec.MaxUnavailable, size, false) // 0 if unset
	return max(allowed, 1)
}

func (c *controller) reportPool(ctx context.Context, pool *mcfgv1.MachineConfigPool, members []node) error {
	before, status, target := pool.Status.DeepCopy(), &pool.Status, pool.Spec.Configuration.Name
	count := func(is func(node) bool) int32 {
		return int32(len(members) - len(slices.DeleteFunc(slices.Clone(members), is)))
	}
	updated := func(n node) bool { return n.get("currentConfig") == target && n.get("state") == "Done" }
	status.MachineCount = int32(len(members))
	status.UpdatedMachineCount = count(updated)
	status.ReadyMachineCount = count(func(n node) bool { return updated(n) && !n.unavailable() })
	status.UnavailableMachineCount = count(node.unavailable)

	done := status.ReadyMachineCount == status.MachineCount
	if done {
		status.Configuration = pool.Spec.Configuration
	}
	var updatedMessage, updatingMessage string
	switch {
	case done:
		updatedMessage = "All nodes are updated with MachineConfig " + target
	case pool.Spec.Paused:
		updatingMessage = "Pool is paused; will not update to MachineConfig " + target
	default:
		updatingMessage = "All nodes are updating to MachineConfig " + target
	}
	c.setPoolCondition(status, mcfgv1.MachineConfigPoolUpdated, done, updatedMessage)
	c.setPoolCondition(status, mcfgv1.MachineConfigPoolUpdating, !done && !pool.Spec.Paused, updatingMessage)
	if status.DegradedMachineCount = count(node.failed); status.DegradedMachineCount != before.DegradedMachineCount {
		c.reportFailures(status, members)
	}
	if reflect.DeepEqual(before, status) {
		return nil
	}
	status.ObservedGeneration = pool.Generation
	return c.patchStatus(ctx, write{byController, pools, pool.Name}, status)
}

func (c *controller) reportFailures(status *mcfgv1.MachineConfigPoolStatus, members []node) {
	var reports []string
	for _, n := range members {
		if n.failed() {
			reports = append(reports, fmt.Sprintf("Node %s is reporting: %q", n.Name, n.get("reason")))
		}
	}
	c.setPoolCondition(status, mcfgv1.MachineConfigPoolNodeDegraded, len(reports) > 0, strings.Join(reports, ", "))
	c.setPoolCondition(status, mcfgv1.MachineConfigPoolDegraded, len(reports) > 0, "")
}

func (c *controller) setPoolCondition(status *mcfgv1.MachineConfigPoolStatus, kind mcfgv1.MachineConfigPoolConditionType, holds bool, message string) {
	condition := mcfgv1.MachineConfigPoolCondition{Type: kind, Status: corev1.ConditionFalse, Message: message, LastTransitionTime: c.now}
	if holds {
		condition.Status = corev1.ConditionTrue
	}
	i := slices.IndexFunc(status.Conditions, func(old mcfgv1.MachineConfigPoolCondition) bool { return old.Type == kind })
	if i < 0 {
		status.Conditions = append(status.Conditions, condition)
	} else if status.Conditions[i].Status != condition.Status {
		status.Conditions[i] = condition
	} else {
		status.Conditions[i].Message = message
	}
}
