package playbooks

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

var leaderLock = &triage.Playbook{
	ID:    "leader-lock",
	Title: "A leader lock is held from a dead node",
	Doc: `Fires when a platform pod on a node that is down still holds its leader lock. No other replica starts work, so the operator's status is stale and may look healthy. The finding is folded beneath the node's.

A timed lock that is renewed, or still within its takeover time, is no finding.

A lock held for life, a ConfigMap that the pod owns, is mended by deleting it, which is a dangerous fix. A timed lock expires by itself: if nobody has taken it, no rival is running, and deleting it mends nothing.`,
	Reads: []triage.Readable{triage.Pods, triage.ConfigMaps, triage.Leases},
	Fixes: []*triage.FixKind{fixes.ReleaseLock},
	Run: func(c *triage.Cluster) []triage.Finding {
		var stranded []*corev1.Pod
		for _, n := range lists.First(lists.Filter(nodehealth.DownNodes.Of(c), nodehealth.DownNode.Overdue), finding.MostEvidence) {
			pods, _ := podhealth.On(c, n.Node)
			stranded = append(stranded, lists.Filter(pods, func(pod *corev1.Pod) bool {
				return strings.HasPrefix(pod.Namespace, "openshift-") && !podhealth.Finished(pod) && !podhealth.Static(pod) && podhealth.WorkloadOf(pod).Kind != "DaemonSet"
			})...)
		}
		return slices.Concat(lists.MapParallel(lists.GroupBy(stranded, (*corev1.Pod).GetNamespace), func(pods []*corev1.Pod) []triage.Finding { return locksHeldBy(c, pods) })...)
	},
}

// longestTakeover is how long a rival may need to take a timed lock, on a single node.
const longestTakeover = 330 * time.Second

func locksHeldBy(c *triage.Cluster, pods []*corev1.Pod) (findings []triage.Finding) {
	namespace := pods[0].Namespace
	timed := func(lock triage.Ref, holder string, renewed time.Time) {
		i := slices.IndexFunc(pods, func(pod *corev1.Pod) bool {
			host, _, _ := strings.Cut(holder, "_")
			return host == pod.Name || pod.Spec.HostNetwork && strings.HasPrefix(pod.Spec.NodeName+".", host+".")
		})
		if i >= 0 && c.Overdue(renewed, longestTakeover) {
			f := heldLock(c, lock, pods[i], triage.Evidence{Object: lock, Field: "holderIdentity", Value: holder, Since: renewed})
			f.Details = []string{"The lock has expired and nobody has taken it, so no other replica is running. Deleting it mends nothing."}
			f.NextSteps = []triage.NextStep{{Text: "See why no replacement pod runs.", Command: triage.Command("oc", "get", "pods", "-n", namespace, "-o", "wide")}}
			findings = append(findings, f)
		}
	}
	leases, _ := triage.Leases.List(c, triage.Filter{Namespace: namespace})
	for _, lease := range leases {
		if lease.Spec.HolderIdentity != nil && lease.Spec.RenewTime != nil {
			timed(triage.Leases.Ref(namespace, lease.Name), *lease.Spec.HolderIdentity, lease.Spec.RenewTime.Time)
		}
	}
	configMaps, _ := triage.ConfigMapSummaries.List(c, triage.Filter{Namespace: namespace})
	for _, summary := range configMaps {
		var record struct {
			Holder  string    `json:"holderIdentity"`
			Renewed time.Time `json:"renewTime"`
		}
		if json.Unmarshal([]byte(summary.Annotations["control-plane.alpha.kubernetes.io/leader"]), &record) == nil {
			// Builds that keep both kinds give them one name.
			if !slices.ContainsFunc(findings, func(f triage.Finding) bool { return f.Subject.Name == summary.Name }) {
				timed(triage.ConfigMaps.Ref(namespace, summary.Name), record.Holder, record.Renewed)
			}
		} else if i := slices.IndexFunc(pods, func(pod *corev1.Pod) bool { return ownedOnlyBy(summary, pod) }); i >= 0 {
			findings = append(findings, lifeLock(c, summary.Name, pods[i])...)
		}
	}
	return findings
}

func ownedOnlyBy(object *metav1.PartialObjectMetadata, pod *corev1.Pod) bool {
	owners := object.OwnerReferences
	return len(owners) == 1 && owners[0].Kind == "Pod" && owners[0].Name == pod.Name
}

func lifeLock(c *triage.Cluster, name string, pod *corev1.Pod) []triage.Finding {
	lock, _ := triage.ConfigMaps.Get(c, pod.Namespace, name)
	if lock == nil || len(lock.Data)+len(lock.BinaryData) > 0 {
		return nil
	}
	ref := triage.ConfigMaps.Ref(pod.Namespace, name)
	f := heldLock(c, ref, pod, triage.Evidence{Object: ref, Field: "metadata.ownerReferences", Value: "Pod " + pod.Name})
	f.Details = []string{"The lock is held for the pod's life, and a pod on a dead node is never seen to end."}
	f.NextSteps = []triage.NextStep{{Text: "Make sure that the node is really off. Then delete the lock, and the replacement takes over.", Command: ref.OC("delete")}}
	f.Fixes = fixes.OfferLockRelease(c, lock)
	return []triage.Finding{f}
}

func heldLock(c *triage.Cluster, lock triage.Ref, pod *corev1.Pod, evidence triage.Evidence) triage.Finding {
	f := finding.About(triage.Warning, lock)
	f.Evidence, f.CausedBy = []triage.Evidence{evidence}, []triage.Ref{triage.Nodes.Ref("", pod.Spec.NodeName)}
	owner := podhealth.WorkloadOf(pod).Name
	for _, operator := range c.Operators() {
		if slices.Contains(symptom.OperatorNamespaces(c, operator), pod.Namespace) {
			f.Explains = append(f.Explains, refs.Operator(operator.Name))
		}
	}
	f.Summary = fmt.Sprintf("Pod %s on the dead node %s still holds the leader lock %s, so %s does no work and its status is stale.", pod.Name, pod.Spec.NodeName, lock.Path(), owner)
	return f
}
