package playbooks

import (
	"fmt"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/layering"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

var imageBuild = &triage.Playbook{
	ID:    "image-build",
	Title: "A layered pool's OS image is not built",
	Doc: `Fires when the MachineOSBuild that a pool waits for has failed or was interrupted, when its pod cannot start, and when it has run for longer than the rollout patience. It gives the error from the build's log. On a paused pool that is not degraded, a failed build is a warning.

A build at work is a note. An old build, for an earlier config, is no finding.

Mend what the log names, in the MachineOSConfig or at the registry. A change to the MachineOSConfig starts a new build, and so does its rebuild annotation.`,
	Reads: slices.Concat(layering.Reads, podhealth.Reads),
	Run: func(c *triage.Cluster) (findings []triage.Finding) {
		for _, pool := range c.Pools() {
			if build, waits := layering.Of(c, pool); waits && (build.State != layering.Building || !pool.Spec.Paused) {
				findings = append(findings, reportBuild(c, pool, build))
			}
		}
		return findings
	},
}

func reportBuild(c *triage.Cluster, pool *mcfgv1.MachineConfigPool, build layering.Build) triage.Finding {
	f := triage.Finding{Key: "pool/" + pool.Name, Severity: triage.Blocker, Subject: build.Ref, Since: build.Since, Evidence: build.Evidence}
	if build.Ref.Name == "" {
		f.Subject = build.Config
	}
	// The pool's other faults have causes of their own.
	if !symptom.PoolSays(pool, "NodeDegraded") && !symptom.PoolSays(pool, "RenderDegraded") && !symptom.PoolSays(pool, "PinnedImageSetsDegraded") {
		f.Explains = symptom.HeldBy(c, pool)
	}
	if build.State == layering.Building {
		describeRunningBuild(&f, c, pool, build)
		return f
	}
	what := strings.TrimSpace(fmt.Sprintf("The %s pool cannot update, because its OS image build %s", pool.Name, build.Ref.Name))
	if pool.Spec.Paused && !symptom.PoolSays(pool, "Degraded") {
		f.Severity, f.Explains = triage.Warning, nil
		what = strings.Replace(what, "cannot update", "will not update when it is resumed", 1)
	}
	if build.State == layering.Interrupted {
		f.Summary = what + " was interrupted."
		f.Details = []string{"That happens when the build's Job is deleted."}
	} else {
		describeFailedBuild(&f, c, build, what)
	}
	f.NextSteps = append(f.NextSteps, triage.NextStep{
		Text:    "Start a new build. A change to the MachineOSConfig starts one too.",
		Command: build.Config.OC("annotate", triage.MachineConfigAnnotation+"rebuild="),
	})
	return f
}

var builderLog = triage.NextStep{
	Text:    "Read the log of the controller that starts the builds.",
	Command: triage.Deployments.Ref(refs.MachineConfigNamespace, "machine-os-builder").OC("logs", "--tail", "100"),
}

func buildLog(build layering.Build) triage.NextStep {
	return triage.NextStep{Text: "Read the build's log.", Command: build.Job.OC("logs", "-c", "image-build", "--tail", "100")}
}

func describeFailedBuild(f *triage.Finding, c *triage.Cluster, build layering.Build, what string) {
	f.Summary, f.NextSteps = what+" failed.", []triage.NextStep{builderLog}
	gaveUp, ran := build.JobFailure(c)
	if ran {
		f.Evidence, f.NextSteps = append(f.Evidence, gaveUp), []triage.NextStep{buildLog(build)}
	}
	fault, found := podhealth.FailedRun(build.LatestPod(c))
	switch {
	case found:
		why := podhealth.Explain(c, fault)
		f.Summary, f.Details, f.Evidence = why.Error.After(what+" failed")+".", why.Details, slices.Concat(why.Evidence, f.Evidence)
		f.NextSteps = why.Advice[:1]
	case ran:
		f.Details = []string{"Its Job says: " + sentence.Quote(gaveUp.Value)}
	default:
		f.Details = []string{"The cluster says: " + sentence.Quote(build.Evidence[len(build.Evidence)-1].Value)}
	}
}

func describeRunningBuild(f *triage.Finding, c *triage.Cluster, pool *mcfgv1.MachineConfigPool, build layering.Build) {
	waited := fmt.Sprintf("The %s pool has waited%s for its OS image build", pool.Name, sentence.Lasting(c, build.Since))
	f.Summary, f.NextSteps = waited+" to start.", []triage.NextStep{builderLog}
	if build.Ref.Name != "" {
		f.Summary, f.NextSteps = waited+" "+build.Ref.Name+".", []triage.NextStep{buildLog(build), builderLog}
	}
	if pod := build.LatestPod(c); pod != nil {
		if fault, broken := podhealth.FaultOf(c, pod); broken && !stillBuilding(pod) {
			why := podhealth.Explain(c, fault)
			f.Summary += " The build's pod " + why.Why + "."
			f.Details, f.Evidence, f.NextSteps, f.CausedBy = why.Details, slices.Concat(why.Evidence, f.Evidence), why.Advice, why.CausedBy
			f.Explains = append(f.Explains, refs.Pod(pod))
			return
		}
	}
	if c.Overdue(build.Since, c.Patience().Rollout) {
		f.Details = []string{"No node of the pool can update until the image is built and pushed."}
		return
	}
	f.Severity, f.NextSteps = triage.Note, nil
	f.Summary += " Its nodes update after that."
}

// stillBuilding reports a pod that reads as not started only because the build runs in its init container.
func stillBuilding(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.InitContainerStatuses, func(s corev1.ContainerStatus) bool { return s.State.Running != nil })
}
