package playbooks

import (
	"fmt"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func olmResource(kind, plural string) triage.Resource {
	return triage.Resource{Group: "operators.coreos.com", Version: "v1alpha1", Kind: kind, Plural: plural, Namespaced: true}
}

var awaitsApproval = yamlCondition("InstallPlanPending", "True", "RequiresApproval", "", 9*day)

func TestAnAddOnThatCannotUpdate(t *testing.T) {
	const warning = "warning add-on-operator "
	subscribed := func(condition string) *scenario.Cluster { return healthy().Subscribed("backup", "vault", condition) }
	// OLM does not date this condition.
	const unresolved = `{type: ResolutionFailed, status: "True", message: "constraints not satisfiable: no operators found in channel old"}`
	const unreachable = `{type: ResolutionFailed, status: "True", message: "failed to populate resolver cache from source mirror/openshift-marketplace: failed to list bundles: rpc error"}`
	catalogue := func(state string, ago time.Duration) *scenario.Cluster {
		return subscribed(unreachable).Subscribed("shop", "queue", unreachable).
			AddYAML(olmResource("CatalogSource", "catalogsources"), "{metadata: {namespace: openshift-marketplace, name: mirror}, status: {connectionState: {lastObservedState: %s}}}", state).
			Pod("openshift-marketplace", "mirror-abcde", "mirror", scenario.Label("olm.catalogSource", "mirror"),
				scenario.On("worker-0", scenario.Waiting("ImagePullBackOff", `Back-off pulling image "registry.example.com/index:v4.19": manifest unknown`, ago)))
	}
	run(t,
		kase{"up to date", subscribed(yamlCondition("CatalogSourcesUnhealthy", "False", "AllCatalogSourcesHealthy", "", day)), quiet(triage.Healthy)},
		kase{"a plan at work", subscribed(yamlCondition("InstallPlanPending", "True", "Installing", "", minute)), quiet(triage.Healthy)},
		kase{"unresolved, once for its namespace", subscribed(unresolved).Subscribed("backup", "zip", unresolved),
			one(triage.Healthy, warning+"Subscription/backup/vault", "channel old", "backup/zip", "subscription.operators.coreos.com/vault")},
		kase{"approval", subscribed(awaitsApproval), one(triage.Healthy, "note add-on-operator InstallPlan/backup/install-x7k2p", "waits for approval to install vault.v2")},
		kase{"a failed plan", subscribed(yamlCondition("InstallPlanFailed", "True", "InstallComponentFailed", `risk of data loss updating "vaults.example.com"`, hour)),
			one(triage.Healthy, warning+"InstallPlan/backup/install-x7k2p", "risk of data loss")},
		kase{"a plan that has just failed", subscribed(yamlCondition("InstallPlanFailed", "True", "InstallComponentFailed", "error creating role", 3*minute)),
			one(triage.Healthy, "note add-on-operator InstallPlan/backup/install-x7k2p", "error creating role")},
		kase{"not unpacked", subscribed(yamlCondition("BundleUnpackFailed", "True", "BundleUnpackFailed", "bundle unpacking failed. Reason: DeadlineExceeded", hour)),
			one(triage.Healthy, warning+"Subscription/backup/vault", "cannot unpack", "failed Job")},
		kase{"a catalogue is down", catalogue("TRANSIENT_FAILURE", hour), one(triage.Healthy, warning+"CatalogSource/openshift-marketplace/mirror", "mirror-abcde", "backup/vault and shop/queue")},
		kase{"a catalogue restarts", catalogue("TRANSIENT_FAILURE", minute), quiet(triage.Healthy)},
		kase{"a catalogue is back", catalogue("READY", hour), quiet(triage.Healthy)},
	)
}

func TestAnAddOnThatDoesNotRun(t *testing.T) {
	const root = "warning add-on-operator ClusterServiceVersion/backup/vault.v1"
	phase := func(name string, ago time.Duration) string {
		return fmt.Sprintf("phase: %s, lastTransitionTime: %q", name, now.Add(-ago).Format(time.RFC3339))
	}
	version := func(labels, status string) *scenario.Cluster {
		return healthy().AddYAML(olmResource("ClusterServiceVersion", "clusterserviceversions"),
			"{metadata: {namespace: backup, name: vault.v1, labels: {%s}}, spec: {install: {spec: {deployments: [{name: vault}]}}}, status: {%s}}", labels, status)
	}
	retrying := func(ago time.Duration) *scenario.Cluster {
		return version("", fmt.Sprintf("%s, conditions: [{%s}, {%s}, {%s}, {%[1]s}]", phase("Installing", minute), phase("Failed", 9*day), phase("Succeeded", 8*day), phase("Failed", ago))).
			Deployment("backup", "vault", scenario.On("worker-0", scenario.Crashing("panic: no such API", ago)))
	}
	extension := func(status, reason string) *scenario.Cluster {
		return healthy().AddYAML(triage.Resource{Group: "olm.operatorframework.io", Version: "v1", Kind: "ClusterExtension", Plural: "clusterextensions"},
			"{metadata: {name: vault}, status: {conditions: [%s]}}", yamlCondition("Progressing", status, reason, `no bundles found for package "vault"`, hour))
	}
	run(t,
		kase{"well", version("", phase("Succeeded", day)), quiet(triage.Healthy)},
		kase{"retried for hours", retrying(3 * hour), one(triage.Healthy, root, "for 3h", "Its pod").withEvidence("no such API")},
		kase{"a copy", version("olm.copiedFrom: elsewhere", phase("Failed", day)), quiet(triage.Healthy)},
		kase{"just moved", retrying(2 * minute), quiet(triage.Healthy)},
		kase{"two groups", version("", phase("Failed", day)+", reason: TooManyOperatorGroups"), one(triage.Healthy, root, "only one OperatorGroup")},
		kase{"a requirement", version("", phase("Pending", day)+", reason: RequirementsNotMet, requirementStatus: [{kind: ServiceAccount, name: a, status: NotPresent}, {kind: ServiceAccount, name: b, status: Present}]"),
			one(triage.Healthy, root, "ServiceAccount a.")},
		kase{"an extension retries", extension("True", "Retrying"), one(triage.Healthy, "warning add-on-operator ClusterExtension/vault", "cannot be installed", "no bundles")},
		kase{"an extension is well", extension("True", "Succeeded"), quiet(triage.Healthy)},
	)
}

func TestAnAddOnThatHoldsTheClustersUpdate(t *testing.T) {
	capped := func() *scenario.Cluster {
		return healthy().NotUpgradeable("operator-lifecycle-manager", "IncompatibleOperatorsInstalled",
			"ClusterServiceVersions blocking cluster upgrade: backup/vault.v1 is incompatible with OpenShift minor versions greater than 4.19")
	}
	const root = " max-openshift-version ClusterServiceVersion/backup/vault.v1"
	run(t,
		kase{"is one blocker", capped().Subscribed("backup", "vault", awaitsApproval).RefusedByGate(scenario.NextMinor, hour),
			one(triage.Stuck, "blocker"+root, "waits for approval to install vault.v2", "installplan/install-x7k2p").offering("cancel-update disruptive")},
		kase{"another add-on's wait is apart", capped().Subscribed("shop", "queue", awaitsApproval),
			one(triage.Healthy, "warning"+root).without("approval").and("note add-on-operator InstallPlan/shop/install-x7k2p")},
	)
}
