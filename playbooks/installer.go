package playbooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/staticpod"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var installerFails = &triage.Playbook{
	ID:    "installer",
	Title: "A static-pod installer fails or is stuck",
	Doc: `Fires when a control-plane operator has had trouble for longer than its patience, and the installer of the newest revision fails on a master that is up, or never starts.

A failure of an older revision, which lingers in the status after the node has moved past it, is no finding.

Read the installer's errors. Only one master installs at a time, so the others wait for this one.`,
	Reads: slices.Concat(staticpod.Reads, podhealth.Reads),
	Run: func(c *triage.Cluster) []triage.Finding {
		return slices.Concat(lists.MapParallel(staticpod.Operands, func(operand staticpod.Operand) []triage.Finding {
			troubles := operand.Symptoms(c)
			if len(troubles) == 0 {
				return nil
			}
			f, ok := failedInstall(c, operand, troubles)
			if !ok {
				return nil
			}
			f.Severity, f.Key = triage.Blocker, operand.Operator
			f.Evidence = append(f.Evidence, lists.Map(lists.Filter(troubles, symptom.IsFault), triage.Symptom.Evidence)...)
			symptom.ExplainPods(&f, c, operand.Operator)
			f.CausedBy = append(f.CausedBy, operand.StatusAsCause(c)...)
			return []triage.Finding{f}
		})...)
	},
}

func isInstaller(pod *corev1.Pod) bool { return strings.HasPrefix(pod.Name, "installer-") }

func failedInstall(c *triage.Cluster, operand staticpod.Operand, troubles []triage.Symptom) (triage.Finding, bool) {
	installers := lists.Filter(podhealth.In(c, operand.Namespace), isInstaller)
	for _, pod := range installers {
		if fault, ok := podhealth.FaultOf(c, pod); ok {
			account := podhealth.Explain(c, fault)
			return triage.Finding{
				Subject: refs.Pod(pod), Since: podhealth.UnreadySince(pod), Evidence: account.Evidence, NextSteps: account.Advice, CausedBy: account.CausedBy,
				Summary: fmt.Sprintf("The %s installer on %s %s.", operand.Operator, pod.Spec.NodeName, account.Why),
			}, true
		}
	}
	operator, _ := operand.Kind.Get(c, "", "cluster")
	if operator == nil {
		return reportedInstall(operand, troubles)
	}
	for _, entry := range operator.Status.NodeStatuses {
		failed := entry.LastFailedRevision
		passed := entry.CurrentRevision != nil && *entry.CurrentRevision >= failed
		if failed == 0 || passed || failed != cmp.Or(entry.TargetRevision, operator.Status.LatestAvailableRevision) || nodehealth.Away(c, entry.NodeName) {
			continue
		}
		f := triage.Finding{Subject: operand.Installer(failed, entry.NodeName), Since: troubles[0].Since}
		for _, pod := range installers {
			if pod.Spec.NodeName == entry.NodeName && strings.HasPrefix(pod.Name, fmt.Sprintf("installer-%d-", failed)) {
				f.Subject = refs.Pod(pod)
			}
		}
		f.Summary = fmt.Sprintf("The %s installer keeps failing to put revision %d on %s, and the other masters wait for it.", operand.Operator, failed, entry.NodeName)
		f.Evidence = []triage.Evidence{{
			Object: operand.Kind.Ref("", "cluster"), Field: "status.nodeStatuses[" + entry.NodeName + "].lastFailedRevisionErrors",
			Value: strings.Join(entry.LastFailedRevisionErrors, "\n"), Log: true,
		}}
		f.NextSteps = []triage.NextStep{{Text: "The last lines of the installer's log say at which step it fails.", Command: f.Subject.OC("logs")}}
		if e := errtext.ReadLog(c, errtext.LastLine(strings.Split(f.Evidence[0].Value, "\n"))); e.Clause != "" {
			f.Summary += " " + e.After("It stops with") + "."
			if e.Kind != nil {
				f.NextSteps[0].Text = e.Advice()
			}
		}
		return f, true
	}
	return triage.Finding{}, false
}

// reportedInstall goes by the operator's word where its status could not be read.
func reportedInstall(operand staticpod.Operand, troubles []triage.Symptom) (triage.Finding, bool) {
	i := slices.IndexFunc(troubles, func(s triage.Symptom) bool { return symptom.IsFault(s) && wording.FailingRevision.In(symptom.Text(s)) })
	if i < 0 {
		return triage.Finding{}, false
	}
	s := troubles[i]
	return triage.Finding{
		Subject: s.Subject, Since: s.Since, Evidence: []triage.Evidence{s.Evidence()},
		Summary:   fmt.Sprintf("The %s installer keeps failing on revision %s.", operand.Operator, cmp.Or(wording.FailingRevision.First(s.Message), "the newest")),
		NextSteps: []triage.NextStep{{Text: "Find the failed installer pod, and read its log.", Command: triage.Command("oc", "get", "pods", "-n", operand.Namespace, "-l", "app=installer")}},
	}, true
}
