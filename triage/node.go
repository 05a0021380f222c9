package triage

import (
	"encoding/json"
	"maps"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MachineConfigAnnotation is the prefix of the annotations that the machine-config operator keeps on a Node.
const MachineConfigAnnotation = "machineconfiguration.openshift.io/"

// SRIOVAnnotation is the prefix of the annotations by which the SR-IOV operator shows its work on a Node.
const SRIOVAnnotation = "sriovnetwork.openshift.io/"

// A Node is the summary of a node: its name, labels, machine-config and SR-IOV annotations, and the two facts that
// "oc get nodes" shows.
type Node struct {
	metav1.ObjectMeta
	// NotReady is set when the Ready condition is False or Unknown.
	NotReady bool
	Cordoned bool

	// Pool is the one pool that manages the node. It is empty for a node in none, or in several custom pools.
	Pool string
	// CustomPools holds every pool but master and worker that selects the node.
	CustomPools []string

	// readySince is known only from sources that hold whole nodes.
	readySince time.Time
}

// UnmarshalJSON reads the summary from a Node object.
func (n *Node) UnmarshalJSON(data []byte) error {
	var node struct {
		Metadata struct {
			Name              string            `json:"name"`
			CreationTimestamp metav1.Time       `json:"creationTimestamp"`
			Labels            map[string]string `json:"labels"`
			Annotations       map[string]string `json:"annotations"`
		} `json:"metadata"`
		Spec struct {
			Unschedulable bool `json:"unschedulable"`
		} `json:"spec"`
		Status struct {
			Conditions []corev1.NodeCondition `json:"conditions"`
		} `json:"status"`
	}
	if err := json.Unmarshal(data, &node); err != nil {
		return err
	}
	meta := node.Metadata
	maps.DeleteFunc(meta.Annotations, func(name, _ string) bool {
		return !strings.HasPrefix(name, MachineConfigAnnotation) && !strings.HasPrefix(name, SRIOVAnnotation)
	})
	n.ObjectMeta = metav1.ObjectMeta{Name: meta.Name, CreationTimestamp: meta.CreationTimestamp, Labels: meta.Labels, Annotations: meta.Annotations}
	n.Cordoned = node.Spec.Unschedulable
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			n.NotReady = condition.Status != corev1.ConditionTrue
			n.readySince = condition.LastTransitionTime.Time
		}
	}
	return nil
}

// Ref names the node.
func (n *Node) Ref() Ref { return Nodes.Ref("", n.Name) }

func (n *Node) annotation(name string) string {
	key := make([]byte, 0, 64) // on the stack: playbooks ask this thousands of times in a poll
	return n.Annotations[string(append(append(key, MachineConfigAnnotation...), name...))]
}

// CurrentConfig returns the rendered MachineConfig that the node last finished.
func (n *Node) CurrentConfig() string { return n.annotation("currentConfig") }

// DesiredConfig returns the rendered MachineConfig that the node was told to have.
func (n *Node) DesiredConfig() string { return n.annotation("desiredConfig") }

// State returns what the node's machine-config daemon says: Done, Working, Degraded or Unreconcilable.
func (n *Node) State() string { return n.annotation("state") }

// Reason returns the daemon's explanation of a fault. An old one may linger on a node that is well.
func (n *Node) Reason() string { return n.annotation("reason") }

// Failed reports whether the daemon has given up on the node's config.
func (n *Node) Failed() bool { return n.State() == "Degraded" || n.State() == "Unreconcilable" }

// Updating reports whether the node has been told to change its config or its layered image, and has not finished.
func (n *Node) Updating() bool {
	return n.State() == "Working" || n.changesImage() || n.CurrentConfig() != "" && n.DesiredConfig() != "" && n.CurrentConfig() != n.DesiredConfig()
}

// changesImage reports a node of a layered pool that is to get another image, or none. Its config may keep its name.
func (n *Node) changesImage() bool {
	return n.annotation("currentImage") != n.annotation("desiredImage")
}

// Draining reports whether a drain has been asked for and has not ended.
func (n *Node) Draining() bool {
	wanted := n.annotation("desiredDrain")
	if wanted == "" {
		// Old builds do not say, and a node that is cordoned and still up is most likely draining.
		return n.Updating() && n.Cordoned && !n.NotReady
	}
	return strings.HasPrefix(wanted, "drain-") && wanted != n.annotation("lastAppliedDrain")
}

// ControlPlane reports whether the node is a master.
func (n *Node) ControlPlane() bool {
	_, master := n.Labels["node-role.kubernetes.io/master"]
	_, controlPlane := n.Labels["node-role.kubernetes.io/control-plane"]
	return master || controlPlane
}

// RunsEtcd reports whether the node is a master or an arbiter.
func (n *Node) RunsEtcd() bool {
	_, arbiter := n.Labels["node-role.kubernetes.io/arbiter"]
	return arbiter || n.ControlPlane()
}
