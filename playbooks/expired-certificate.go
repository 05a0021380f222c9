package playbooks

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/admission"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/operatorerror"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var expiredCertificate = &triage.Playbook{
	ID:    "expired-certificate",
	Title: "A serving certificate has expired",
	Doc: `Fires when operators have been failing for longer than their patience on an expired certificate. Those that fail on routes share one cause, the ingress certificate, and are one finding. A certificate that is not valid yet is put down to a clock.

A certificate that is only untrusted is no finding, and a webhook's belongs to the webhook's playbook.

Replace the certificate. One that the cluster's own service CA issued is made anew when its Secret is deleted.`,
	Run: func(c *triage.Cluster) []triage.Finding {
		var complaints []operatorerror.Error
		for _, s := range symptom.Faults(c) {
			if lines := wording.Expired.Lines(s.Message); len(lines) > 0 && admission.WebhookIn(lines[0]) == "" {
				evidence := s.Evidence()
				evidence.Value = lines[0]
				complaints = append(complaints, operatorerror.Error{Stops: s, Evidence: evidence})
			}
		}
		return lists.Map(lists.GroupBy(complaints, expiredServer), reportExpiry)
	},
}

const routes = "the cluster's routes"

func expiredServer(k operatorerror.Error) string {
	host := wording.CalledHost.First(k.Text())
	if strings.Contains(host, ".apps.") || k.Stops.Subject.Name == "ingress" || strings.Contains(k.Text(), "RouterCerts") {
		return routes
	}
	return cmp.Or(host, "a server that "+k.Stops.Subject.Name+" calls")
}

func reportExpiry(group []operatorerror.Error) triage.Finding {
	server := expiredServer(group[0])
	f := operatorerror.Finding(group[0].Stops.Subject, group)
	expired := "has expired"
	if at := wording.ExpiredAt.First(group[0].Text()); at != "" {
		expired = "expired at " + at
	}
	f.Summary = fmt.Sprintf("The serving certificate of %s %s, which stops %s.", server, expired, operatorerror.Operators(group))
	f.NextSteps = []triage.NextStep{{Text: "Replace that certificate. If the service CA issued it, delete its Secret and restart its pods."}}
	if wording.NotYetValid.In(group[0].Text()) {
		f.Summary = fmt.Sprintf("The serving certificate of %s is not valid yet, which stops %s. A clock is probably wrong.", server, operatorerror.Operators(group))
		f.NextSteps = []triage.NextStep{{Text: "Compare the clocks of the nodes with the time in the error, and check chrony on each."}}
	} else if namespace, name, ok := strings.Cut(wording.LapsedOperator.First(group[0].Text()), "/"); ok {
		f.Subject = triage.Ref{Kind: "Secret", Namespace: namespace, Name: name + "-service-cert"}
		f.Summary = fmt.Sprintf("The serving certificate of %s is no longer valid, which stops %s.", name, operatorerror.Operators(group))
		f.NextSteps = []triage.NextStep{{Text: "Delete the Secret, and OLM issues a new certificate. Then restart the pods that serve it.", Command: f.Subject.OC("describe")}}
	} else if server == routes {
		f.Subject = triage.Ref{Kind: "IngressController", Namespace: "openshift-ingress-operator", Name: "default"}
		f.NextSteps = []triage.NextStep{{
			Text:    "Renew the certificate in the Secret that spec.defaultCertificate names, in openshift-ingress.",
			Command: f.Subject.OC("get", "-o", "jsonpath={.spec.defaultCertificate.name}"),
		}}
	}
	return f
}
