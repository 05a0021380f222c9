// Package layering finds the OS image build that a layered pool waits for.
package layering

import (
	"cmp"
	"slices"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// The kinds are not among the walk's, since a pool leads to them and no operator does.
var (
	configs = triage.Kind[mcfgv1.MachineOSConfig]{Resource: triage.Resource{Group: mcfgv1.GroupName, Version: "v1", Kind: "MachineOSConfig", Plural: "machineosconfigs"}}
	builds  = triage.Kind[mcfgv1.MachineOSBuild]{Resource: triage.Resource{Group: mcfgv1.GroupName, Version: "v1", Kind: "MachineOSBuild", Plural: "machineosbuilds"}}
	jobs    = triage.Kind[job]{Resource: kinds.Job}
)

type job struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// Reads lists what this package may read.
var Reads = []triage.Readable{configs, builds, jobs, triage.Pods}

// A State is how far a build has come.
type State int

// The states. A build that has succeeded holds nothing up, and has none.
const (
	Building State = iota + 1
	Failed
	Interrupted
)

// A Build is the image build that stands between a pool and its update.
type Build struct {
	State State
	// Since is when it reached its state.
	Since    time.Time
	Evidence []triage.Evidence
	// Ref names the MachineOSBuild and Job its Job. Their names are empty until there is a build.
	Ref, Job triage.Ref
	// Config names the MachineOSConfig.
	Config triage.Ref
}

// Of returns the build that a pool waits for. It reads nothing for a pool that is not layered, or has no work.
func Of(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) (Build, bool) {
	b := reportedBy(pool)
	if b.State == 0 && (c.Pending(pool) == 0 || !slices.ContainsFunc(c.Members(pool), layered)) {
		return b, false
	}
	// Newer releases require a MachineOSConfig to have its pool's name.
	b.Config = configs.Ref("", pool.Name)
	all, _ := configs.List(c, triage.Filter{})
	if i := slices.IndexFunc(all, func(config *mcfgv1.MachineOSConfig) bool { return config.Spec.MachineConfigPool.Name == pool.Name }); i >= 0 {
		b.Config.Name = all[i].Name
		if b.State == 0 {
			b.Ref.Name = all[i].Annotations[triage.MachineConfigAnnotation+"current-machine-os-build"]
		}
	}
	if b.Ref.Name == "" {
		return b, b.State != 0
	}
	b.Job = jobs.Ref(refs.MachineConfigNamespace, "build-"+b.Ref.Name)
	// Old builds linger, and one for an earlier config says nothing of this one.
	if build, _ := builds.Get(c, "", b.Ref.Name); build != nil && build.Spec.MachineConfig.Name == pool.Spec.Configuration.Name {
		b.read(build)
	}
	return b, b.State != 0
}

func layered(n *triage.Node) bool {
	return n.Annotations[triage.MachineConfigAnnotation+"currentImage"] != ""
}

// reportedBy returns what a pool says of its build, which is all there is where the build cannot be read.
func reportedBy(pool *mcfgv1.MachineConfigPool) Build {
	for _, kind := range []mcfgv1.MachineConfigPoolConditionType{"Updating", "ImageBuildDegraded"} {
		k := triage.PoolCondition(pool, kind)
		b := Build{Ref: builds.Ref("", wording.BuildName.First(k.Message)), Since: k.LastTransitionTime.Time}
		switch {
		case wording.BuildInterrupted.In(k.Message):
			b.State = Interrupted
		case wording.BuildAwaited.In(k.Message):
			b.State = Building
		case kind == "Updating" && wording.BuildFailed.In(k.Message), kind == "ImageBuildDegraded" && k.Status == corev1.ConditionTrue:
			b.State = Failed
		default:
			continue
		}
		b.Evidence = []triage.Evidence{{Object: refs.Pool(pool), Field: "status.conditions[" + string(kind) + "]", Value: cmp.Or(k.Message, k.Reason), Since: b.Since}}
		return b
	}
	return Build{Ref: builds.Ref("", "")}
}

var endings = []struct {
	condition string
	state     State
}{{"Failed", Failed}, {"Interrupted", Interrupted}, {"Succeeded", 0}}

// read takes the build's own word over its pool's.
func (b *Build) read(build *mcfgv1.MachineOSBuild) {
	if builder := build.Status.Builder; builder != nil && builder.Job != nil {
		b.Job = jobs.Ref(cmp.Or(builder.Job.Namespace, b.Job.Namespace), builder.Job.Name)
	}
	for _, ending := range endings {
		if k := meta.FindStatusCondition(build.Status.Conditions, ending.condition); k != nil && k.Status == metav1.ConditionTrue {
			b.State, b.Since = ending.state, k.LastTransitionTime.Time
			b.Evidence = slices.Insert(b.Evidence, 0, triage.Evidence{Object: b.Ref, Field: "status.conditions[" + k.Type + "]", Value: k.Message, Since: b.Since})
			return
		}
	}
	// A build that cannot even be started shows that only on its pool.
	if b.State == Failed && !meta.IsStatusConditionTrue(build.Status.Conditions, "Building") {
		return
	}
	b.State, b.Since = Building, cmp.Or(build.Status.BuildStart, &build.CreationTimestamp).Time
	b.Evidence = slices.Insert(b.Evidence, 0, triage.Evidence{Object: b.Ref, Field: "status.conditions[Succeeded]", Value: "not yet", Since: b.Since})
}

// LatestPod returns the pod of the build's latest attempt, or nil.
func (b Build) LatestPod(c *triage.Cluster) *corev1.Pod {
	if b.Job.Name == "" {
		return nil
	}
	pods, _ := triage.Pods.List(c, triage.Filter{Namespace: b.Job.Namespace, Labels: "job-name=" + b.Job.Name})
	if len(pods) == 0 {
		return nil
	}
	return slices.MaxFunc(pods, func(p, q *corev1.Pod) int { return p.CreationTimestamp.Compare(q.CreationTimestamp.Time) })
}

// JobFailure returns why the build's Job gave up, if it says.
func (b Build) JobFailure(c *triage.Cluster) (triage.Evidence, bool) {
	if j, _ := jobs.Get(c, b.Job.Namespace, b.Job.Name); j != nil {
		if k := meta.FindStatusCondition(j.Status.Conditions, "Failed"); k != nil && k.Status == metav1.ConditionTrue {
			return triage.Evidence{Object: b.Job, Field: "status.conditions[Failed]", Value: cmp.Or(k.Message, k.Reason), Since: k.LastTransitionTime.Time}, true
		}
	}
	return triage.Evidence{}, false
}
