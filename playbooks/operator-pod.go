package playbooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/staticpod"
	"github.com/upgradebot/upgradebot/playbooks/internal/walk"
	"github.com/upgradebot/upgradebot/triage"
)

var operatorPod = &triage.Playbook{
	ID:    "operator-pod",
	Title: "An operator's pod does not run",
	Doc: `Fires when an operator has been degraded, unavailable or behind for longer than its patience, and one of its pods cannot pull its image, be scheduled, mount a volume or stay up, or cannot be created at all. Where the operator names the workload, it also fires for a pod that never gets ready or never ends, and for a failed job. It gives the decisive error, works out from the nodes why a pod fits on none, and points out the wrong SCC or a change by an admission policy. Pods that one registry, host or shortage stops are one finding.

A pod that is still starting, one beside an operator that states another cause, one that broke long before and that no operator names, one on a node that is down or just back, and one that waits for a node the update has in hand are no finding.

Each finding says what to mend. A pod that admission altered can be evicted once the policy is put right.`,
	Reads: walk.Reads,
	Fixes: []*triage.FixKind{fixes.EvictPod},
	Run: func(c *triage.Cluster) []triage.Finding {
		// Static pods, their installers and their guards have playbooks of their own.
		causes := lists.Filter(walk.Causes(c, walk.BrokenPod), func(k walk.Cause) bool {
			_, static := staticpod.OperandIn(k.Object().Namespace)
			return !static
		})
		return walk.Report(c, causes, podCauseKey, func(f *triage.Finding, group []walk.Cause) { wordBrokenPods(f, c, group) })
	},
}

func podCauseKey(k walk.Cause) string {
	if k.Object().Kind == kinds.Job.Kind {
		// Each run of a CronJob has a new name.
		return "jobs/" + k.Object().Namespace
	}
	return cmp.Or(strings.ReplaceAll(k.Explanation.Shared, " ", "-"), k.Object().Path())
}

func wordBrokenPods(f *triage.Finding, c *triage.Cluster, group []walk.Cause) {
	lead, workloads := group[0], f.Objects()
	why := lead.Explanation
	f.Details, f.NextSteps, f.CausedBy = slices.Clone(why.Details), why.Advice, slices.Clone(why.CausedBy)
	f.Summary = fmt.Sprintf("%s %s %s.", f.Subject.Kind, f.Subject.Path(), why.Why)
	if len(workloads) > 1 {
		f.Details = slices.Insert(f.Details, 0, "The same stops "+sentence.List(lists.Map(workloads[1:], triage.Ref.Path))+".")
	}
	if len(lead.Pods) == 0 {
		walk.Attribute(f, c, "spec.replicas")
		return
	}
	fault := lead.Pods[0]
	if len(why.Nodes) > 0 {
		f.Subject, f.AlsoAffects, f.Chain = why.Nodes[0], why.Nodes[1:], slices.Insert(slices.Clone(f.Chain), 0, triage.Link{Object: why.Nodes[0], Link: triage.Holds})
	}
	// Where one pod fails on its own node or volume, the pod is at fault and its workload is not.
	if len(workloads) == 1 && len(lead.Pods) == 1 && len(why.Nodes) == 0 && fault.Kind != podhealth.CannotPull && fault.Kind != podhealth.CannotSchedule &&
		(f.Subject.Kind == kinds.DaemonSet.Kind || f.Subject.Kind == kinds.StatefulSet.Kind) {
		f.Subject = refs.Pod(fault.Pod)
		f.Chain = slices.Insert(slices.Clone(f.Chain), 0, triage.Link{Object: f.Subject, Link: triage.Owned})
		f.Summary = fmt.Sprintf("Pod %s on %s, of %s %s, %s.", f.Subject.Path(), fault.Pod.Spec.NodeName, workloads[0].Kind, workloads[0].Name, why.Why)
	}
	if why.Tampered {
		f.Fixes = fixes.OfferEviction(c, fault.Pod)
	}
	for _, n := range podhealth.AwaitedNodes(c, fault) {
		f.CausedBy = append(f.CausedBy, n.Ref())
		if n.Updating() || n.NotReady {
			f.Severity = triage.Note
		}
	}
}
