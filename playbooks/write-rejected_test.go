package playbooks

import (
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestWriteRejected(t *testing.T) {
	const invalid = `DaemonSet.apps "dns-default" is invalid: spec.selector: Invalid value: "x": field is immutable`
	manifest := waitingOn("dns").VersionSays("Progressing", "True", "UpdatePayloadResourceInvalid", "Unable to apply: some cluster configuration is invalid", 3*hour).
		VersionSays("Failing", "True", "UpdatePayloadResourceInvalid", `Could not update service "openshift-dns-operator/metrics" (7 of 9): the object is invalid, possibly due to local cluster configuration`, hour)
	run(t,
		kase{"a status", named("write-rejected"), one(triage.Stuck, "blocker write-rejected ControllerConfig/machine-config-controller", "status write", "Required value", "stale")},
		kase{"only in a silent operator's log", waitingOn("dns").Deployment("openshift-dns-operator", "dns-operator", scenario.On("master-0", scenario.Printing(strings.Repeat(invalid+"\n", 5)))),
			one(triage.Stuck, "blocker write-rejected DaemonSet/dns-default", "spec.selector")},
		kase{"an object whose namespace is elsewhere in the message", waitingOn("network").Degraded("network", "ApplyOperatorConfig", "could not apply (apps/v1, Kind=DaemonSet) openshift-dns/dns-default: "+invalid, hour),
			one(triage.Stuck, "blocker write-rejected DaemonSet/openshift-dns/dns-default", "daemonset/dns-default -n openshift-dns")},
		kase{"a manifest of the release", manifest, one(triage.Stuck, "blocker write-rejected Service/openshift-dns-operator/metrics", "openshift-dns-operator/metrics")},
		kase{"for a minute", healthy().Degraded("dns", "DNSDegraded", invalid, minute), quiet(triage.Healthy)},
	)
}
