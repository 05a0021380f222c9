package playbooks

import (
	"slices"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/walk"
	"github.com/upgradebot/upgradebot/triage"
)

var outsideService = &triage.Playbook{
	ID:    "outside-service",
	Title: "Something outside the cluster fails an operator",
	Doc: `Fires when nothing in the cluster explains an operator's error, and the error is about a server outside it: a name that does not resolve, a certificate that is not trusted, a login or quota that is refused, no answer. It names the host. Operators that fail on one host, or on the cluster's own routes, are one finding.

An error about a Service or a bare address is no finding, since that may be a pod or a node. Nor is a route that is down while the ingress operator reports a fault of its own.

Mend that service, or the cluster's way to it.`,
	Reads: walk.Reads,
	When:  triage.LastResort,
	Run: func(c *triage.Cluster) []triage.Finding {
		return walk.Report(c, walk.Unexplained(c, walk.Outside), outsideKey, func(f *triage.Finding, group []walk.Cause) {
			lead := group[0]
			for _, k := range group {
				if k.Error.MoreSpecific(lead.Error) {
					lead = k
				}
			}
			wordOutside(f, lead)
			if len(f.AlsoAffects) > 0 {
				f.Details = append(f.Details, "That stops "+walk.Operators(group)+".")
			}
			lead.Quote(f)
			if f.Key == "proxy" {
				f.Subject, f.AlsoAffects = kinds.Proxy.Ref("", "cluster"), nil
				f.Chain = slices.Insert(slices.Clone(f.Chain), 0, triage.Link{Object: f.Subject, Link: triage.Named})
				walk.Attribute(f, c, "spec")
			}
		})
	},
}

func outsideKey(k walk.Cause) string {
	switch {
	case k.Error.Is(errtext.OwnRouter):
		return k.Error.KindID()
	case k.Error.Is(errtext.ProxyFailed, errtext.ProxyRefused):
		return "proxy"
	case k.Error.OnRoute() || k.Row != nil && k.Row.Passes && slices.Contains(append([]string{k.Part.Subject.Name}, k.Row.Needs...), "ingress"):
		return "routes"
	case k.Error.Outside():
		return k.Error.Host
	}
	return k.Part.Subject.Name
}

func wordOutside(f *triage.Finding, k walk.Cause) {
	who := walk.Operators([]walk.Cause{k})
	known := k.Row != nil && k.Row.Means != ""
	// An error that states its cause makes a row about routes that do not answer, or about a setting, beside the point.
	if known && k.Error.StatesCause() && (k.Row.Passes || len(k.Row.Settings) > 0) {
		known = false
	}
	switch {
	case !known:
		f.Summary = k.Error.After(sentence.Capital(who)+" "+k.Error.Problem()) + "."
	case k.Error.Kind != nil:
		f.Summary = k.Error.After(k.Row.Means+": "+who+" "+k.Error.Problem()) + "."
	default:
		f.Summary = k.Error.After(k.Row.Means) + "."
	}
	if known {
		f.NextSteps = append(f.NextSteps, triage.NextStep{Text: k.Row.Advice})
	}
	if k.Error.Kind != nil {
		f.NextSteps = append(f.NextSteps, triage.NextStep{Text: k.Error.Advice()})
	}
	if k.Error.OnRoute() && k.Error.Class() == errtext.Certificate {
		f.NextSteps = append(f.NextSteps, triage.NextStep{
			Text:    "The routers serve the certificate that spec.defaultCertificate names, unless a load balancer or proxy answers in their place.",
			Command: refs.DefaultIngress.OC("get", "-o", "jsonpath={.spec.defaultCertificate.name}"),
		})
	}
}
