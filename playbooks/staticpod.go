package playbooks

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// A staticOperand is a control-plane component that an operator installs on each master, revision by revision.
type staticOperand struct {
	operator, namespace string
	// podPrefix comes before the node's name in the name of its pod.
	podPrefix string
	kind      triage.Kind[triage.StaticPodOperator]
}

var staticOperands = []staticOperand{
	{"etcd", "openshift-etcd", "etcd-", triage.Etcds},
	{"kube-apiserver", "openshift-kube-apiserver", "kube-apiserver-", triage.KubeAPIServers},
	{"kube-controller-manager", "openshift-kube-controller-manager", "kube-controller-manager-", triage.KubeControllerManagers},
	{"kube-scheduler", "openshift-kube-scheduler", "openshift-kube-scheduler-", triage.KubeSchedulers},
}

var staticReads = []triage.Readable{triage.Etcds, triage.KubeAPIServers, triage.KubeControllerManagers, triage.KubeSchedulers, triage.Pods, triage.Logs}

// troubles returns the operand's symptoms that are reason to look at its pods.
func (o staticOperand) troubles(c *triage.Cluster) []triage.Symptom {
	return keep(symptomsOf(c, o.operator), func(s triage.Symptom) bool { return struggling(c, s) })
}

func (o staticOperand) pod(node string) triage.Ref {
	return triage.Pods.Ref(o.namespace, o.podPrefix+node)
}

// zeroBesideRevision reports an explicit revision of 0 on one master while another has a real one.
func (o staticOperand) zeroBesideRevision(c *triage.Cluster) bool {
	operator, _ := o.kind.Get(c, "", "cluster")
	return operator != nil && slices.ContainsFunc(operator.Status.NodeStatuses, holdsZero) && slices.ContainsFunc(operator.Status.NodeStatuses, hasRevision)
}

// statusAsCause returns the operator's resource, so that a rejection of its status leads. Where other masters show
// that the operator can install, a zero is only an effect, and it returns nothing.
func (o staticOperand) statusAsCause(c *triage.Cluster) []triage.Ref {
	if o.zeroBesideRevision(c) {
		return nil
	}
	return []triage.Ref{o.kind.Ref("", "cluster")}
}

var staticPodFails = &triage.Playbook{
	ID:    "static-pod",
	Title: "A control-plane pod does not run",
	Doc: `Fires when etcd, kube-apiserver, kube-controller-manager or kube-scheduler has had trouble for longer than its patience, and its pod on a master that is up crashes, cannot start or is missing. It gives the node, the revision and the fatal log line, and says when the revision's files are not on the node.

A pod on a master that is down, and a restart for a new revision, are no finding.

Start from the fatal line. A reboot seldom helps: the node starts the same revision again.`,
	Reads: slices.Concat(staticReads, []triage.Readable{triage.Events}, pullReads),
	Run: func(c *triage.Cluster) []triage.Finding {
		return slices.Concat(together(staticOperands, func(operand staticOperand) []triage.Finding {
			troubles := operand.troubles(c)
			// A deep pass reports the zero before the operator shows trouble, so it must see the zero's cause too.
			if len(troubles) == 0 && (!c.Deep() || !operand.zeroBesideRevision(c)) {
				return nil
			}
			if broken := brokenStaticPods(c, operand); len(broken) > 0 {
				return []triage.Finding{reportStaticPod(c, operand, broken)}
			}
			return reportedStaticPods(c, operand, keep(troubles, isFault))
		})...)
	},
}

func brokenStaticPods(c *triage.Cluster, operand staticOperand) (broken []podFault) {
	for _, pod := range podsIn(c, operand.namespace) {
		if fault, ok := faultOf(c, pod); ok && operand.owns(pod) {
			broken = append(broken, fault)
		}
	}
	return broken
}

func (o staticOperand) owns(pod *corev1.Pod) bool {
	return static(pod) || podRef(pod) == o.pod(pod.Spec.NodeName)
}

func reportStaticPod(c *triage.Cluster, operand staticOperand, broken []podFault) triage.Finding {
	lead := broken[0]
	node, revision := lead.pod.Spec.NodeName, lead.pod.Labels["revision"]
	f := about(triage.Blocker, each(broken, func(fault podFault) triage.Ref { return podRef(fault.pod) })...)
	f.Since, f.Explains = unreadySince(lead.pod), []triage.Ref{operatorRef(operand.operator)}
	f.CausedBy = operand.statusAsCause(c)
	where := fmt.Sprintf("The %s pod on %s", operand.operator, node)
	if revision != "" {
		where += ", at revision " + revision + ","
	}
	account := explainPod(c, lead)
	f.Summary, f.Evidence, f.NextSteps = where+" "+account.why+".", account.evidence, account.advice
	if wording.MissingRevision.In(account.log) {
		f.Summary = where + " crashes because its revision's files are not on the node."
		f.Details = []string{"A reboot will not help: the node starts the same revision again."}
		f.NextSteps = []triage.NextStep{{
			Text:    "Look at that node's installer pod, which should have written them.",
			Command: triage.Command("oc", "get", "pods", "-n", operand.namespace, "-l", "app=installer", "--field-selector", "spec.nodeName="+node),
		}}
	}
	if peers := wording.EtcdPeers.All(account.log); len(peers) > 0 && wording.Unreachable.In(account.log) {
		f.Details = append(f.Details, "It cannot reach "+list(slices.Sorted(slices.Values(peers)))+". Check routes and firewalls between those hosts on ports 2379 and 2380.")
	}
	return f
}

// reportedStaticPods goes by the operator's word where the pods tell nothing.
func reportedStaticPods(c *triage.Cluster, operand staticOperand, troubles []triage.Symptom) []triage.Finding {
	for _, s := range troubles {
		how := "is crashing"
		nodes := each(wording.CrashingOperand.All(s.Message), func(pod string) string { return strings.TrimPrefix(pod, operand.podPrefix) })
		if len(nodes) == 0 {
			how, nodes = "is missing", wording.MissingOperand.All(s.Message)
		}
		nodes = keep(nodes, func(node string) bool { return !away(c, node) })
		if len(nodes) == 0 {
			continue
		}
		f := about(triage.Blocker, each(nodes, operand.pod)...)
		f.Since, f.Explains, f.Evidence = s.Since, []triage.Ref{s.Subject}, []triage.Evidence{s.Evidence()}
		f.CausedBy = append(operand.statusAsCause(c), s.Subject)
		f.Summary = fmt.Sprintf("The %s pod on %s %s, by its operator's account.", operand.operator, list(nodes), how)
		f.NextSteps = []triage.NextStep{{Text: "Look at the pod, and at its installer.", Command: triage.Command("oc", "get", "pods", "-n", operand.namespace, "-o", "wide")}}
		return []triage.Finding{f}
	}
	return nil
}

// away reports a node that is down, or that the update has in hand or has just rebooted, which accounts for whatever is missing on it.
func away(c *triage.Cluster, node string) bool {
	if n := c.Node(node); n != nil {
		return n.NotReady || n.Updating() && !n.Failed() && !n.Draining() && !stepOverdue(c, c.Step(n)) || justBack(c, node)
	}
	return slices.ContainsFunc(outagesOf(c), func(o outage) bool { return o.node == node })
}
