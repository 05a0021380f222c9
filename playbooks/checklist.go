package playbooks

import (
	"github.com/upgradebot/upgradebot/playbooks/internal/preflight"
	"github.com/upgradebot/upgradebot/playbooks/internal/rehearsal"
	"github.com/upgradebot/upgradebot/triage"
)

// Checklist returns what to check before an update, for [triage.Options.Checklist].
func Checklist() *triage.Checklist {
	return &triage.Checklist{Prechecks: []*triage.Precheck{
		with(preflight.Path, noUpdatePath),
		with(preflight.Risks),
		with(preflight.Mirrors),
		with(preflight.Signature),
		with(preflight.Gates, adminAck, notUpgradeable, cloudCredential, unmanaged),
		with(preflight.RemovedAPIs, removedAPI),
		with(preflight.AddOns, operatorCapsVersion, addOnOperator),
		with(preflight.Health),
		with(preflight.Etcd, etcdMember, etcdSlowDisk),
		with(preflight.Pools, pausedPool, renderFailed, imageBuild, twoPools, missingConfig, unreconcilable),
		with(preflight.Nodes, nodeDown, cordonedNode, diskPressure, kubeletCertificate, onDiskDrift, osUpdateFailed, nodeDegraded, nodeStalled, failingMachine, windowsNode),
		with(preflight.HealthChecks),
		with(preflight.VirtualMachines),
		with(*rehearsal.Precheck, drainBlocked),
		with(preflight.Alerts),
		// Last, since it often only repeats the cause that another check names.
		with(preflight.ClusterVersion, versionOperatorDown, releaseNotAccepted),
	}}
}

// with gives a check the playbooks whose findings are its problems.
func with(check triage.Precheck, playbooks ...*triage.Playbook) *triage.Precheck {
	check.Playbooks = playbooks
	return &check
}
