package fixes_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/triage"
)

// An offerer calls one offer function as a playbook would.
type offerer struct {
	kind  *triage.FixKind
	reads []triage.Readable
	offer func(*triage.Cluster) []triage.Fix
}

func (o offerer) diagnose(t *testing.T, source triage.Source) (*triage.Diagnosis, []triage.Fix) {
	t.Helper()
	var offered []triage.Fix
	playbook := &triage.Playbook{ID: "test", Reads: o.reads, Fixes: []*triage.FixKind{o.kind}, Run: func(c *triage.Cluster) []triage.Finding {
		offered = o.offer(c)
		return []triage.Finding{{Key: "finding", Severity: triage.Blocker, Subject: triage.ClusterVersions.Ref("", "version"), Fixes: offered}}
	}}
	d := triage.Diagnose(t.Context(), source, []*triage.Playbook{playbook}, triage.Options{Now: time.Now()})
	if i := slices.IndexFunc(d.BlindSpots, func(s triage.BlindSpot) bool { return s.What == "playbook test" }); i >= 0 {
		t.Fatal(d.BlindSpots[i].Why)
	}
	return d, offered
}

func resume(pool string) offerer {
	return offerer{kind: fixes.ResumePool, offer: func(c *triage.Cluster) []triage.Fix { return fixes.OfferResume(c, c.Pool(pool)) }}
}

// about offers a fix for one named object.
func about[T any](kind *triage.FixKind, of triage.Kind[T], namespace, name string, offer func(*triage.Cluster, *T) []triage.Fix) offerer {
	return offerer{kind: kind, reads: []triage.Readable{of}, offer: func(c *triage.Cluster) []triage.Fix {
		object, _ := of.Get(c, namespace, name)
		return offer(c, object)
	}}
}

const (
	gate, gateText  = "ack-4.19-kube-1.33-api-removals-in-4.20", "Kubernetes 1.33 removes several APIs."
	market, theLock = "openshift-marketplace", "marketplace-operator-lock"
)

var (
	thePod   = scenario.DeploymentPod("cart", 0)
	evict    = about(fixes.EvictPod, triage.Pods, "shop", thePod, fixes.OfferEviction)
	release  = about(fixes.ReleaseLock, triage.ConfigMaps, market, theLock, fixes.OfferLockRelease)
	approve  = about(fixes.ApproveCSR, triage.SigningRequests, "", "csr-1", fixes.OfferCSRApproval)
	uncordon = offerer{kind: fixes.UncordonNode, offer: func(c *triage.Cluster) []triage.Fix { return fixes.OfferUncordon(c, "worker-1") }}
	cancel   = offerer{kind: fixes.CancelUpdate, offer: fixes.OfferCancelUpdate}
	ack      = offerer{kind: fixes.AckAdminGate, offer: func(c *triage.Cluster) []triage.Fix { return fixes.OfferAdminAck(c, gate, gateText) }}
	lift     = offerer{kind: fixes.LiftStatusRule, offer: func(c *triage.Cluster) []triage.Fix { return fixes.OfferLiftStatusRule(c, triage.Etcds) }}
)

func healthy() *scenario.Cluster      { return scenario.Healthy(time.Now()) }
func pausedMaster() *scenario.Cluster { return scenario.PausedMaster(time.Now()) }
func stuckLock() *scenario.Cluster    { return scenario.StuckLock(time.Now()) }
func cordoned() *scenario.Cluster     { return healthy().Cordoned("worker-1", "oc", time.Hour) }
func pendingCSR() *scenario.Cluster   { return healthy().ServingRequest("csr-1", "worker-1", time.Hour) }

func pausedWorkers(manager string) *scenario.Cluster {
	return healthy().Rendered("worker", time.Hour).Paused("worker", manager, time.Hour)
}

func gated() *scenario.Cluster {
	return healthy().AdminGate(gate, gateText).RefusedByGate(scenario.NextMinor, time.Hour)
}

func cart(states ...scenario.PodState) *scenario.Cluster {
	return healthy().Deployment("shop", "cart", scenario.On("worker-0", states...))
}

func csrWith(change func(*certificatesv1.CertificateSigningRequestSpec)) *scenario.Cluster {
	c := pendingCSR()
	change(&scenario.Get[certificatesv1.CertificateSigningRequest](c, triage.SigningRequests.Resource, "", "csr-1").Spec)
	return c
}

func TestOffers(t *testing.T) {
	type with = *scenario.Cluster
	const nothing, withheld triage.Risk = "nothing", "withheld"
	for name, tc := range map[string]struct {
		cluster *scenario.Cluster
		offerer
		want triage.Risk
		says string
	}{
		"the pool that an update waits on": {pausedMaster(), resume("master"), triage.Routine, "Resuming reboots 2 control-plane nodes, one at a time."},
		"masters with no update running":   {healthy().Rendered("master", time.Hour).Paused("master", "oc", time.Hour), resume("master"), triage.Disruptive, "3 control-plane nodes"},
		"workers, two at a time": {pausedWorkers("oc").With(func(c with) { c.Pool("worker").Spec.MaxUnavailable = new(intstr.FromInt32(2)) }),
			resume("worker"), triage.Disruptive, "3 nodes, up to 2 at a time"},
		"a pool with nothing pending":    {healthy().Paused("worker", "oc", time.Hour), resume("worker"), triage.Disruptive, "No node reboots now"},
		"a pool that is not paused":      {healthy(), resume("worker"), nothing, ""},
		"a broken node on the config":    {pausedMaster().Failing("master-0", "disk", time.Hour), resume("master"), withheld, "master-0 is Degraded on rendered-master"},
		"a dead node on the config":      {pausedWorkers("oc").Rebooting("worker-0", 2*time.Hour), resume("worker"), withheld, "worker-0 is NotReady"},
		"a node that is only rebooting":  {pausedWorkers("oc").Rebooting("worker-0", time.Minute), resume("worker"), triage.Disruptive, "reboots"},
		"a master that is down":          {pausedMaster().Down("master-2", time.Hour), resume("master"), withheld, "no member to spare"},
		"workers beside a dead master":   {pausedWorkers("oc").Down("master-2", time.Hour), resume("worker"), triage.Disruptive, "reboots"},
		"an unhealthy etcd member":       {pausedMaster().Degraded("etcd", "EtcdMembers_UnhealthyMembers", "2 of 3 members are available", time.Hour), resume("master"), withheld, "no member to spare"},
		"two masters at a time":          {pausedMaster().With(func(c with) { c.Pool("master").Spec.MaxUnavailable = new(intstr.FromInt32(2)) }), resume("master"), withheld, "etcd cannot spare"},
		"the Compliance Operator's work": {pausedWorkers("compliance-operator"), resume("worker"), withheld, "the Compliance Operator"},
		"the SR-IOV operator's work": {pausedWorkers("sriov").With(func(c with) {
			c.Pool("worker").Annotations = map[string]string{"sriovnetwork.openshift.io/state": "Paused"}
		}), resume("worker"), withheld, "the SR-IOV operator"},
		"the middle of an EUS update": {pausedWorkers("oc").With(func(c with) { c.Version().Spec.Channel = "eus-4.20" }), resume("worker"), withheld, "reboot twice"},
		"the end of an EUS update":    {pausedWorkers("oc").At("4.20.2").With(func(c with) { c.Version().Spec.Channel = "eus-4.20" }), resume("worker"), triage.Disruptive, "reboots"},
		"a pause from Flux":           {pausedWorkers("kustomize-controller"), resume("worker"), withheld, "Flux, which would put it back. In Git, set spec.paused to false"},
		"a pause from an ACM policy":  {pausedWorkers("config-policy-controller"), resume("worker"), withheld, "an ACM policy"},
		"a pause that Argo CD adopted": {pausedWorkers("oc").With(func(c with) { c.Pool("worker").Annotations = argo(`{"spec":{"paused":true}}`) }),
			resume("worker"), withheld, "Argo CD"},
		"a pause that is not in Git": {pausedWorkers("oc").With(func(c with) { c.Pool("worker").Annotations = argo(`{"spec":{}}`) }),
			resume("worker"), triage.Disruptive, "reboots"},

		"an idle cordoned node":      {cordoned(), uncordon, triage.Disruptive, "scheduled on the node again"},
		"a cordon that holds a pool": {cordoned().Rendered("worker", time.Hour), uncordon, triage.Disruptive, "a reboot may follow at once"},
		"a node that is in service":  {healthy(), uncordon, nothing, ""},
		"a draining node":            {healthy().Rendered("worker", time.Hour).Draining("worker-1", time.Hour), uncordon, withheld, "is updating this node"},
		"a cordoned node that died":  {cordoned().Down("worker-1", time.Hour), uncordon, withheld, "NotReady"},
		"a node under maintenance": {cordoned().With(func(c with) {
			c.Node("worker-1").Spec.Taints = []corev1.Taint{{Key: "medik8s.io/drain"}}
		}), uncordon, withheld, "medik8s.io/drain"},

		"a gate before a pending update": {gated(), ack, triage.Disruptive, "pending update to " + scenario.NextMinor + " then starts"},
		"a gate at rest":                 {healthy().AdminGate(gate, gateText), ack, triage.Disruptive, "nothing starts now"},
		"a gate that is acknowledged": {gated().With(func(c with) {
			c.ConfigMap("openshift-config", "admin-acks").Data = map[string]string{gate: "true"}
		}), ack, nothing, ""},

		"a pod with a controller":    {cart(), evict, triage.Disruptive, "makes a new one"},
		"a pod with none":            {healthy().Pod("shop", thePod, "cart", scenario.On("worker-0")), evict, withheld, "no controller"},
		"a static pod":               {healthy().Pod("shop", thePod, "cart", scenario.On("worker-0", scenario.OwnedBy("v1", "Node", "worker-0"))), evict, withheld, "static pod"},
		"a pod that a budget guards": {cart().Budget("shop", "cart-pdb", "cart", 1), evict, withheld, "cart-pdb allows no disruption"},
		"a pod on a dead node":       {cart().Down("worker-0", time.Hour), evict, withheld, "never finish stopping"},
		"a terminating pod":          {cart(scenario.Terminating(time.Hour, "example.com/hold")), evict, nothing, ""},

		"a lock held from a dead node": {stuckLock(), release, triage.Dangerous, "Another pod can become leader"},
		"a lock on a node just down": {healthy().Down("master-2", time.Minute).Pod(market, "p", "p", scenario.On("master-2")).LockedBy(market, theLock, "p"),
			release, withheld, "may only be rebooting"},
		"a lock on a live node": {healthy().Pod(market, "p", "p", scenario.On("master-2")).LockedBy(market, theLock, "p"), release, nothing, ""},
		"a timed lock": {stuckLock().With(func(c with) {
			c.ConfigMap(market, theLock).Annotations = map[string]string{"control-plane.alpha.kubernetes.io/leader": "{}"}
		}), release, nothing, ""},
		"a ConfigMap with data": {stuckLock().With(func(c with) { c.ConfigMap(market, theLock).Data = map[string]string{"a": "b"} }), release, nothing, ""},

		"a serving request":      {pendingCSR(), approve, triage.Disruptive, "The kubelet on worker-1"},
		"a bootstrap request":    {healthy().BootstrapRequest("csr-1", "worker-1", time.Hour), approve, withheld, "proves nothing"},
		"another node's subject": {csrWith(func(s *certificatesv1.CertificateSigningRequestSpec) { s.Username = "system:node:worker-2" }), approve, withheld, "its subject is"},
		"a requester that is no node": {csrWith(func(s *certificatesv1.CertificateSigningRequestSpec) { s.Username = "alice" }),
			approve, withheld, "not a node of this cluster"},
		"a client usage": {csrWith(func(s *certificatesv1.CertificateSigningRequestSpec) {
			s.Usages = append(s.Usages, certificatesv1.UsageClientAuth)
		}), approve, withheld, "usages"},
		"a garbled request":           {csrWith(func(s *certificatesv1.CertificateSigningRequestSpec) { s.Request = []byte("x") }), approve, withheld, "well-formed"},
		"an address that is not ours": {pendingCSR().With(func(c with) { c.Node("worker-1").Status.Addresses = c.Node("worker-2").Status.Addresses }), approve, withheld, "of worker-1"},

		"a refused update":     {gated(), cancel, triage.Disruptive, "No node reboots"},
		"an accepted update":   {pausedMaster(), cancel, nothing, ""},
		"a release that loads": {gated().VersionSays("ReleaseAccepted", "Unknown", "RetrievePayload", "", time.Minute), cancel, withheld, "loading"},

		"explicit zeros":   {scenario.EtcdDeadlock(time.Now()), lift, triage.Dangerous, "3 nodes"},
		"absent revisions": {healthy().Revisions(triage.Etcds, 1, "targetRevision: 1", "currentRevision: 1"), lift, nothing, ""},
	} {
		t.Run(name, func(t *testing.T) {
			_, offered := tc.diagnose(t, tc.cluster.Source())
			got, says := nothing, ""
			for _, fix := range offered {
				if got, says = fix.Risk, fix.Effect; fix.Withheld != "" {
					got, says = withheld, fix.Withheld
				}
				if fix.Command == "" || fix.Obstacle(true) != "" && len(fix.Steps) > 0 {
					t.Errorf("every fix needs a command, and a harmful one no steps: %+v", fix)
				}
			}
			if got != tc.want || !strings.Contains(says, tc.says) {
				t.Errorf("got %s: %q, want %s: %q", got, says, tc.want, tc.says)
			}
		})
	}
}

func argo(manifest string) map[string]string {
	return map[string]string{"argocd.argoproj.io/tracking-id": "pools", corev1.LastAppliedConfigAnnotation: manifest}
}

func TestGitOpsCanBeOverriddenAndHarmCannot(t *testing.T) {
	_, governed := resume("worker").diagnose(t, pausedWorkers("argocd-controller").Source())
	_, harmful := resume("worker").diagnose(t, pausedWorkers("argocd-controller").Rebooting("worker-0", 2*time.Hour).Source())
	if governed[0].Obstacle(false) == "" || governed[0].Obstacle(true) != "" || harmful[0].Obstacle(true) == "" {
		t.Errorf("governed: %+v\nharmful: %+v", governed, harmful)
	}
}

func TestAForcedUpdateIsNeverRequestedAgain(t *testing.T) {
	c := gated()
	c.Version().Spec.DesiredUpdate.Force = true
	if _, offered := cancel.diagnose(t, c.Source()); offered[0].Undo != nil {
		t.Errorf("got the undo %q", offered[0].Undo.Command)
	}
}
