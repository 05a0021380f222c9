package machines

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// A Stage is where a Machine has stopped.
type Stage string

// The stages.
const (
	Failed     Stage = "failed"
	NotCreated Stage = "not-created"
	NotJoined  Stage = "not-joined"
	Deleting   Stage = "deleting"
)

// A Fault is a Machine that has failed, or has stayed too long on its way in or out.
type Fault struct {
	*Machine
	Stage Stage
	Since time.Time
	// Why is a clause, and empty if the cluster gives no reason. Reason is the same for Machines that fail alike.
	Why, Reason string
	Advice      string
	Evidence    []triage.Evidence
	// Chain leads from the host, if the error is its, to the Machine.
	Chain []triage.Link
}

// Faults finds the Machines that are at fault.
var Faults = &triage.Analysis[[]Fault]{Reads: Reads, Run: func(c *triage.Cluster) []Fault {
	all, _ := Machines.List(c, triage.Filter{Namespace: Namespace})
	unsettled := lists.Filter(all, func(m *Machine) bool { return m.Status.Phase != "Running" || m.DeletionTimestamp != nil })
	faults := lists.MapParallel(unsettled, func(m *Machine) Fault { return faultOf(c, m) })
	return lists.Filter(faults, func(f Fault) bool { return f.Machine != nil })
}}

func faultOf(c *triage.Cluster, m *Machine) Fault {
	patience := c.Patience()
	switch phase := m.Status.Phase; {
	case m.DeletionTimestamp != nil:
		if c.Overdue(m.DeletionTimestamp.Time, patience.Rollout) {
			return deleting(m)
		}
	case phase == "Failed":
		// A health check may yet replace it.
		if f := failed(c, m); c.MayBeOverdue(f.Since, patience.Operator) {
			return f
		}
	case phase == "Provisioning" || phase == "Provisioned":
		if c.Overdue(m.CreationTimestamp.Time, patience.Rollout) && m.Node(c) == nil && m.Status.NodeRef.Name == "" {
			return arriving(c, m)
		}
	}
	return Fault{}
}

// Node returns the Machine's node, or nil. Some installers leave a Machine unlinked from a node that works.
func (m *Machine) Node(c *triage.Cluster) *triage.Node {
	if m.Status.NodeRef.Name != "" {
		return c.Node(m.Status.NodeRef.Name)
	}
	node := c.Node(m.Name)
	for _, a := range m.Status.Addresses {
		node = cmp.Or(node, c.Node(a.Address))
	}
	return node
}

func newFault(m *Machine, stage Stage, since time.Time) Fault {
	return Fault{Machine: m, Stage: stage, Since: since, Chain: chain(m, nil), Evidence: []triage.Evidence{{Object: m.Ref(), Field: "status.phase", Value: m.Status.Phase, Since: since}}}
}

// because gives the fault its error.
func (f *Fault) because(message string, evidence triage.Evidence) {
	e := errtext.Read(message)
	f.Why, f.Evidence = e.Clause, slices.Insert(f.Evidence, 0, evidence)
	if f.Reason = e.KindID(); e.Kind == nil {
		f.Reason = finding.Fingerprint(strings.ReplaceAll(e.Clause, f.Name, ""))
	}
}

func (m *Machine) errorEvidence() triage.Evidence {
	return triage.Evidence{Object: m.Ref(), Field: "status.errorMessage", Value: strings.TrimPrefix(m.Status.ErrorReason+": "+m.Status.ErrorMessage, ": ")}
}

func failed(c *triage.Cluster, m *Machine) Fault {
	f := newFault(m, Failed, cmp.Or(m.Status.LastUpdated.Time, m.CreationTimestamp.Time))
	if missing, gone := m.instanceMissing(); gone {
		f.Why, f.Reason, f.Advice, f.Evidence = "the provider does not find the instance", "missing", m.replacement(), slices.Insert(f.Evidence, 0, missing)
	} else {
		f.because(cmp.Or(m.Status.ErrorMessage, m.Status.ErrorReason), m.errorEvidence())
		f.Advice = "Correct what the error names, at the provider or in the MachineSet. A failed Machine is never tried again, so then delete it."
		if m.ControlPlane() {
			f.Advice = "Correct what the error names, at the provider or in the ControlPlaneMachineSet's template. Then delete only the failed Machine, once etcd is healthy without it."
		}
	}
	if node := m.Node(c); node != nil && !node.NotReady {
		f.Reason += "/in-service"
		f.Advice = "Its node " + node.Name + " is Ready. Do not delete the Machine: that removes the node. Check whether the instance was moved or renamed, or the provider's credentials changed."
	}
	return f
}

// arriving is about a Machine that has never had a node.
func arriving(c *triage.Cluster, m *Machine) Fault {
	f := newFault(m, NotJoined, m.CreationTimestamp.Time)
	f.Advice = "Look for its pending certificate requests, with oc get csr. If there are none, read the instance's console: it may not reach its Ignition config on port 22623, or its boot image may be too old."
	if m.Status.Phase == "Provisioning" {
		f.Stage, f.Advice = NotCreated, "Correct what the Machine's events and the log of machine-api-controllers name. The controller keeps trying."
	}
	provider := slices.IndexFunc(m.Status.ProviderStatus.Conditions, func(k metav1.Condition) bool { return strings.HasSuffix(k.Reason, "Failed") })
	switch h := m.host(c); {
	case h != nil && !h.managed():
		// Nothing installs such a host, so its Machine only stands for a server that somebody else set up.
		return Fault{}
	case h != nil && h.Status.ErrorMessage != "":
		f.because(h.Status.ErrorMessage, h.errorEvidence())
		f.Why, f.Chain = "BareMetalHost "+h.Name+" reports "+cmp.Or(h.Status.ErrorType, "an error")+": "+f.Why, chain(m, h)
		f.Advice = "Correct what the host's error names. The bare-metal operator keeps trying."
	case m.Status.ErrorMessage != "":
		f.because(m.Status.ErrorMessage, m.errorEvidence())
	case provider >= 0 && f.Stage == NotCreated:
		k := m.Status.ProviderStatus.Conditions[provider]
		f.because(k.Message, triage.Evidence{Object: m.Ref(), Field: "status.providerStatus.conditions[" + k.Type + "]", Value: k.Reason + ": " + k.Message})
	}
	return f
}

// deleting finds the first step of a deletion that has not passed: the hooks before the drain, the drain, the hooks after it.
func deleting(m *Machine) Fault {
	f := newFault(m, Deleting, m.DeletionTimestamp.Time)
	f.Advice = "The Machine's events and the log of machine-api-controllers say what the provider answers. Removing its finalizer would leave the instance behind."
	for _, step := range []string{"Drainable", "Drained", "Terminable"} {
		k, unmet := m.unmet(step)
		if !unmet {
			continue
		}
		f.because(k.Message, m.evidence(k))
		switch hooks := wording.LifecycleHook.All(k.Message); {
		case step == "Drained":
			f.Why, f.Reason = "its node cannot be drained: "+f.Why, "drain"
			f.Advice = "Find the pods that are still on its node, and the PodDisruptionBudget or finalizer that holds them."
		case slices.Contains(hooks, etcdHook):
			f.Why, f.Reason = "etcd's hook "+etcdHook+" holds it until a new master has taken over its member", etcdHook
			f.Advice = "Add a new control-plane Machine, or mend the one that should replace it. Do not remove the hook: it protects etcd's quorum."
		default:
			f.Why, f.Reason = strings.TrimSpace("it is held by the lifecycle hook "+strings.Join(hooks, ", ")), "hook"
			f.Advice = "Check the controller that owns the hook. It removes the hook when its work is done."
		}
		break
	}
	return f
}

const etcdHook = "EtcdQuorumOperator"

// WaitsForReplacement reports a master that etcd keeps until another has joined.
func (f Fault) WaitsForReplacement() bool { return f.Reason == etcdHook }
