package playbooks

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/triage"
)

func TestNodeDegraded(t *testing.T) {
	onlyInTheLog := failing("").DaemonSet(refs.MachineConfigNamespace, "machine-config-daemon", scenario.On("worker-0", scenario.Printing(
		`E0612 Marking Degraded due to: unexpected on-disk state validating against rendered-worker-a: content mismatch for file "/etc/motd"`)))
	run(t,
		kase{"a reason that nobody knows", failing("the moon is full"), one(triage.Stuck, "blocker node-degraded Node/worker-0", "the moon is full").explaining("MachineConfigPool/worker")},
		kase{"a known one, only in the daemon's log", onlyInTheLog, one(triage.Stuck, "blocker on-disk-drift Node/worker-0", "/etc/motd")},
		kase{"in its first minute", healthy().Rendered("worker", hour).Told("worker-0").Failing("worker-0", "connection refused", minute), one(triage.Progressing, "note node-degraded Node/worker-0")},
	)
}

// withSource adds a MachineConfig to the worker pool's target. Unless it is old, the pool's last finished config lacks it.
func withSource(name, metadata, spec string, old bool) func(*scenario.Cluster) {
	return func(c *scenario.Cluster) {
		c.AddYAML(triage.MachineConfigs.Resource, `{metadata: {name: %s, labels: {machineconfiguration.openshift.io/role: worker}, %s}, spec: %s}`, name, metadata, spec)
		pool, source := c.Pool("worker"), corev1.ObjectReference{Name: name}
		pool.Spec.Configuration.Source = append(pool.Spec.Configuration.Source, source)
		pool.Status.Configuration.Source = append(pool.Status.Configuration.Source, corev1.ObjectReference{Name: "00-worker"})
		if old {
			pool.Status.Configuration.Source = append(pool.Status.Configuration.Source, source)
		}
		c.With(writtenBy("kubectl-create", triage.MachineConfigs.Resource, name))
	}
}

// writtenBy has a client write an object's spec, four minutes before an error that is an hour old.
func writtenBy(manager string, resource triage.Resource, name string) func(*scenario.Cluster) {
	return func(c *scenario.Cluster) {
		for _, object := range c.Objects() {
			if object.Resource == resource && object.Value.GetName() == name {
				object.Owned = append(object.Owned, scenario.Ownership{Manager: manager, Path: []string{"spec"}, At: now.Add(-64 * minute)})
			}
		}
	}
}

const (
	noAnnotations = "annotations: {}"
	generated     = "annotations: {machineconfiguration.openshift.io/generated-by-controller-version: abc}"
)

func withFile(path string) string {
	return `{config: {storage: {files: [{path: ` + path + `, contents: {source: "data:,hunter2"}}]}}}`
}

func daemonLogging(lines ...string) func(*scenario.Cluster) {
	return func(c *scenario.Cluster) {
		c.DaemonSet(refs.MachineConfigNamespace, "machine-config-daemon", scenario.On("worker-0", scenario.Printing(strings.Join(lines, "\n"))))
	}
}

func TestTheSourceOfADaemonsError(t *testing.T) {
	const root, mkdir = "blocker node-degraded Node/worker-0", `failed to create directory "/home/core/test": mkdir /home/core/test: not a directory`
	run(t,
		kase{"a file", failing(mkdir).With(withSource("99-notes", noAnnotations, withFile("/home/core/test/a"), true)),
			one(triage.Stuck, root, "not a directory", "MachineConfig 99-notes sets the file /home/core/test/a", "last written by the command line (kubectl-create) 4m before").without("hunter2")},
		kase{"a file with a longer name", failing(mkdir).With(withSource("99-notes", noAnnotations, withFile("/home/core/tes"), true)), one(triage.Stuck, root).without("99-notes")},
		kase{"a file of the platform's", failing(mkdir).With(withSource("01-worker-kubelet", generated, withFile("/home/core/test"), false)), one(triage.Stuck, root).without("01-worker-kubelet")},
		kase{"a unit", failing("error enabling units: Unit file backup.service does not exist.").With(withSource("50-backup", noAnnotations, "{config: {systemd: {units: [{name: backup.service}]}}}", true)),
			one(triage.Stuck, root, "MachineConfig 50-backup sets the unit backup.service")},
		kase{"a new source", failing("the moon is full").With(withSource("50-new", noAnnotations, "{}", false)), one(triage.Stuck, root, "The new config adds MachineConfig 50-new")},
		kase{"a new source that cannot be read", failing("the moon is full").With(withSource("50-new", noAnnotations, "{}", false)).Unread(triage.MachineConfigs.Resource), one(triage.Stuck, root, "adds MachineConfig 50-new")},
		kase{"a new source beside a full disk", failing("write /etc/a: no space left on device").With(withSource("50-new", noAnnotations, "{}", false)), one(triage.Stuck, root, "Free space").without("50-new")},
	)
}

func TestAWithdrawnConfig(t *testing.T) {
	withdrawn := failing("mkdir /etc/a: not a directory")
	withdrawn.Pool("worker").Spec.Configuration.Name = healthy().Pool("worker").Spec.Configuration.Name
	run(t,
		kase{"withdrawn", withdrawn, one(triage.Stuck, "blocker node-degraded Node/worker-0", "has withdrawn that config", "desiredConfig back")},
		kase{"still the target", failing("mkdir /etc/a: not a directory"), one(triage.Stuck, "blocker node-degraded Node/worker-0").without("withdrawn", "oc annotate")},
	)
}

func TestTheDaemonsLog(t *testing.T) {
	const (
		root, vague = "blocker node-degraded Node/worker-0", "error running podman: exit status 125"
		marked      = "E0612 11:59:00.000000 1 writer.go:226] Marking Degraded due to: "
		lookup      = `W0612 11:58:00.000000 1 run.go:44] try failed: Get "https://files.example.com/a": dial tcp: lookup files.example.com: no such host`
		disk        = "W0612 11:57:00.000000 1 run.go:44] try failed: write /var/lib/containers/a: no space left on device"
		watch       = `E0612 11:58:30.000000 1 reflector.go:150] Failed to watch *v1.Node: Get "https://api-int.example.com:6443/api": dial tcp 192.0.2.1:6443: connect: connection refused`
	)
	run(t,
		kase{"has the cause", failing(vague).With(daemonLogging(lookup, marked+vague)), one(triage.Stuck, root, "cannot resolve files.example.com", "Add the DNS record")},
		kase{"the most specific error wins", failing(vague).With(daemonLogging(disk, lookup, marked+vague)), one(triage.Stuck, root, "no space left on device").without("cannot resolve")},
		kase{"an error of an earlier fault", failing(vague).With(daemonLogging(disk, marked+"something else", marked+vague)), one(triage.Stuck, root, vague).without("no space")},
		kase{"the API client's retries", failing(vague).With(daemonLogging(watch, marked+vague)), one(triage.Stuck, root, vague).without("refused")},
		kase{"a reason that states its cause", failing("the moon is full").With(daemonLogging(lookup)), one(triage.Stuck, root).without("files.example.com")},
	)
	t.Run("hidden", func(t *testing.T) {
		f := diagnose(t, failing(vague).With(daemonLogging(disk, marked+vague)).Source(), triage.Options{HideLogs: true}).Findings[0]
		if !strings.Contains(f.Summary, "run out of disk space") || strings.Contains(f.Summary, "/var/lib") {
			t.Errorf("got %q, want the kind of error and none of the log", f.Summary)
		}
	})
}

func TestDaemonsDuringAnInstall(t *testing.T) {
	for playbook, reason := range map[string]string{
		"node-degraded":  `controllerconfig.machineconfiguration.openshift.io "machine-config-controller" not found`,
		"missing-config": `machineconfig.machineconfiguration.openshift.io "rendered-master-a" not found`,
	} {
		installing := func(ago time.Duration) *scenario.Cluster {
			return healthy().Installing(scenario.Release, ago).Failing("master-0", reason, ago)
		}
		run(t,
			kase{playbook + ", early", installing(10 * minute), one(triage.Progressing, "note "+playbook+" Node/master-0")},
			kase{playbook + ", for good", installing(50 * minute), one(triage.Stuck, "blocker "+playbook+" Node/master-0")},
		)
	}
}
