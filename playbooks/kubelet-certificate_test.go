package playbooks

import (
	"testing"

	certificatesv1 "k8s.io/api/certificates/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestKubeletCertificate(t *testing.T) {
	overtaken := healthy().ServingRequest("csr-old", "worker-1", 2*hour).ServingRequest("csr-new", "worker-1", hour)
	scenario.Get[certificatesv1.CertificateSigningRequest](overtaken, triage.SigningRequests.Resource, "", "csr-new").Status.Conditions =
		[]certificatesv1.CertificateSigningRequestCondition{{Type: certificatesv1.CertificateApproved, Status: "True"}}
	run(t,
		kase{"a node that is locked out", named("kubelet-certificate").BootstrapRequest("csr-later", "worker-2", minute),
			one(triage.Stuck, "blocker kubelet-certificate CertificateSigningRequest/csr-later", "oc adm certificate approve csr-later").withFields(`"key":"kubelet-certificate/client"`).explaining("Node/worker-2")},
		kase{"a serving certificate", healthy().ServingRequest("csr-1", "worker-1", hour), one(triage.Healthy, "warning kubelet-certificate CertificateSigningRequest/csr-1").offering("approve-csr disruptive")},
		kase{"a new machine beside an old outage", healthy().Down("worker-1", day).BootstrapRequest("csr-1", "worker-7", hour), one(triage.Degraded, "blocker node-down Node/worker-1")},
		kase{"a fresh request", healthy().ServingRequest("csr-1", "worker-1", minute), quiet(triage.Healthy)},
		kase{"one that an approval overtook", overtaken, quiet(triage.Healthy)},
	)
}
