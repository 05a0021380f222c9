package triage

import (
	"cmp"
	"slices"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/internal/versions"
)

// Upgrade returns the update that is wanted or under way, or nil.
func (c *Cluster) Upgrade() *Upgrade { return c.upgrade }

// Updating reports whether the cluster-version operator has accepted a release and not yet completed it.
func (c *Cluster) Updating() bool {
	history := c.version.Status.History
	if len(history) == 0 {
		return c.VersionCondition(configv1.OperatorProgressing).Status == configv1.ConditionTrue
	}
	return history[0].State != configv1.CompletedUpdate
}

// Requested returns the release that spec.desiredUpdate asks for, if the cluster has not accepted it yet.
func (c *Cluster) Requested() (release string, ok bool) {
	wanted, status := c.version.Spec.DesiredUpdate, c.version.Status
	if wanted == nil {
		return "", false
	}
	// Old builds move status.desired before they accept a release, so history is the better witness.
	accepted := configv1.UpdateHistory{Version: status.Desired.Version, Image: status.Desired.Image}
	if len(status.History) > 0 {
		accepted = status.History[0]
	}
	switch {
	case wanted.Version != "" && accepted.Version != "" && wanted.Version != accepted.Version:
		return wanted.Version, true
	case wanted.Image != "" && accepted.Image != "" && wanted.Image != accepted.Image:
		refused := c.VersionCondition("ReleaseAccepted").Status == configv1.ConditionFalse
		return cmp.Or(wanted.Version, wanted.Image), wanted.Version == "" || refused
	}
	return "", false
}

// Completed returns the last release that the control plane completed, or "" during an install.
func (c *Cluster) Completed() string { return lastCompleted(c.version.Status.History) }

func lastCompleted(history []configv1.UpdateHistory) string {
	for _, entry := range history {
		if entry.State == configv1.CompletedUpdate {
			return entry.Version
		}
	}
	return ""
}

func (c *Cluster) findUpgrade() *Upgrade {
	status := c.version.Status
	var newest configv1.UpdateHistory
	if len(status.History) > 0 {
		newest = status.History[0]
	}
	upgrade := &Upgrade{From: c.Completed(), To: cmp.Or(newest.Version, status.Desired.Version, newest.Image), StartedAt: newest.StartedTime.UTC()}
	requested, wanted := c.Requested()
	switch {
	case c.Updating() && upgrade.From == "":
		upgrade.Phase = PhaseInstalling
	case c.Updating():
		upgrade.Phase = PhaseControlPlane
	case wanted:
		upgrade.To, upgrade.Phase, upgrade.StartedAt = requested, PhaseRequested, time.Time{}
	case len(status.History) > 1 && slices.ContainsFunc(c.pools, c.LeftBehind):
		upgrade.From, upgrade.Phase = lastCompleted(status.History[1:]), PhaseWorkers
	default:
		return nil
	}
	return upgrade
}

// LeftBehind reports whether a pool has had work pending since before the control plane completed its last update,
// which tells the tail of an upgrade from a later change of config.
func (c *Cluster) LeftBehind(pool *mcfgv1.MachineConfigPool) bool {
	history := c.version.Status.History
	if c.Updating() || len(history) < 2 || history[0].CompletionTime == nil || c.Pending(pool) == 0 {
		return false
	}
	updated := PoolCondition(pool, mcfgv1.MachineConfigPoolUpdated)
	return updated.Status == corev1.ConditionFalse && !updated.LastTransitionTime.After(history[0].CompletionTime.Time)
}

// VersionCondition returns one of the ClusterVersion's conditions, or the zero condition.
func (c *Cluster) VersionCondition(kind configv1.ClusterStatusConditionType) configv1.ClusterOperatorStatusCondition {
	return findCondition(c.version.Status.Conditions, kind)
}

// OperatorCondition returns one of an operator's conditions, or the zero condition. The operator may be nil.
func OperatorCondition(operator *configv1.ClusterOperator, kind configv1.ClusterStatusConditionType) configv1.ClusterOperatorStatusCondition {
	if operator == nil {
		return configv1.ClusterOperatorStatusCondition{}
	}
	return findCondition(operator.Status.Conditions, kind)
}

func findCondition(conditions []configv1.ClusterOperatorStatusCondition, kind configv1.ClusterStatusConditionType) configv1.ClusterOperatorStatusCondition {
	for _, condition := range conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return configv1.ClusterOperatorStatusCondition{}
}

// Minor returns the first two numbers of a release, such as 4 and 16.
func Minor(release string) (major, minor int, ok bool) { return versions.Minor(release) }

// ReleaseBefore reports whether a release is known to be older than major.minor.
func ReleaseBefore(release string, major, minor int) bool {
	x, y, ok := Minor(release)
	return ok && (x < major || x == major && y < minor)
}
