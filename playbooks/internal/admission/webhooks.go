// Package admission finds the webhook behind an error, and the Service behind a webhook or an aggregated API.
package admission

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// WebhookIn returns the webhook that an error is about, or "".
func WebhookIn(text string) string {
	if e := errtext.Read(text); e.Is(errtext.WebhookDown, errtext.WebhookDenied) {
		return e.Name
	}
	return ""
}

// A Webhook is one webhook of a validating or mutating configuration.
type Webhook struct {
	Name          string
	Configuration triage.Ref
	Service       *admissionv1.ServiceReference
	FailsOpen     bool
	Rules         []admissionv1.RuleWithOperations
	// Object is the configuration itself.
	Object metav1.Object
}

func Webhooks(c *triage.Cluster) (hooks []Webhook) {
	open := func(policy *admissionv1.FailurePolicyType) bool {
		return policy != nil && *policy == admissionv1.Ignore
	}
	var validating []*admissionv1.ValidatingWebhookConfiguration
	var mutating []*admissionv1.MutatingWebhookConfiguration
	lists.Parallel(
		func() { validating, _ = triage.ValidatingWebhooks.List(c, triage.Filter{}) },
		func() { mutating, _ = triage.MutatingWebhooks.List(c, triage.Filter{}) },
	)
	for _, configuration := range validating {
		for _, w := range configuration.Webhooks {
			hooks = append(hooks, Webhook{w.Name, triage.ValidatingWebhooks.Ref("", configuration.Name), w.ClientConfig.Service, open(w.FailurePolicy), w.Rules, configuration})
		}
	}
	for _, configuration := range mutating {
		for _, w := range configuration.Webhooks {
			hooks = append(hooks, Webhook{w.Name, triage.MutatingWebhooks.Ref("", configuration.Name), w.ClientConfig.Service, open(w.FailurePolicy), w.Rules, configuration})
		}
	}
	return hooks
}

func WebhookNamed(c *triage.Cluster, name string) (Webhook, bool) {
	for _, h := range Webhooks(c) {
		if h.Name == name {
			return h, true
		}
	}
	return Webhook{}, false
}
