package playbooks

import (
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/admission"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/operatorerror"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var webhookFails = &triage.Playbook{
	ID:    "webhook",
	Title: "An admission webhook is down, or denies platform objects",
	Doc: `Fires when an operator, or the cluster-version operator, has been stopped for longer than its patience by a webhook that cannot be called or that denies its request. It names the webhook's configuration and checks the Service behind it. A deep pass warns of a webhook that fails closed on core resources and has no endpoints.

A call that fails for a minute while the webhook's pod moves is no finding.

Bring the webhook's pods back, or exempt the platform's namespaces from it. Remove a configuration only if its owner is gone.`,
	Reads: slices.Concat(operatorerror.Reads, []triage.Readable{triage.ValidatingWebhooks, triage.MutatingWebhooks, triage.EndpointSlices}),
	Ahead: []triage.EarlyRead{triage.ValidatingWebhooks.Early("", ""), triage.MutatingWebhooks.Early("", "")},
	Run: func(c *triage.Cluster) []triage.Finding {
		complaints := operatorerror.Find(c, func(text string) bool { return admission.WebhookIn(text) != "" })
		groups := lists.GroupBy(complaints, func(k operatorerror.Error) string { return admission.WebhookIn(k.Text()) })
		findings := lists.Map(groups, func(group []operatorerror.Error) triage.Finding { return reportWebhook(c, group) })
		if c.Deep() {
			findings = append(findings, deadWebhooks(c, findings)...)
		}
		return findings
	},
}

func reportWebhook(c *triage.Cluster, group []operatorerror.Error) triage.Finding {
	name, denies := admission.WebhookIn(group[0].Text()), !wording.WebhookDown.In(group[0].Text())
	f := operatorerror.Finding(group[0].Stops.Subject, group)
	f.Key = name
	who := strings.Replace(operatorerror.Operators(group), "t", "T", 1)
	f.Summary = fmt.Sprintf("%s cannot call the webhook %s.", who, name)
	advice := "Bring back the pods behind the webhook. If its owner was uninstalled, remove the configuration."
	if denies {
		f.Summary = fmt.Sprintf("The webhook %s denies what %s must write.", name, operatorerror.Operators(group))
		advice = "Exempt the platform's objects and the openshift-* namespaces from that policy."
	}
	f.NextSteps = []triage.NextStep{{Text: advice, Command: "oc get validatingwebhookconfigurations,mutatingwebhookconfigurations"}}
	h, found := admission.WebhookNamed(c, name)
	if !found {
		return f
	}
	f.Subject, f.NextSteps[0].Command = h.Configuration, h.Configuration.OC("describe")
	if !denies && h.Service != nil {
		admission.FollowService(&f, c, h.Service.Namespace, h.Service.Name)
	}
	return f
}

// updatedGroups are the API groups that every update writes to.
var updatedGroups = []string{"*", "", "apps", "rbac.authorization.k8s.io", "apiextensions.k8s.io"}

func deadWebhooks(c *triage.Cluster, reported []triage.Finding) []triage.Finding {
	broad := lists.Filter(admission.Webhooks(c), func(h admission.Webhook) bool {
		return !h.FailsOpen && h.Service != nil && !slices.ContainsFunc(reported, func(f triage.Finding) bool { return f.Subject == h.Configuration }) &&
			slices.ContainsFunc(h.Rules, func(rule admissionv1.RuleWithOperations) bool {
				return slices.ContainsFunc(rule.APIGroups, func(group string) bool { return slices.Contains(updatedGroups, group) })
			})
	})
	lists.Parallel(lists.Map(broad, func(h admission.Webhook) func() {
		return func() { admission.WithoutEndpoints(c, h.Service.Namespace, h.Service.Name) }
	})...)
	dead := lists.Filter(broad, func(h admission.Webhook) bool {
		return admission.WithoutEndpoints(c, h.Service.Namespace, h.Service.Name)
	})
	return lists.Map(lists.GroupBy(dead, func(h admission.Webhook) triage.Ref { return h.Configuration }), func(hooks []admission.Webhook) triage.Finding {
		h := hooks[0]
		f := finding.About(triage.Warning, h.Configuration)
		f.Key, f.Blocks, f.CausedBy = h.Name, triage.AllUpdates, f.Objects()
		f.Summary = fmt.Sprintf("The webhook %s fails closed on resources that an update writes, and nothing answers for it.", h.Name)
		f.NextSteps = []triage.NextStep{{Text: "Bring back its pods, or remove the configuration if its owner is gone.", Command: h.Configuration.OC("describe")}}
		admission.FollowService(&f, c, h.Service.Namespace, h.Service.Name)
		return f
	})
}
