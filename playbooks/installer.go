package playbooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var installerFails = &triage.Playbook{
	ID:    "installer",
	Title: "A static-pod installer fails or is stuck",
	Doc: `Fires when a control-plane operator has had trouble for longer than its patience, and the installer of the newest revision fails on a master that is up, or never starts.

A failure of an older revision, which lingers in the status after the node has moved past it, is no finding.

Read the installer's errors. Only one master installs at a time, so the others wait for this one.`,
	Reads: slices.Concat(staticReads, pullReads, []triage.Readable{triage.Events}),
	Run: func(c *triage.Cluster) []triage.Finding {
		return slices.Concat(together(staticOperands, func(operand staticOperand) []triage.Finding {
			troubles := operand.troubles(c)
			if len(troubles) == 0 {
				return nil
			}
			f, ok := failedInstall(c, operand, troubles)
			if !ok {
				return nil
			}
			f.Severity, f.Key = triage.Blocker, operand.operator
			f.Evidence = append(f.Evidence, each(keep(troubles, isFault), triage.Symptom.Evidence)...)
			f.Explains = []triage.Ref{operatorRef(operand.operator)}
			f.CausedBy = append(f.CausedBy, operand.statusAsCause(c)...)
			return []triage.Finding{f}
		})...)
	},
}

func isInstaller(pod *corev1.Pod) bool { return strings.HasPrefix(pod.Name, "installer-") }

// installer returns the pod that first tries to put a revision on a node.
func (o staticOperand) installer(revision int32, node string) triage.Ref {
	return triage.Pods.Ref(o.namespace, fmt.Sprintf("installer-%d-%s", revision, node))
}

func failedInstall(c *triage.Cluster, operand staticOperand, troubles []triage.Symptom) (triage.Finding, bool) {
	installers := keep(podsIn(c, operand.namespace), isInstaller)
	for _, pod := range installers {
		if fault, ok := faultOf(c, pod); ok {
			account := explainPod(c, fault)
			return triage.Finding{
				Subject: podRef(pod), Since: unreadySince(pod), Evidence: account.evidence, NextSteps: account.advice, CausedBy: account.causedBy,
				Summary: fmt.Sprintf("The %s installer on %s %s.", operand.operator, pod.Spec.NodeName, account.why),
			}, true
		}
	}
	operator, _ := operand.kind.Get(c, "", "cluster")
	if operator == nil {
		return reportedInstall(operand, troubles)
	}
	for _, entry := range operator.Status.NodeStatuses {
		failed := entry.LastFailedRevision
		passed := entry.CurrentRevision != nil && *entry.CurrentRevision >= failed
		if failed == 0 || passed || failed != cmp.Or(entry.TargetRevision, operator.Status.LatestAvailableRevision) || away(c, entry.NodeName) {
			continue
		}
		f := triage.Finding{Subject: operand.installer(failed, entry.NodeName), Since: troubles[0].Since}
		for _, pod := range installers {
			if pod.Spec.NodeName == entry.NodeName && strings.HasPrefix(pod.Name, fmt.Sprintf("installer-%d-", failed)) {
				f.Subject = podRef(pod)
			}
		}
		f.Summary = fmt.Sprintf("The %s installer keeps failing to put revision %d on %s, and the other masters wait for it.", operand.operator, failed, entry.NodeName)
		f.Evidence = []triage.Evidence{{
			Object: operand.kind.Ref("", "cluster"), Field: "status.nodeStatuses[" + entry.NodeName + "].lastFailedRevisionErrors",
			Value: strings.Join(entry.LastFailedRevisionErrors, "\n"), Log: true,
		}}
		f.NextSteps = []triage.NextStep{{Text: "Read the installer's log.", Command: f.Subject.OC("logs")}}
		return f, true
	}
	return triage.Finding{}, false
}

// reportedInstall goes by the operator's word where its status could not be read.
func reportedInstall(operand staticOperand, troubles []triage.Symptom) (triage.Finding, bool) {
	i := slices.IndexFunc(troubles, func(s triage.Symptom) bool { return isFault(s) && wording.FailingRevision.In(text(s)) })
	if i < 0 {
		return triage.Finding{}, false
	}
	s := troubles[i]
	return triage.Finding{
		Subject: s.Subject, Since: s.Since, Evidence: []triage.Evidence{s.Evidence()},
		Summary:   fmt.Sprintf("The %s installer keeps failing on revision %s.", operand.operator, cmp.Or(wording.FailingRevision.First(s.Message), "the newest")),
		NextSteps: []triage.NextStep{{Text: "Find the failed installer pod, and read its log.", Command: triage.Command("oc", "get", "pods", "-n", operand.namespace, "-l", "app=installer")}},
	}, true
}
