package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestReleaseNotAccepted(t *testing.T) {
	const root = "blocker release-not-accepted ClusterVersion/version"
	refused := func(failure string) *scenario.Cluster {
		return healthy().Refused(scenario.NextPatch, "RetrievePayload", "Retrieving payload failed failure="+failure, hour)
	}
	const timeout = "Unable to download and prepare the update: deadline exceeded"
	answer := func(says string) want {
		return one(triage.Stuck, root, says).offering("cancel-update disruptive").without("--force")
	}
	run(t,
		kase{"no signature behind a mirror", named("release-not-accepted"), answer("signatures are not mirrored")},
		kase{"not fetched", refused(timeout), answer("pulls from the registry registry.example.com fail")},
		kase{"not fetched from a mirror", refused(timeout).Mirrored("registry.example.com/ocp/release", "mirror.example.com/r"), answer("pulls from the mirror mirror.example.com/r fail")},
		kase{"named by a tag", refused("The update cannot be verified: release images that are not accessed via digest cannot be verified"), answer("by a tag")},
		kase{"no list of recommendations", healthy().VersionSays("RetrievedUpdates", "False", "RemoteFailed", "dial tcp: i/o timeout", day), quiet(triage.Healthy)},
	)
}
