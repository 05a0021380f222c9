package playbooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/walk"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var expiredCertificate = &triage.Playbook{
	ID:    "expired-certificate",
	Title: "A serving certificate has expired",
	Doc: `Fires when operators have been failing for longer than their patience on an expired certificate. Those that fail on routes share one cause, the ingress certificate, and are one finding. A certificate that is not valid yet is put down to a clock.

A certificate that is only untrusted, or is a webhook's, has another playbook.

Replace the certificate. One that the cluster's own service CA issued is made anew when its Secret is deleted.`,
	Reads: walk.Reads,
	Run: func(c *triage.Cluster) []triage.Finding {
		return walk.Report(c, walk.Causes(c, walk.Expired), expiredServer, func(f *triage.Finding, group []walk.Cause) {
			wordExpiry(f, group)
			if f.Subject != f.Chain[0].Object {
				f.AlsoAffects, f.Chain = nil, slices.Insert(slices.Clone(f.Chain), 0, triage.Link{Object: f.Subject, Link: triage.Named})
				walk.Attribute(f, c, "spec.defaultCertificate")
			}
		})
	},
}

const routes = "routes"

func expiredServer(k walk.Cause) string {
	if k.Error.OnRoute() || k.Part.Subject.Name == "ingress" || k.Row != nil && len(k.Row.Settings) > 0 {
		return routes
	}
	return cmp.Or(k.Error.Host, k.Part.Subject.Name)
}

func wordExpiry(f *triage.Finding, group []walk.Cause) {
	e, stopped := group[0].Error, walk.Operators(group)
	server := cmp.Or(e.Host, "a server that "+group[0].Part.Subject.Name+" calls")
	if f.Key == routes {
		server = "the cluster's routes"
	}
	expired := "has expired"
	if e.Name != "" {
		expired = "expired at " + e.Name
	}
	f.Summary = fmt.Sprintf("The serving certificate of %s %s, which stops %s.", server, expired, stopped)
	f.NextSteps = []triage.NextStep{{Text: e.Advice()}}
	if e.Is(errtext.NotYetValid) {
		f.Summary = fmt.Sprintf("The serving certificate of %s is not valid yet, which stops %s. A clock is probably wrong.", server, stopped)
	} else if namespace, name, ok := strings.Cut(wording.LapsedOperator.First(e.Context), "/"); ok {
		f.Subject = kinds.Secret.Ref(namespace, name+"-service-cert")
		f.Summary = e.After(fmt.Sprintf("The serving certificate of %s is no longer valid, which stops %s", name, stopped)) + "."
		f.NextSteps = []triage.NextStep{{Text: "Delete the Secret, and OLM issues a new certificate. Then restart the pods that serve it.", Command: f.Subject.OC("describe")}}
	} else if f.Key == routes {
		f.Subject = refs.DefaultIngress
		f.NextSteps = []triage.NextStep{{
			Text:    "Renew the certificate in the Secret that spec.defaultCertificate names, in openshift-ingress.",
			Command: f.Subject.OC("get", "-o", "jsonpath={.spec.defaultCertificate.name}"),
		}}
	}
}
