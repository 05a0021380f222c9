package playbooks

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

var yamlCondition = healthy().Condition

func TestAHostedControlPlane(t *testing.T) {
	const root = " hosted-cluster HostedCluster/clusters/blue"
	hosting := func(history string, conditions ...string) *scenario.Cluster {
		return healthy().Hosting("blue", fmt.Sprintf("version: {history: [%s]}, conditions: [%s]", history, strings.Join(conditions, ",")))
	}
	const done = "{state: Completed, version: 4.19.10}"
	partial := func(ago time.Duration) string {
		return fmt.Sprintf("{state: Partial, version: 4.19.12, startedTime: %q},", now.Add(-ago).Format(time.RFC3339))
	}
	degraded := func(ago time.Duration, crashing string) *scenario.Cluster {
		return hosting(partial(ago)+done, yamlCondition("Degraded", "True", "UnavailableReplicas", "[openshift-oauth-apiserver deployment has 1 unavailable replicas]", ago)).
			Deployment("clusters-blue", crashing, scenario.On("worker-0", scenario.Crashing("panic: bad audit policy", ago)))
	}
	failing := yamlCondition("ClusterVersionSucceeding", "False", "ClusterOperatorNotAvailable", "Cluster operator console is not available", hour)
	run(t,
		kase{"at rest", hosting(done, yamlCondition("Progressing", "False", "AsExpected", "", day)), quiet(triage.Healthy)},
		kase{"installed with no nodes", hosting(partial(day), failing), quiet(triage.Healthy)},
		kase{"updating", hosting(partial(10*minute) + done), one(triage.Healthy, "note"+root, "updating to 4.19.12 for 10m")},
		kase{"updating for too long", hosting(partial(5*hour) + done), one(triage.Healthy, "warning"+root, "for 5h")},
		kase{"refused", hosting(done,
			yamlCondition("Progressing", "False", "Blocked", "ClusterVersionUpgradeable condition is false: cluster version is not upgradeable", hour),
			yamlCondition("ClusterVersionUpgradeable", "False", "AdminAckRequired", "Kubernetes 1.33 removes APIs", day)),
			one(triage.Healthy, "warning"+root, "refuses", "removes APIs", "inside the hosted cluster")},
		kase{"paused", hosting(done,
			yamlCondition("Progressing", "False", "Blocked", "ReconciliationActive condition is false: paused", hour),
			yamlCondition("ReconciliationActive", "False", "ReconciliationPaused", "Reconciliation paused until field removed", hour)),
			one(triage.Healthy, "note"+root, "is paused")},
		kase{"a pod that it names crashes", degraded(hour, "openshift-oauth-apiserver"),
			one(triage.Healthy, "warning hosted-cluster Deployment/clusters-blue/openshift-oauth-apiserver", "HostedCluster clusters/blue", "puts back").withEvidence("bad audit policy")},
		kase{"another pod crashes", degraded(hour, "oauth-apiserver"), one(triage.Healthy, "warning"+root, "is degraded").without("bad audit policy")},
		kase{"degraded while pods roll", degraded(3*minute, "other"), one(triage.Healthy, "note"+root)},
		kase{"an operator inside fails", hosting(partial(hour)+done, failing), one(triage.Healthy, "warning"+root, "console is not available", "kubeconfig")},
	)
}

func TestANodePool(t *testing.T) {
	const (
		root    = " hosted-cluster NodePool/clusters/blue-a"
		machine = "warning hosted-cluster Machine/clusters-blue/m1"
	)
	pool := func(conditions ...string) *scenario.Cluster {
		return healthy().Hosting("blue", "").NodePool("blue", "blue-a", strings.Join(conditions, ","))
	}
	rolling := yamlCondition("UpdatingVersion", "True", "AsExpected", "Updating version in progress. Target version: 4.19.12", 4*hour)
	draining := func(of string, ago time.Duration) *scenario.Cluster {
		held := yamlCondition("DrainingSucceeded", "False", "Draining", "Drain not completed yet:\n* Pod shop/web-0: cannot evict pod as it would violate the pod's disruption budget", ago)
		c := pool(rolling).HostedMachine("blue", of, "m1", "nodeRef: {name: n1}, conditions: ["+held+"]", day)
		objects := c.Objects()
		objects[len(objects)-1].Value.SetDeletionTimestamp(new(c.Ago(ago)))
		return c
	}
	run(t,
		kase{"at rest with no replicas", pool(yamlCondition("AllMachinesReady", "False", "AsExpected", "NodePool set to no replicas", day)), quiet(triage.Healthy)},
		kase{"a drain is held", draining("blue-a", 3*hour), one(triage.Healthy, machine, "draining node n1 for 3h", "shop/web-0", "machine.cluster.x-k8s.io/m1")},
		kase{"a drain is young", draining("blue-a", 5*minute), one(triage.Healthy, "note"+root, "4.19.12")},
		kase{"another pool's drain is held", draining("blue-b", 3*hour), one(triage.Healthy, "note"+root)},
		kase{"no instance", named("hosted-cluster"), one(triage.Healthy, "warning hosted-cluster Machine/clusters-blue/blue-a-x7k2p", "no node for 2h", "InsufficientInstanceCapacity")},
		kase{"no ignition", pool(rolling, yamlCondition("ReachedIgnitionEndpoint", "False", "ignitionNotReached", "", hour)).HostedMachine("blue", "blue-a", "m1", "", hour),
			one(triage.Healthy, machine, "ignition endpoint")},
		kase{"a machine boots", pool(rolling).HostedMachine("blue", "blue-a", "m1", "", 4*minute), one(triage.Healthy, "note"+root)},
		kase{"in place", pool(yamlCondition("UpdatingVersion", "False", "InplaceUpgradeFailed", "Node n1 in nodepool degraded: disk full", hour)), one(triage.Healthy, "warning"+root, "n1", "disk full")},
		kase{"a bad config", pool(yamlCondition("ValidMachineConfig", "False", "ValidationFailed", `configmaps "chrony" not found`, hour)), one(triage.Healthy, "warning"+root, "chrony", "spec.config")},
		kase{"skew", pool(yamlCondition("SupportedVersionSkew", "False", "UnsupportedSkew", "4.15 is too old", hour)), one(triage.Healthy, "warning"+root, "too far")},
	)
}

func TestUnreadHostedClustersAreABlindSpotOnlyWhereTheyAreServed(t *testing.T) {
	kind := triage.Resource{Group: "hypershift.openshift.io", Version: "v1beta1", Kind: "HostedCluster", Plural: "hostedclusters", Namespaced: true}
	c := healthy().Unread(kind)
	if spots := deep(t, c.Source()).BlindSpots; len(spots) > 0 {
		t.Errorf("a cluster without HyperShift has %v", spots)
	}
	c.AddYAML(triage.APIServices.Resource, "{metadata: {name: v1beta1.hypershift.openshift.io}}")
	if spots := deep(t, c.Source()).BlindSpots; len(spots) != 1 || spots[0].Kind != kind.Kind {
		t.Errorf("a management cluster has %v", spots)
	}
}
