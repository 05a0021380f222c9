// Package playbooks holds what upgradebot knows about stuck upgrades: one file for each kind of fault.
package playbooks

import (
	"github.com/upgradebot/upgradebot/triage"
)

// All returns every playbook. Among findings that matter equally, the earlier playbook's come first.
func All() []*triage.Playbook {
	return []*triage.Playbook{
		// The update never starts.
		versionOperatorDown,
		releaseNotAccepted,
		noUpdatePath,
		unmanaged,
		adminAck,
		operatorCapsVersion,
		cloudCredential,
		notUpgradeable,

		// A pool or a node does not move.
		renderFailed,
		imageBuild,
		rebootLoop,
		nodeDown,
		pausedPool,
		kubeletCertificate,
		diskPressure,
		missingConfig,
		unreconcilable,
		onDiskDrift,
		osUpdateFailed,
		drainBlocked,
		nodeDegraded,
		nodeStalled,
		cordonedNode,
		twoPools,

		// An operator cannot roll out.
		zeroRevision,
		writeRejected,
		webhookFails,
		requestDenied,
		operatorConfig,
		failingObject,
		failingMachine,
		staticPodFails,
		installerFails,
		etcdMember,
		etcdSlowDisk,
		operatorPod,
		apiServiceDown,
		expiredCertificate,
		leaderLock,
		flappingOperator,

		// The update goes on, and breaks things.
		updateHarm,

		// Waits, and what the next update should know.
		nodesUpdating,
		hostedNodes,
		removedAPI,
		addOnOperator,
		hostedClusterHeld,
		windowsNode,
		serviceOperator,

		// What is left.
		outsideService,
		operatorDependency,
		stalled,
	}
}
