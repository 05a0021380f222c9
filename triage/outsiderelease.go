package triage

import (
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
)

// OutsideRelease reports an operator that no release ships, such as a managed service's. No update waits for it, so
// it has no symptoms. Any sign that it does belong to a release counts, since a mistake here would hide a blocker.
func (c *Cluster) OutsideRelease(operator *configv1.ClusterOperator) bool {
	version, history := operatorVersion(operator), c.version.Status.History
	if version == "" || c.Completed() == "" || runLevels[operator.Name] != 0 ||
		slices.ContainsFunc(history, func(entry configv1.UpdateHistory) bool { return entry.Version == version }) {
		return false
	}
	for name := range operator.Annotations {
		if strings.HasPrefix(name, "include.release.openshift.io/") {
			return false
		}
	}
	// The history is pruned, so an operator that is far behind may report a release that it no longer lists.
	major, _, numbered := Minor(version)
	current, _, _ := Minor(c.Completed())
	return (!numbered || major != current && major != current-1) && !slices.Contains(c.namedByVersion(), operator.Name)
}
