package playbooks

import (
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/admission"
	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/walk"
	"github.com/upgradebot/upgradebot/triage"
)

var webhookFails = &triage.Playbook{
	ID:    "webhook",
	Title: "An admission webhook is down, or denies platform objects",
	Doc: `Fires when an operator, or the cluster-version operator, has been stopped for longer than its patience by a webhook that cannot be called or that denies its request. It names the webhook's configuration and checks the Service behind it. A deep pass warns of a webhook that fails closed on core resources and has no endpoints.

A call that fails for a minute while the webhook's pod moves is no finding.

Bring the webhook's pods back, or exempt the platform's namespaces from it. Remove a configuration only if its owner is gone.`,
	Reads: slices.Concat(walk.Reads, []triage.Readable{triage.ValidatingWebhooks, triage.MutatingWebhooks, triage.EndpointSlices}),
	Ahead: []triage.EarlyRead{triage.ValidatingWebhooks.Early("", ""), triage.MutatingWebhooks.Early("", "")},
	Run: func(c *triage.Cluster) []triage.Finding {
		findings := walk.Report(c, walk.Causes(c, walk.Webhook), func(k walk.Cause) string { return k.Error.Name }, func(f *triage.Finding, group []walk.Cause) { wordWebhook(f, c, group) })
		if c.Deep() {
			findings = append(findings, deadWebhooks(c, findings)...)
		}
		return findings
	},
}

func wordWebhook(f *triage.Finding, c *triage.Cluster, group []walk.Cause) {
	e := group[0].Error
	f.Summary = sentence.Capital(walk.Operators(group)) + " " + e.Problem() + "."
	if e.Is(errtext.WebhookDenied) {
		f.Summary = fmt.Sprintf("The webhook %s denies what %s must write.", e.Name, walk.Operators(group))
	}
	f.NextSteps = []triage.NextStep{{Text: e.Advice(), Command: "oc get validatingwebhookconfigurations,mutatingwebhookconfigurations"}}
	if why := e.Beneath(); why.Clause != "" {
		f.Summary = why.After(strings.TrimSuffix(f.Summary, ".")) + "."
		if e.Is(errtext.WebhookDown) && why.Class() == errtext.Certificate {
			f.NextSteps[0].Text = "Renew the webhook's serving certificate, and make its configuration's caBundle match it."
		}
	}
	h, found := admission.WebhookNamed(c, e.Name)
	if !found {
		return
	}
	f.Subject, f.AlsoAffects, f.NextSteps[0].Command = h.Configuration, nil, h.Configuration.OC("describe")
	f.Chain = slices.Insert(slices.Clone(f.Chain), 0, triage.Link{Object: h.Configuration, Link: triage.Named})
	if e.Is(errtext.WebhookDown) && h.Service != nil {
		admission.FollowService(f, c, h.Service.Namespace, h.Service.Name)
	}
	change.Attribute(f, h.Object)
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
		change.Attribute(&f, h.Object)
		return f
	})
}
