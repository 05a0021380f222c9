package playbooks

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

var kubeletCertificate = &triage.Playbook{
	ID:    "kubelet-certificate",
	Title: "A kubelet's certificate request is pending",
	Doc: `Fires when a kubelet's CSR has been pending for longer than its patience. A NotReady node that asks for a client certificate cannot rejoin until a person approves it. One that is NotReady while requests come in for a name that no Node has, such as localhost, has probably lost its host name. A pending serving certificate is a warning: logs and exec fail on that node.

A fresh request, a new machine's, and one that a later approval has overtaken are no finding.

Approve only what you have checked. Never approve a request for the wrong name.`,
	Reads: []triage.Readable{triage.SigningRequests},
	Fixes: []*triage.FixKind{fixes.ApproveCSR},
	Ahead: []triage.EarlyRead{triage.SigningRequests.Early("", "")},
	Run: func(c *triage.Cluster) []triage.Finding {
		down := lists.Filter(nodehealth.DownNodes.Of(c), nodehealth.DownNode.Overdue)
		if len(down) == 0 && !c.Deep() {
			return nil
		}
		isDown := lists.Set(down, func(n nodehealth.DownNode) string { return n.Node })
		var locked, strangers, serving []certificateRequest
		for _, request := range pendingRequests(c) {
			switch node := c.Node(request.node); {
			case node == nil:
				strangers = append(strangers, request)
			case request.serving():
				serving = append(serving, request)
			case isDown[request.node]:
				locked = append(locked, request)
			}
		}
		isLocked := lists.Set(locked, func(r certificateRequest) string { return r.node })
		unaccounted := lists.Filter(down, func(n nodehealth.DownNode) bool { return !isLocked[n.Node] })
		return slices.Concat(lockedOut(c, locked), lostName(c, unaccounted, strangers), unserved(c, serving))
	},
}

// A certificateRequest is a kubelet's newest request of one sort, and when it began asking.
type certificateRequest struct {
	csr   *certificatesv1.CertificateSigningRequest
	node  string
	since time.Time
}

func (r certificateRequest) serving() bool {
	return r.csr.Spec.SignerName == certificatesv1.KubeletServingSignerName
}

func (r certificateRequest) ref() triage.Ref { return triage.SigningRequests.Ref("", r.csr.Name) }

func (r certificateRequest) evidence() triage.Evidence {
	return triage.Evidence{Object: r.ref(), Field: "spec.request", Value: "pending, for system:node:" + r.node + ", asked by " + r.csr.Spec.Username, Since: r.since, Command: r.ref().OC("describe")}
}

func pendingRequests(c *triage.Cluster) []certificateRequest {
	csrs, _ := triage.SigningRequests.List(c, triage.Filter{})
	requests := lists.Filter(lists.Map(csrs, func(csr *certificatesv1.CertificateSigningRequest) certificateRequest {
		return certificateRequest{csr: csr, node: requestedNode(csr), since: csr.CreationTimestamp.Time}
	}), func(r certificateRequest) bool { return r.node != "" })
	slices.SortStableFunc(requests, func(a, b certificateRequest) int { return b.since.Compare(a.since) })
	var pending []certificateRequest
	for _, history := range lists.GroupBy(requests, func(r certificateRequest) string { return r.node + " " + r.csr.Spec.SignerName }) {
		if answered := slices.IndexFunc(history, func(r certificateRequest) bool { return len(r.csr.Status.Conditions) > 0 }); answered >= 0 {
			history = history[:answered]
		}
		if len(history) > 0 && c.Overdue(history[len(history)-1].since, c.Patience().Retry) {
			pending = append(pending, certificateRequest{csr: history[0].csr, node: history[0].node, since: history[len(history)-1].since})
		}
	}
	slices.SortStableFunc(pending, func(a, b certificateRequest) int { return strings.Compare(a.node, b.node) })
	return pending
}

func requestedNode(csr *certificatesv1.CertificateSigningRequest) string {
	name := csr.Spec.Username
	if block, _ := pem.Decode(csr.Spec.Request); block != nil {
		if request, err := x509.ParseCertificateRequest(block.Bytes); err == nil {
			name = request.Subject.CommonName
		}
	}
	if node, ok := strings.CutPrefix(name, "system:node:"); ok {
		return node
	}
	return ""
}

// requested starts a finding about some requests. A kubelet asks anew every few minutes, so the key names no request.
func requested(severity triage.Severity, key string, requests []certificateRequest) (f triage.Finding, nodes []triage.Ref) {
	f = finding.About(severity, lists.Map(requests, certificateRequest.ref)...)
	f.Key, f.Since = key, requests[0].since
	f.Evidence = lists.Map(lists.First(requests, finding.MostEvidence), certificateRequest.evidence)
	return f, lists.Map(requests, func(r certificateRequest) triage.Ref { return triage.Nodes.Ref("", r.node) })
}

func lockedOut(c *triage.Cluster, requests []certificateRequest) []triage.Finding {
	if len(requests) == 0 {
		return nil
	}
	f, nodes := requested(triage.Blocker, "client", requests)
	f.Explains = nodes
	for _, request := range requests {
		// A pause can be why the certificate lapsed, and then its finding explains the node.
		if pool := c.Pool(c.Node(request.node).Pool); pool != nil && pool.Spec.Paused {
			f.CausedBy = append(f.CausedBy, c.Node(request.node).Ref())
		}
	}
	f.Summary = fmt.Sprintf("%s cannot rejoin: the kubelet's request for a client certificate has been pending%s.", sentence.Naming("Node", nodes), sentence.Lasting(c, f.Since))
	f.Details = []string{"The cluster approves such a request only for a new machine. For a node that exists, a person must."}
	f.NextSteps = []triage.NextStep{{
		Text:    "Make sure that the request comes from that machine, then approve it. A request for a serving certificate follows.",
		Command: triage.Command("oc", "adm", "certificate", "approve", requests[0].csr.Name),
	}}
	return []triage.Finding{f}
}

// placeholderNames are what a machine calls itself when it has been given no name.
var placeholderNames = []string{"localhost", "localhost.localdomain", "fedora", "centos", "rhcos"}

func lostName(c *triage.Cluster, down []nodehealth.DownNode, strangers []certificateRequest) []triage.Finding {
	var lost []triage.Ref
	var requests []certificateRequest
	for _, n := range down {
		matching := lists.Filter(strangers, func(r certificateRequest) bool {
			short, _, _ := strings.Cut(r.node, ".")
			// Any unknown name is a link if it appears as the node should be back from its reboot. Otherwise it is a new machine.
			return slices.Contains(placeholderNames, r.node) || strings.HasPrefix(n.Node+".", short+".") ||
				n.Kind == nodehealth.NeverReturned && r.since.After(n.Since) && r.since.Sub(n.Since) < c.Patience().Reboot
		})
		if len(matching) > 0 && c.Node(n.Node) != nil {
			lost, requests = append(lost, n.Ref()), append(requests, matching...)
		}
	}
	if len(lost) == 0 {
		return nil
	}
	requests = lists.Distinct(requests)
	f := finding.About(triage.Blocker, lost...)
	f.Key, f.Since, f.Explains = "host-name", requests[0].since, lost
	f.Summary = fmt.Sprintf("%s %s NotReady while certificate requests are pending for %s, a name that no Node has. It has probably lost its host name.",
		sentence.Naming("Node", lost), sentence.Plural(len(lost), "is", "are"), sentence.List(lists.Distinct(lists.Map(requests, func(r certificateRequest) string { return r.node }))))
	f.Details = []string{"Do not approve those requests: that would admit a node under the wrong name."}
	f.Evidence = lists.Map(lists.First(requests, finding.MostEvidence), certificateRequest.evidence)
	f.NextSteps = []triage.NextStep{
		{Text: "On the machine, check hostnamectl, DHCP and reverse DNS. Mend the name and reboot."},
		{Text: "Then approve the requests that carry the right name.", Command: "oc get csr"},
	}
	return []triage.Finding{f}
}

func unserved(c *triage.Cluster, requests []certificateRequest) []triage.Finding {
	if len(requests) == 0 || !c.Deep() {
		return nil
	}
	f, nodes := requested(triage.Warning, "serving", requests)
	f.Summary = fmt.Sprintf("%s %s waited%s for a serving certificate. Logs, exec and metrics fail on a node without one.",
		sentence.Naming("Node", nodes), sentence.Plural(len(nodes), "has", "have"), sentence.Lasting(c, f.Since))
	f.NextSteps = []triage.NextStep{{Text: "Check that the request's addresses are the node's, then approve it.", Command: f.Subject.OC("describe")}}
	for _, request := range lists.First(requests, sentence.MostNamed) {
		f.Fixes = append(f.Fixes, fixes.OfferCSRApproval(c, request.csr)...)
	}
	return []triage.Finding{f}
}
