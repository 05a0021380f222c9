package playbooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var webhookFails = &triage.Playbook{
	ID:    "webhook",
	Title: "An admission webhook is down, or denies platform objects",
	Doc: `Fires when an operator, or the cluster-version operator, has been stopped for longer than its patience by a webhook that cannot be called or that denies its request. It names the webhook's configuration and checks the Service behind it. A deep pass warns of a webhook that fails closed on core resources and has no endpoints.

A call that fails for a minute while the webhook's pod moves is no finding.

Bring the webhook's pods back, or exempt the platform's namespaces from it. Remove a configuration only if its owner is gone.`,
	Reads: slices.Concat(complaintReads, []triage.Readable{triage.ValidatingWebhooks, triage.MutatingWebhooks, triage.EndpointSlices}),
	Ahead: []triage.EarlyRead{triage.ValidatingWebhooks.Early("", ""), triage.MutatingWebhooks.Early("", "")},
	Run: func(c *triage.Cluster) []triage.Finding {
		complaints := complaintsOf(c, func(text string) bool { return webhookIn(text) != "" })
		groups := groupBy(complaints, func(k complaint) string { return webhookIn(k.text()) })
		findings := each(groups, func(group []complaint) triage.Finding { return reportWebhook(c, group) })
		if c.Deep() {
			findings = append(findings, deadWebhooks(c, findings)...)
		}
		return findings
	},
}

func webhookIn(text string) string {
	return cmp.Or(wording.WebhookDown.First(text), wording.WebhookDenied.First(text))
}

// A hook is one webhook of a validating or mutating configuration.
type hook struct {
	name          string
	configuration triage.Ref
	service       *admissionv1.ServiceReference
	failsOpen     bool
	rules         []admissionv1.RuleWithOperations
}

func hooksOf(c *triage.Cluster) (hooks []hook) {
	open := func(policy *admissionv1.FailurePolicyType) bool {
		return policy != nil && *policy == admissionv1.Ignore
	}
	var validating []*admissionv1.ValidatingWebhookConfiguration
	var mutating []*admissionv1.MutatingWebhookConfiguration
	sideBySide(
		func() { validating, _ = triage.ValidatingWebhooks.List(c, triage.Filter{}) },
		func() { mutating, _ = triage.MutatingWebhooks.List(c, triage.Filter{}) },
	)
	for _, configuration := range validating {
		for _, w := range configuration.Webhooks {
			hooks = append(hooks, hook{w.Name, triage.ValidatingWebhooks.Ref("", configuration.Name), w.ClientConfig.Service, open(w.FailurePolicy), w.Rules})
		}
	}
	for _, configuration := range mutating {
		for _, w := range configuration.Webhooks {
			hooks = append(hooks, hook{w.Name, triage.MutatingWebhooks.Ref("", configuration.Name), w.ClientConfig.Service, open(w.FailurePolicy), w.Rules})
		}
	}
	return hooks
}

func hookNamed(c *triage.Cluster, name string) (hook, bool) {
	for _, h := range hooksOf(c) {
		if h.name == name {
			return h, true
		}
	}
	return hook{}, false
}

func reportWebhook(c *triage.Cluster, group []complaint) triage.Finding {
	name, denies := webhookIn(group[0].text()), !wording.WebhookDown.In(group[0].text())
	f := stopped(group[0].stops.Subject, group)
	f.Key = name
	who := strings.Replace(complainers(group), "t", "T", 1)
	f.Summary = fmt.Sprintf("%s cannot call the webhook %s.", who, name)
	advice := "Bring back the pods behind the webhook. If its owner was uninstalled, remove the configuration."
	if denies {
		f.Summary = fmt.Sprintf("The webhook %s denies what %s must write.", name, complainers(group))
		advice = "Exempt the platform's objects and the openshift-* namespaces from that policy."
	}
	f.NextSteps = []triage.NextStep{{Text: advice, Command: "oc get validatingwebhookconfigurations,mutatingwebhookconfigurations"}}
	h, found := hookNamed(c, name)
	if !found {
		return f
	}
	f.Subject, f.NextSteps[0].Command = h.configuration, h.configuration.OC("describe")
	if !denies && h.service != nil {
		followService(&f, c, h.service.Namespace, h.service.Name)
	}
	return f
}

// followService says so if a Service has no endpoints, and makes its pods the finding's possible cause.
func followService(f *triage.Finding, c *triage.Cluster, namespace, name string) {
	service := triage.Ref{Kind: "Service", Namespace: namespace, Name: name}
	if !withoutEndpoints(c, namespace, name) {
		return
	}
	f.Details = append(f.Details, "Its Service "+service.Path()+" has no ready endpoints.")
	f.Evidence = append(f.Evidence, triage.Evidence{Object: service, Field: "endpoints", Value: "none ready", Command: service.OC("describe")})
	for _, pod := range podsIn(c, namespace) {
		if !ready(pod) && !finished(pod) {
			f.CausedBy = append(f.CausedBy, podRef(pod))
			if onDownNode(c, pod) {
				f.CausedBy = append(f.CausedBy, triage.Nodes.Ref("", pod.Spec.NodeName))
			}
		}
	}
}

func withoutEndpoints(c *triage.Cluster, namespace, service string) bool {
	found, state := triage.EndpointSlices.List(c, triage.Filter{Namespace: namespace, Labels: discoveryv1.LabelServiceName + "=" + service})
	return state == triage.Found && !slices.ContainsFunc(found, func(slice *discoveryv1.EndpointSlice) bool {
		return slices.ContainsFunc(slice.Endpoints, func(e discoveryv1.Endpoint) bool { return e.Conditions.Ready == nil || *e.Conditions.Ready })
	})
}

// updatedGroups are the API groups that every update writes to.
var updatedGroups = []string{"*", "", "apps", "rbac.authorization.k8s.io", "apiextensions.k8s.io"}

func deadWebhooks(c *triage.Cluster, reported []triage.Finding) []triage.Finding {
	broad := keep(hooksOf(c), func(h hook) bool {
		return !h.failsOpen && h.service != nil && !slices.ContainsFunc(reported, func(f triage.Finding) bool { return f.Subject == h.configuration }) &&
			slices.ContainsFunc(h.rules, func(rule admissionv1.RuleWithOperations) bool {
				return slices.ContainsFunc(rule.APIGroups, func(group string) bool { return slices.Contains(updatedGroups, group) })
			})
	})
	sideBySide(each(broad, func(h hook) func() { return func() { withoutEndpoints(c, h.service.Namespace, h.service.Name) } })...)
	dead := keep(broad, func(h hook) bool { return withoutEndpoints(c, h.service.Namespace, h.service.Name) })
	return each(groupBy(dead, func(h hook) triage.Ref { return h.configuration }), func(hooks []hook) triage.Finding {
		h := hooks[0]
		f := about(triage.Warning, h.configuration)
		f.Key, f.Blocks, f.CausedBy = h.name, triage.AllUpdates, f.Objects()
		f.Summary = fmt.Sprintf("The webhook %s fails closed on resources that an update writes, and nothing answers for it.", h.name)
		f.NextSteps = []triage.NextStep{{Text: "Bring back its pods, or remove the configuration if its owner is gone.", Command: h.configuration.OC("describe")}}
		followService(&f, c, h.service.Namespace, h.service.Name)
		return f
	})
}
