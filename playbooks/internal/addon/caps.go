package addon

import (
	"encoding/json"
	"strings"

	"github.com/upgradebot/upgradebot/internal/versions"
	"github.com/upgradebot/upgradebot/triage"
)

// An Operator is an installed ClusterServiceVersion.
type Operator struct {
	triage.Ref
	// Max is the last minor release of OpenShift that it allows, or "".
	Max string
}

// Allows reports whether the operator lets a cluster go some minor updates beyond a release.
func (o Operator) Allows(release string, hops int) bool {
	_, _, capped := triage.Minor(o.Max)
	return !capped || versions.Hops(release, o.Max) >= hops
}

// Installed returns the add-on operators. OLM itself compares their caps only with the next minor release.
func Installed(c *triage.Cluster) (operators []Operator) {
	read := serviceVersions.List
	if withoutOLM(c) {
		read = serviceVersions.Probe
	}
	all, _ := read(c, originals)
	for _, v := range all {
		if v.Namespace != platformNamespace && v.Status.Reason != "Copied" {
			operators = append(operators, Operator{serviceVersions.Ref(v.Namespace, v.Name), v.maxOpenShiftVersion()})
		}
	}
	return operators
}

// AllRead reports whether [Installed] is complete.
func AllRead(c *triage.Cluster) bool {
	_, state := serviceVersions.Probe(c, originals)
	return state != triage.Unread || withoutOLM(c)
}

// withoutOLM is false while the operators are unread, since OLM may be among them.
func withoutOLM(c *triage.Cluster) bool { return len(c.Operators()) > 0 && c.Operator(classic) == nil }

func (v *serviceVersion) maxOpenShiftVersion() string {
	var declared struct {
		Properties []struct {
			Type string
			// Value is text or a number, and as a number 4.20 would lose its zero.
			Value json.RawMessage
		}
	}
	// OLM reports properties that do not parse as Upgradeable=False.
	_ = json.Unmarshal([]byte(v.Annotations["operatorframework.io/properties"]), &declared)
	for _, property := range declared.Properties {
		if property.Type == "olm.maxOpenShiftVersion" {
			return strings.Trim(string(property.Value), `"`)
		}
	}
	return ""
}
