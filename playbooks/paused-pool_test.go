package playbooks

import (
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestPausedPool(t *testing.T) {
	const master, worker = "paused-pool MachineConfigPool/master", "paused-pool MachineConfigPool/worker"
	pausedBy := func(managers ...string) *scenario.Cluster {
		c := healthy().UpdatingNodes(scenario.NextPatch, 3*hour).Updated(2*hour, "master-0", "worker-0", "worker-1", "worker-2")
		for _, manager := range managers {
			c.Paused("master", manager, 2*hour)
		}
		return c
	}
	leftBehind := func(from, to, channel string) *scenario.Cluster {
		c := healthy().At(from).Paused("worker", "kubectl-patch", day).UpdatingNodes(to, 5*hour).Updated(4*hour, "master-0", "master-1", "master-2").
			Completed(3*hour).Recovered("machine-config", 3*hour)
		c.Version().Spec.Channel = channel
		return c
	}
	sriov := healthy().Rendered("worker", 10*minute).Paused("worker", "sriov-network-config-daemon", 10*minute)
	sriov.Pool("worker").Annotations = map[string]string{"sriovnetwork.openshift.io/state": "Paused"}
	run(t,
		kase{"from the console, while the operator says retrying", scenario.PausedMaster(now),
			one(triage.Stuck, "blocker "+master, "2 of 3 control-plane nodes", "a web browser", "at or before 12 Jun 2026 09:20", "will never succeed", "never pauses a pool").withEvidence(`"manager":"Mozilla"`).
				explaining("ClusterOperator/machine-config", "ClusterVersion/version").offering("resume-pool routine").without("ClusterOperator/etcd")},
		kase{"by several managers", pausedBy("kubectl-patch", "ansible"), one(triage.Stuck, "blocker "+master, "the command line (kubectl-patch)", "ansible").offering("resume-pool routine")},
		kase{"by Argo CD", pausedBy("argocd-controller"), one(triage.Stuck, "blocker "+master, "Argo CD")},
		kase{"by nobody known", pausedBy(""), one(triage.Stuck, "blocker "+master, "unknown", "--show-managed-fields").offering("resume-pool routine")},
		kase{"before the update reaches the nodes", healthy().Updating(scenario.NextPatch, 10*minute).Paused("master", "oc", day),
			one(triage.Progressing, "warning "+master, "will hold this update").offering("resume-pool routine")},
		kase{"workers, while the control plane updates", healthy().Updating(scenario.NextPatch, 10*minute).Paused("worker", "oc", day), one(triage.Progressing, "note "+worker)},
		kase{"workers, left behind", leftBehind("4.19.10", "4.19.12", "stable-4.19"), one(triage.Held, "warning "+worker, "3 of 3 nodes are left behind").offering("resume-pool disruptive")},
		kase{"workers, before the first EUS hop", healthy().At("4.16.5").Paused("worker", "oc", hour).With(func(c *scenario.Cluster) { c.Version().Spec.Channel = "eus-4.18" }),
			one(triage.Healthy, "note "+worker, "EUS update to 4.18")},
		kase{"workers, between two EUS hops", leftBehind("4.16.5", "4.17.9", "eus-4.18"), one(triage.Held, "note "+worker, "EUS update to 4.18")},
		kase{"workers, after the last EUS hop", leftBehind("4.17.9", "4.18.2", "eus-4.18"), one(triage.Held, "warning "+worker, "left behind").offering("resume-pool disruptive")},
		kase{"nothing pending", healthy().Paused("worker", "oc", day), one(triage.Healthy, "warning "+worker, "hold the next update").offering("resume-pool disruptive")},
		kase{"an empty custom pool", healthy().AddPool("canary").Paused("canary", "oc", day), quiet(triage.Healthy)},
		kase{"by the SR-IOV operator", sriov, one(triage.Held, "note "+worker, "SR-IOV")},
		kase{"by the Compliance Operator", healthy().Rendered("master", 5*minute).Paused("master", "compliance-operator", 5*minute), one(triage.Held, "note "+master, "Compliance")},
	)
}

func TestCertificatesBehindAPause(t *testing.T) {
	paused := func(release string) *scenario.Cluster {
		return healthy().At(release).Paused("worker", "oc", 89*day).Rendered("worker", 80*day).Down("worker-0", day).Down("worker-1", day).Down("worker-2", day).
			BootstrapRequest("csr-1", "worker-0", day)
	}
	run(t,
		kase{"up to 4.12", paused("4.10.9"), one(triage.Degraded, "blocker paused-pool MachineConfigPool/worker", "certificates have probably expired").
			explaining("Node/worker-0", "Node/worker-2").offering("resume-pool disruptive")},
		kase{"from 4.13 the CA gets through", paused("4.14.1"), one(triage.Degraded, "blocker kubelet-certificate CertificateSigningRequest/csr-1").and("warning paused-pool MachineConfigPool/worker")},
	)
}

func TestThePausedPoolsApplication(t *testing.T) {
	owned := healthy().Paused("worker", "argocd-controller", day)
	owned.Pool("worker").Labels = map[string]string{"argocd.argoproj.io/instance": "platform"}
	run(t,
		kase{"named", owned, one(triage.Healthy, "warning paused-pool MachineConfigPool/worker", "belongs to Argo CD (app ", "platform")},
		kase{"none", healthy().Paused("worker", "oc", day), one(triage.Healthy, "warning paused-pool MachineConfigPool/worker").offering("resume-pool disruptive").without("belongs to")},
	)
}
