package knowledge

const pacemakerStatus = `Run "pcs status" as root on a master`

// pacemakerRows are about two-node clusters with fencing, where Pacemaker runs etcd and the kubelet.
var pacemakerRows = []Row{
	{
		Operators: of("etcd"), When: when(`PacemakerHealthCheck.*fencing unavailable`),
		Means:  "Pacemaker cannot fence a master, so the cluster would not recover if that master failed",
		Advice: pacemakerStatus + " to see why the fence agent stopped. Check that the BMC answers, and its address and login in the fencing-credentials Secret in openshift-etcd. Reboot neither master until then.",
		Sample: `PacemakerHealthCheck_PacemakerUnhealthy: PacemakerHealthCheckDegraded: master-1 node is unhealthy: fencing unavailable (no agents running)`,
	},
	{
		Operators: of("etcd"), When: when(`PacemakerHealthCheck.*(?:maintenance|standby) mode`),
		Means:  "Pacemaker was put in maintenance or standby mode",
		Advice: pacemakerStatus + " to see where. Ask whoever set that mode whether the work is done, then end it.",
		Sample: `PacemakerHealthCheck_PacemakerUnhealthy: PacemakerHealthCheckDegraded: Cluster is unhealthy: Cluster is in maintenance mode`,
	},
	{
		Operators: of("etcd"), When: when(`PacemakerHealthCheck.*(?:status is stale|PacemakerCluster)`), Passes: true,
		Means:  "The etcd operator gets no fresh status from Pacemaker",
		Advice: "Check the jobs that collect it in openshift-etcd. " + pacemakerStatus + " to see the real state.",
		Sample: `PacemakerHealthCheck_PacemakerUnhealthy: PacemakerHealthCheckDegraded: Pacemaker status is stale (last updated: 2026-06-12T09:00:00Z)`,
	},
	{
		Operators: of("etcd"), When: when(`PacemakerHealthCheck`), Passes: true,
		Means:  "Pacemaker, which runs etcd on the two masters, reports a fault",
		Advice: pacemakerStatus + " to see which node or resource failed. Do not reboot the healthy master.",
		Sample: `PacemakerHealthCheck_PacemakerUnhealthy: PacemakerHealthCheckDegraded: master-1 node is unhealthy: Etcd has failed`,
	},
}
