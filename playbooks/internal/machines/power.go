package machines

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

// A Power is what the machine API knows of a silent node's instance or host.
type Power struct {
	// State is the same for nodes that are off alike. It is empty where nothing is wrong that would silence the node.
	State string
	// Says is a clause about the node, such as "its instance is stopped". It is empty if nothing is known.
	Says     string
	Step     triage.NextStep
	Evidence []triage.Evidence
	// Chain leads from the host or Machine towards the node.
	Chain []triage.Link
	// SetOff is the host, if its spec.online is what keeps it off.
	SetOff *Host
}

const controllerFails = "controller"

// Off reports a machine that is known not to run, or that is being taken away.
func (p Power) Off() bool { return p.State != "" && p.State != controllerFails }

// The providers' own words. Case matters: TERMINATED is a stopped instance on Google Cloud, and terminated a deleted one on AWS.
var (
	stoppedStates = []string{"stopped", "stopping", "Stopped", "Stopping", "Deallocated", "Deallocating", "STOPPED", "STOPPING", "TERMINATED", "SUSPENDED", "SHUTOFF", "poweredOff", "suspended"}
	deletedStates = []string{"terminated", "shutting-down"}
	runningStates = []string{"running", "Running", "RUNNING", "ACTIVE", "poweredOn"}
)

// PowerOf follows a node to its Machine and BareMetalHost. It reads neither for a node that names no Machine.
func PowerOf(c *triage.Cluster, name string) Power {
	node, _ := triage.Nodes.Get(c, "", name)
	if node == nil {
		return Power{}
	}
	namespace, machine, _ := strings.Cut(node.Annotations[machineAnnotation], "/")
	m, _ := Machines.Get(c, namespace, machine)
	if m == nil {
		return Power{}
	}
	state := m.Annotations[stateAnnotation]
	p := Power{Chain: chain(m, nil), Evidence: []triage.Evidence{{Object: m.Ref(), Field: "metadata.annotations[" + stateAnnotation + "]", Value: state}}}
	missing, gone := m.instanceMissing()
	switch {
	case m.DeletionTimestamp != nil:
		fault := deleting(m)
		p.State, p.Says, p.Evidence = "deleting", "its Machine is being deleted", fault.Evidence
		p.Step = triage.NextStep{Text: "The node goes when its Machine has gone. " + fault.Advice, Command: m.Ref().OC("describe")}
	case gone || slices.Contains(deletedStates, state):
		p.State, p.Says, p.Step = "deleted", "the provider no longer has its instance", triage.NextStep{Text: m.replacement(), Command: m.Ref().OC("describe")}
		if gone {
			p.Evidence = []triage.Evidence{missing}
		}
	case m.Annotations[hostAnnotation] != "":
		return hostPower(m, m.host(c))
	case slices.Contains(stoppedStates, state):
		p.State, p.Says = "stopped", "its instance is stopped"
		p.Step = triage.NextStep{Text: "Find out who stopped the instance, then start it at the provider. The cluster does not start it.", Command: m.Ref().OC("describe")}
	case slices.Contains(runningStates, state):
		p.Says = "the provider last reported its instance as running"
	default:
		return Power{}
	}
	return p
}

func hostPower(m *Machine, h *Host) Power {
	if h == nil || !h.managed() {
		return Power{}
	}
	p := Power{Chain: chain(m, h), Step: triage.NextStep{Command: h.Ref().OC("describe")}}
	if kind := h.Status.ErrorType; kind == "power management error" || strings.HasSuffix(kind, "registration error") {
		// The power state is then only the last that was seen.
		p.State, p.Evidence = controllerFails, []triage.Evidence{h.errorEvidence()}
		p.Says = errtext.Read(h.Status.ErrorMessage).After("its power state is unknown, as calls to its host's management controller (BMC) fail")
		p.Step.Text = "Check the server's power, and its BMC's network, address and credentials. Then read its console."
		return p
	}
	if h.Status.PoweredOn == nil {
		return Power{}
	}
	p.Evidence = []triage.Evidence{{Object: h.Ref(), Field: "status.poweredOn", Value: fmt.Sprint(*h.Status.PoweredOn)}}
	holds := slices.DeleteFunc(slices.Sorted(maps.Keys(h.Annotations)), func(key string) bool { return !strings.HasPrefix(key, "reboot.metal3.io/") })
	switch {
	case *h.Status.PoweredOn:
		p.Says = "its host is powered on"
	case !h.Spec.Online:
		p.State, p.Says, p.SetOff = "set-off", "its host is powered off, because its BareMetalHost has spec.online set to false", h
		p.Step = triage.NextStep{Text: "If nobody is working on the server, power it on.", Command: h.Ref().OC("patch", "--type", "merge", "-p", `{"spec":{"online":true}}`)}
	case len(holds) > 0:
		p.State, p.Says = "held-off", "its host is kept powered off by the annotation "+sentence.List(holds)
		p.Step.Text = "Find the controller that set the annotation, such as a health check that fences the node. The host starts when that controller removes it."
	default:
		p.State, p.Says = "off", "its host is powered off, although its BareMetalHost asks for it to be on"
		p.Step.Text = "Check the server's power supply and its BMC's event log, and that the metal3 pods run."
	}
	return p
}

// instanceMissing reports an instance that was deleted outside the cluster.
func (m *Machine) instanceMissing() (triage.Evidence, bool) {
	k, _ := m.unmet("InstanceExists")
	return m.evidence(k), k.Reason == "InstanceMissing"
}

// replacement says how to replace a Machine that will not recover.
func (m *Machine) replacement() string {
	if m.ControlPlane() {
		return "If the instance is really gone, follow OpenShift's steps for replacing an unhealthy etcd member. Check etcd's quorum before you delete a master's Machine."
	}
	return "If the instance is really gone, delete its Machine. A MachineSet that owns it then makes a new one."
}
