package triage

import (
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
)

// hasOwnVersion reports an operator that seems to be no part of a release. A completed update left all the others
// at a version from the history.
func (c *Cluster) hasOwnVersion(operator *configv1.ClusterOperator) bool {
	version := operatorVersion(operator)
	return version != "" && c.Completed() != "" && runLevels[operator.Name] == 0 &&
		!slices.ContainsFunc(c.version.Status.History, func(entry configv1.UpdateHistory) bool { return entry.Version == version }) &&
		!slices.Contains(c.namedByVersion(), operator.Name)
}

// findOwnVersioned returns the operators that the running update does not count as behind, such as a managed service's.
func (c *Cluster) findOwnVersioned() (names []string) {
	if !c.Updating() {
		return nil
	}
	for _, operator := range c.operators {
		if operatorVersion(operator) != c.upgrade.To && c.hasOwnVersion(operator) {
			names = append(names, operator.Name)
		}
	}
	return names
}

// OutsideRelease reports an operator that no release ships, such as a managed service's. No update waits for it, so
// it has no symptoms. Any sign that it does belong to a release counts, since a mistake here would hide a blocker.
func (c *Cluster) OutsideRelease(operator *configv1.ClusterOperator) bool {
	if !c.hasOwnVersion(operator) {
		return false
	}
	for name := range operator.Annotations {
		if strings.HasPrefix(name, "include.release.openshift.io/") {
			return false
		}
	}
	// The history is pruned, so an operator that is far behind may report a release that it no longer lists.
	major, _, numbered := Minor(operatorVersion(operator))
	current, _, _ := Minor(c.Completed())
	return !numbered || major != current && major != current-1
}
