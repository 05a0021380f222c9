package playbooks

import (
	"fmt"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/machines"
	"github.com/upgradebot/upgradebot/triage"
)

func withMachines() *scenario.Cluster { return healthy().MachineOf("worker-0", "", "phase: Running") }

func stampAgo(ago time.Duration) string { return now.Add(-ago).Format(time.RFC3339) }

func deletedAgo(ago time.Duration) string {
	return fmt.Sprintf("deletionTimestamp: %q, finalizers: [machine.machine.openshift.io]", stampAgo(ago))
}

// unmetCondition is the status of a Machine with one condition that is False.
func unmetCondition(phase, kind, reason, message string) string {
	return fmt.Sprintf(`phase: %s, conditions: [{type: %s, status: "False", reason: %s, message: %q, lastTransitionTime: %q}]`, phase, kind, reason, message, stampAgo(2*hour))
}

var (
	instanceMissing = unmetCondition("Failed", "InstanceExists", "InstanceMissing", "Instance not found on provider")
	heldByEtcd      = unmetCondition("Deleting", "Drainable", "HookPresent", "Drain operation currently blocked by: [{Name:EtcdQuorumOperator Owner:clusteroperator/etcd}]")
)

const (
	machineRoot = "failing-machine Machine/openshift-machine-api/"
	onRack      = "annotations: {metal3.io/BareMetalHost: openshift-machine-api/rack-7}"
	badImage    = `phase: Failed, errorReason: InvalidConfiguration, errorMessage: "error launching instance: The image id ami-0a1 does not exist"`
)

func TestMachinesThatNeverJoin(t *testing.T) {
	const root = "warning " + machineRoot + "new-a"
	add := func(age time.Duration, metadata, status string) *scenario.Cluster {
		return withMachines().Machine("new-a", "worker", age, metadata, status)
	}
	run(t,
		kase{"provisioned long ago", add(3*hour, "", "phase: Provisioned"), one(triage.Healthy, root, "Machine new-a has not joined the cluster for 3h", "oc get csr", "machine.machine.openshift.io/new-a")},
		kase{"provisioned a while ago", add(40*minute, "", "phase: Provisioned"), quiet(triage.Healthy)},
		kase{"unlinked from a node that works", add(day, "", "phase: Provisioned, addresses: [{type: Hostname, address: worker-2}]"), quiet(triage.Healthy)},
		kase{"on a host that nothing manages", add(day, onRack, "phase: Provisioned").Host("rack-7", true, "", "provisioning: {state: unmanaged}"), quiet(triage.Healthy)},
		kase{"its host cannot be written", add(3*hour, onRack, "phase: Provisioning").Host("rack-7", true, "", `errorType: provisioning error, errorMessage: "No suitable device was found for deployment"`),
			one(triage.Healthy, root, "BareMetalHost rack-7 reports provisioning error: No suitable device", "describe baremetalhost/rack-7")},
		kase{"the provider has no room", add(3*hour, "", `phase: Provisioning, providerStatus: {conditions: [{type: MachineCreation, status: "False", reason: MachineCreationFailed, message: "no m6i.xlarge capacity in this zone"}]}`),
			one(triage.Healthy, root, "had no instance for 3h", "no m6i.xlarge capacity")},
		kase{"two that fail alike are one", add(hour, "", badImage).Machine("new-b", "worker", hour, "", badImage), one(triage.Healthy, root, "Machines new-a and new-b have failed", "ami-0a1 does not exist")},
		kase{"only just failed", add(2*minute, "", badImage), quiet(triage.Healthy)},
		kase{"failed under a node that works", healthy().MachineOf("master-1", "", instanceMissing),
			one(triage.Healthy, "warning "+machineRoot+"prod-master-1", "master-1 is Ready. Do not delete the Machine").without("delete its Machine")},
	)
}

func TestMachinesThatNeverFinishDeleting(t *testing.T) {
	const root = "warning " + machineRoot + "prod-worker-1"
	drain := unmetCondition("Deleting", "Drained", "DrainError", "could not drain machine: Cannot evict pod as it would violate the pod's disruption budget.")
	hook := unmetCondition("Deleting", "Terminable", "HookPresent", "Terminate operation currently blocked by: [{Name:BackupDisks Owner:backup}]")
	run(t,
		kase{"a drain", healthy().MachineOf("worker-1", deletedAgo(3*hour), drain), one(triage.Healthy, root, "been deleting for 3h", "cannot be drained", "disruption budget")},
		kase{"a drain that has just begun", healthy().MachineOf("worker-1", deletedAgo(10*minute), drain), quiet(triage.Healthy)},
		kase{"a hook", healthy().MachineOf("worker-1", deletedAgo(3*hour), hook), one(triage.Healthy, root, "lifecycle hook BackupDisks")},
		kase{"etcd's hook on a master that stays", healthy().MachineOf("master-0", "", unmetCondition("Running", "Drainable", "HookPresent", "blocked")), quiet(triage.Healthy)},
		kase{"etcd's hook", healthy().MachineOf("master-0", deletedAgo(3*hour), heldByEtcd), one(triage.Healthy, "warning "+machineRoot+"prod-master-0", "Do not remove the hook")},
		kase{"etcd's hook, behind a replacement that never joins", healthy().MachineOf("master-0", deletedAgo(3*hour), heldByEtcd).Machine("next-0", "master", 3*hour, "", "phase: Provisioned"),
			one(triage.Healthy, "warning "+machineRoot+"next-0", "Control-plane Machine next-0 has not joined").withFields("EtcdQuorumOperator")},
	)
}

func TestOperatorsAreFollowedToTheirMachines(t *testing.T) {
	const set = "control-plane-machine-set"
	short := func() *scenario.Cluster {
		return withMachines().Unavailable(set, "UnavailableReplicas", "Missing 1 available replica(s)", hour)
	}
	run(t,
		kase{"a failed replacement", named("failing-machine"),
			one(triage.Stuck, "blocker "+machineRoot+"prod-master-x7k2p-0", "has failed", "vCPU limit of 32", "ControlPlaneMachineSet's template").explaining("ClusterOperator/"+set, "ClusterVersion/version")},
		kase{"a missing master", short().Machine("next-0", "master", 2*hour, "", "phase: Provisioned"), one(triage.Degraded, "blocker "+machineRoot+"next-0").explaining("ClusterOperator/" + set)},
		kase{"a worker is not blamed for it", short().Machine("new-a", "worker", 2*hour, "", badImage), one(triage.Degraded, "warning "+machineRoot+"new-a").and("blocker unexplained ClusterOperator/" + set)},
		kase{"a master whose instance is gone", short().Down("master-1", hour).MachineOf("master-1", "", instanceMissing),
			one(triage.Degraded, "blocker node-down Node/master-1", "no longer has its instance", "unhealthy etcd member").explaining("ClusterOperator/" + set)},
		kase{"a master that is stopped", short().Down("master-1", hour).MachineOf("master-1", "annotations: {machine.openshift.io/instance-state: stopped}", "phase: Running"),
			one(triage.Degraded, "blocker node-down Node/master-1", "instance is stopped").explaining("ClusterOperator/" + set)},
		kase{"the workers that machine-api waits for", withMachines().Machine("new-a", "worker", 2*hour, "", badImage).Machine("other", "worker", 2*hour, "", "phase: Provisioned").
			Degraded("machine-api", "SyncingFailed", "Failed when progressing towards operator: 4.19.12 because minimum worker replica count (2) not yet met: current running replicas 1, waiting for [new-a]", hour),
			one(triage.Degraded, "blocker "+machineRoot+"new-a", "ami-0a1").explaining("ClusterOperator/machine-api").and("warning " + machineRoot + "other")},
	)
}

func TestMachinesAreReadOnlyWhereThereAreSome(t *testing.T) {
	unlinked := withMachines()
	clear(unlinked.Node("worker-0").Annotations)
	unlinked.Updated(day, "worker-0")
	for name, k := range map[string]struct {
		cluster *scenario.Cluster
		deep    bool
		spots   int
	}{
		"no node names one": {unlinked, true, 0}, "a quiet poll": {withMachines(), false, 0}, "a deep pass": {withMachines(), true, 1},
	} {
		if d := diagnose(t, k.cluster.Unread(machines.Machines.Resource).Source(), triage.Options{Deep: k.deep}); len(d.BlindSpots) != k.spots {
			t.Errorf("%s: got the blind spots %v, want %d", name, d.BlindSpots, k.spots)
		}
	}
}

func TestASilentNodeIsFollowedToItsMachine(t *testing.T) {
	const root, console = "blocker node-down Node/worker-1", "Check that the machine is running"
	gone := func() *scenario.Cluster { return healthy().Rendered("worker", 2*hour).Rebooting("worker-1", hour) }
	state := func(word string) string { return "annotations: {machine.openshift.io/instance-state: " + word + "}" }
	instance := func(word string) *scenario.Cluster {
		return gone().MachineOf("worker-1", state(word), "phase: Running")
	}
	host := func(online bool, metadata, status string) *scenario.Cluster {
		return gone().MachineOf("worker-1", onRack, "phase: Running").Host("rack-7", online, metadata, status)
	}
	run(t,
		kase{"stopped", instance("stopped"), one(triage.Stuck, root, "did not come back", "Its instance is stopped.", "start it at the provider").without(console).withFields(`"chain":[{"object":{"kind":"Machine"`)},
		kase{"stopped, in Google's word", instance("TERMINATED"), one(triage.Stuck, root, "instance is stopped").without("delete")},
		kase{"deleted, in Amazon's", instance("terminated"), one(triage.Stuck, root, "no longer has its instance", "delete its Machine")},
		kase{"deleted outside the cluster", gone().MachineOf("worker-1", state("Unknown"), instanceMissing), one(triage.Stuck, root, "no longer has its instance")},
		kase{"running", instance("running"), one(triage.Stuck, root, "last reported its instance as running", console)},
		kase{"being deleted", gone().MachineOf("worker-1", deletedAgo(2*hour), "phase: Deleting"), one(triage.Stuck, root, "Machine is being deleted")},
		kase{"unread", instance("stopped").Unread(machines.Machines.Resource), one(triage.Stuck, root, console)},
		kase{"set to be off", host(false, "", "poweredOn: false"), one(triage.Stuck, root, "spec.online set to false", "oc patch baremetalhost/rack-7")},
		kase{"off against its spec", host(true, "", "poweredOn: false"), one(triage.Stuck, root, "although its BareMetalHost asks for it to be on").without("oc patch")},
		kase{"fenced", host(true, `annotations: {reboot.metal3.io/remediation: ""}`, "poweredOn: false"), one(triage.Stuck, root, "kept powered off by the annotation reboot.metal3.io/remediation")},
		kase{"its controller does not answer", host(true, "", `poweredOn: false, errorType: power management error, errorMessage: "IPMI call failed: power status"`),
			one(triage.Stuck, root, "power state is unknown", "IPMI call failed").without("powered off")},
		kase{"powered on", host(true, "", "poweredOn: true"), one(triage.Stuck, root, "host is powered on", console)},
		kase{"an unmanaged host's power is not known", host(false, "", "poweredOn: false, provisioning: {state: unmanaged}"), one(triage.Stuck, root, console).without("powered")},
		kase{"nor is a detached one's", host(true, "", "poweredOn: false, operationalStatus: detached"), one(triage.Stuck, root, console).without("powered")},
		kase{"one of two is stopped", healthy().Down("worker-1", hour).Down("worker-2", hour).MachineOf("worker-2", state("stopped"), "phase: Running"),
			one(triage.Degraded, root, "For worker-2, its instance is stopped.", console)},
		kase{"a kubelet that reports outweighs a stale state", healthy().NodeSays("worker-1", "Ready", "False", "KubeletNotReady", "PLEG is not healthy", hour).MachineOf("worker-1", state("stopped"), "phase: Running"),
			one(triage.Degraded, root).without("stopped")},
	)
}

func TestOldBootImagesHoldAMinorUpdate(t *testing.T) {
	gated := func(message string) *scenario.Cluster {
		return healthy().NotUpgradeable("machine-config", "ClusterBootImageSkewError", message).RefusedByGate(scenario.NextMinor, hour)
	}
	const root = "blocker not-upgradeable MachineConfiguration/cluster"
	run(t,
		kase{"too old", gated("Upgrades have been disabled because the cluster is using OCP boot image version 4.9.0, which is below the minimum required version 4.13.0."),
			one(triage.Stuck, root, "Update the boot images", "spec.bootImageSkewEnforcement").offering("cancel-update disruptive")},
		kase{"their update fails", gated("Upgrades have been disabled due to boot image update failures: 1 Degraded MAPI MachineSets"), one(triage.Stuck, root, "Correct the MachineSet").offering("cancel-update disruptive")},
	)
}
