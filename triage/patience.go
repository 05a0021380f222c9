package triage

import (
	"cmp"
	"time"
)

// Patience is how long each kind of wait is still an upgrade at work. A zero field means the default.
type Patience struct {
	// Reboot covers a node from the end of its drain until it is Ready on the new config.
	Reboot time.Duration
	// NodeDown covers a node that is NotReady, short of disk or without a network, when nothing is rebooting it.
	NodeDown time.Duration
	// Retry covers what usually passes by itself: a daemon's or a render's error, a pending certificate request,
	// a fresh cordon, a pod past its grace period, and a resumed pool that has not started.
	Retry time.Duration
	// Drain covers a drain that something is seen to hold up.
	Drain time.Duration
	// Storage covers a drain that waits on work which takes long: Ceph recovering, or a virtual machine migrating.
	Storage time.Duration
	// Operator covers an operator that is degraded or unavailable, and a pod that has not started.
	Operator time.Duration
	// Rollout covers an operator or a pool that reports no fault and does not advance.
	Rollout time.Duration
	// APIOutage covers an API server that does not answer during an update.
	APIOutage time.Duration
	// AfterUpdate covers the time after an update in which the bot still looks for what it broke.
	AfterUpdate time.Duration
}

// OrDefault fills in the zero fields.
func (p Patience) OrDefault() Patience {
	return Patience{
		// Bare metal takes about 25 minutes to boot.
		Reboot: cmp.Or(p.Reboot, 30*time.Minute),
		// Kubernetes itself gives up on a node's pods after 5 minutes.
		NodeDown: cmp.Or(p.NodeDown, 5*time.Minute),
		// Controllers and daemons try again about once a minute.
		Retry: cmp.Or(p.Retry, 5*time.Minute),
		// The drain controller slows its retries after 10 minutes; budgets that only pace evictions clear by twice that.
		Drain: cmp.Or(p.Drain, 20*time.Minute),
		// The machine-config operator calls a drain failed after an hour.
		Storage: cmp.Or(p.Storage, time.Hour),
		// Operators flicker for up to 10 minutes in healthy updates.
		Operator: cmp.Or(p.Operator, 15*time.Minute),
		// Twice what the cluster-version operator calls slow: three kube-apiservers take half an hour to roll.
		Rollout: cmp.Or(p.Rollout, time.Hour),
		// A single node's API is away for the whole of its reboot.
		APIOutage: cmp.Or(p.APIOutage, 30*time.Minute),
		// A new Machine that never joins shows only after the rollout patience.
		AfterUpdate: cmp.Or(p.AfterUpdate, 2*time.Hour),
	}
}
