package mco

import (
	"context"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// syncVersion finishes the machine-config operator once the required pools are updated, and one stage later the
// ClusterVersion. Until then both keep what they last said, Degraded included, as the real ones do.
func (c *controller) syncVersion(ctx context.Context, allPools []*mcfgv1.MachineConfigPool) error {
	versions, err := list[configv1.ClusterVersion](ctx, c, clusterVersions)
	if err != nil || len(versions) == 0 || !underWay(versions[0]) || slices.ContainsFunc(allPools, holdsUpdate) {
		return err
	}
	version, target := versions[0], versions[0].Status.History[0].Version
	all, err := list[configv1.ClusterOperator](ctx, c, operators)
	if err != nil {
		return err
	}
	behind := slices.DeleteFunc(all, func(o *configv1.ClusterOperator) bool { return done(o, target) })
	switch {
	case len(behind) == 0:
		return c.finishVersion(ctx, version)
	case len(behind) == 1 && behind[0].Name == "machine-config":
		return c.finishOperator(ctx, behind[0], target)
	}
	return nil
}

func underWay(version *configv1.ClusterVersion) bool {
	return len(version.Status.History) > 0 && version.Status.History[0].State == configv1.PartialUpdate
}

func holdsUpdate(pool *mcfgv1.MachineConfigPool) bool {
	return pool.Status.DegradedMachineCount > 0 || triage.RequiredForUpgrade(pool) && pool.Status.ReadyMachineCount < pool.Status.MachineCount
}

func done(operator *configv1.ClusterOperator, target string) bool {
	troubled := slices.ContainsFunc(operator.Status.Conditions, func(c configv1.ClusterOperatorStatusCondition) bool {
		return c.Type == "Available" && c.Status != "True" || c.Type == "Degraded" && c.Status != "False"
	})
	return !troubled && slices.Contains(operator.Status.Versions, configv1.OperandVersion{Name: "operator", Version: target})
}

func (c *controller) finishOperator(ctx context.Context, operator *configv1.ClusterOperator, target string) error {
	return c.patchStatus(ctx, write{"machine-config-operator", operators, operator.Name}, configv1.ClusterOperatorStatus{
		Versions: []configv1.OperandVersion{{Name: "operator", Version: target}},
		Conditions: c.settle(operator.Status.Conditions, []configv1.ClusterOperatorStatusCondition{
			{Type: "Available", Status: "True", Reason: "AsExpected"},
			{Type: "Progressing", Status: "False", Message: "Cluster version is " + target},
			{Type: "Degraded", Status: "False"},
		}),
	})
}

func (c *controller) finishVersion(ctx context.Context, version *configv1.ClusterVersion) error {
	status, latest := &version.Status, &version.Status.History[0]
	latest.State, latest.CompletionTime = configv1.CompletedUpdate, &c.now
	status.Conditions = c.settle(status.Conditions, []configv1.ClusterOperatorStatusCondition{
		{Type: "Available", Status: "True", Message: "Done applying " + latest.Version},
		{Type: "Progressing", Status: "False", Message: "Cluster version is " + latest.Version},
		{Type: "Failing", Status: "False"},
	})
	return c.patchStatus(ctx, write{"cluster-version-operator", clusterVersions, version.Name}, status)
}

// settle replaces conditions by type, and keeps the time of one whose status is the same.
func (c *controller) settle(conditions, wanted []configv1.ClusterOperatorStatusCondition) []configv1.ClusterOperatorStatusCondition {
	for _, condition := range wanted {
		condition.LastTransitionTime = c.now
		i := slices.IndexFunc(conditions, func(old configv1.ClusterOperatorStatusCondition) bool { return old.Type == condition.Type })
		if i < 0 {
			conditions = append(conditions, condition)
			continue
		}
		if conditions[i].Status == condition.Status {
			condition.LastTransitionTime = conditions[i].LastTransitionTime
		}
		conditions[i] = condition
	}
	return conditions
}
