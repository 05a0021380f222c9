package playbooks

import (
	"testing"
	"time"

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

func TestEveryRefusalIsACause(t *testing.T) {
	failing := func(checks string, ago time.Duration) *scenario.Cluster {
		return healthy().Refused(scenario.NextMinor, "PreconditionChecks", `Preconditions failed for payload loaded version="4.20.2" image="a/b": `+checks, ago)
	}
	invalid := func(c *scenario.Cluster, why string) *scenario.Cluster {
		return c.VersionSays("Invalid", "True", "InvalidClusterVersion", "The cluster version is invalid: "+why, hour)
	}
	const root = "release-not-accepted ClusterVersion/version"
	refused := func(says ...string) want {
		return one(triage.Stuck, "blocker "+root, says...).offering("cancel-update disruptive")
	}
	const backup = `Precondition "EtcdRecentBackup" failed because of "UpgradeBackupFailed": RecentBackup: Backup pod failed`
	run(t,
		kase{"a failed backup", failing(backup, minute), refused("waits for a backup of etcd", "Backup pod failed", "pod/cluster-backup")},
		kase{"a backup that has just begun", failing(`Precondition "EtcdRecentBackup" failed because of "UpgradeBackupInProgress": Backup pod phase: "Pending"`, minute), quiet(triage.Progressing)},
		kase{"beside a gate that is not why", failing(backup, hour).AdminGate("ack-4.19-a", "Look."), refused("backup").and("warning admin-ack ConfigMap/openshift-config/admin-acks")},
		kase{"beside another fault of the ClusterVersion", failing(backup, hour).VersionSays("Failing", "True", "Odd", "nobody knows", hour), refused("backup").and("blocker unexplained ClusterVersion/version")},
		kase{"a new check, beside one that only warns", failing("Multiple precondition checks failed:\n"+
			`* Precondition "ClusterVersionRecommendedUpdate" failed because of "NoChannel": Configured channel is unset`+"\n"+
			`* Precondition "Tides" failed because of "Low": the tide is out`, hour), refused("its check Tides fails: the tide is out.")},
		kase{"a new reason", healthy().Refused(scenario.NextPatch, "Tides", "the tide is out", hour), refused("has not started: the tide is out.")},
		kase{"an invalid request", invalid(healthy().Requested("4.20", hour), `spec.desiredUpdate.version: Invalid value: "4.20": must be a semantic version`), refused("the request is invalid", "semantic version")},
		kase{"another invalid field", invalid(healthy(), `spec.upstream: Invalid value: "::": must be a valid URL or empty`), one(triage.Healthy, "warning "+root, "invalid: spec.upstream", "valid URL")},
	)
}
