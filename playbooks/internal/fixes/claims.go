package fixes

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// A claimant is a program that cordons nodes or pauses pools around its own work, and undoes that when it is done.
type claimant struct {
	name string
	// manager starts its field manager's name. Many are just "manager", and are known by their marks alone.
	manager string
	// marks are the keys of the taints, labels and annotations that it puts on a node.
	marks []string
	// idle are the values of a mark that claim nothing.
	idle []string
}

const sriovState = triage.SRIOVAnnotation + "state"

var sriov = claimant{
	name: "the SR-IOV operator", manager: "sriov-network",
	marks: []string{sriovState, triage.SRIOVAnnotation + "current-state"}, idle: []string{"Idle", ""},
}

var claimants = []claimant{
	sriov,
	{name: "the Compliance Operator", manager: "compliance-operator"},
	{name: "the machine controller", manager: "machine-controller-manager"},
	{name: "the Node Maintenance Operator", marks: []string{"medik8s.io/drain", "kubevirt.io/drain"}},
	{name: "Self Node Remediation", marks: []string{"remediation.medik8s.io/self-node-remediation"}},
	{name: "Fence Agents Remediation", marks: []string{"remediation.medik8s.io/fence-agents-remediation"}},
	{name: "the cluster autoscaler", marks: []string{"ToBeDeletedByClusterAutoscaler"}},
	{name: "kured", manager: "kured", marks: []string{"weave.works/kured-reboot-in-progress"}},
	{
		name: "the Windows Machine Config Operator", manager: "windows-machine-config-operator",
		marks: []string{"windowsmachineconfig.openshift.io/upgrading", "windowsmachineconfig.openshift.io/reboot-required"},
	},
	{
		name:  "an NVIDIA driver upgrade",
		marks: []string{"nvidia.com/gpu-driver-upgrade-state", "nvidia.com/ofed-driver-upgrade-state"}, idle: []string{"upgrade-done", ""},
	},
}

// markOn returns the mark by which the claimant holds a node, or "".
func (c claimant) markOn(labels, annotations map[string]string, taints []corev1.Taint) string {
	for _, key := range c.marks {
		if slices.ContainsFunc(taints, func(t corev1.Taint) bool { return t.Key == key }) {
			return key
		}
		for _, marks := range []map[string]string{labels, annotations} {
			if value, marked := marks[key]; marked && !slices.Contains(c.idle, value) {
				return strings.TrimSuffix(key+"="+value, "=")
			}
		}
	}
	return ""
}

var (
	// workTaint tells a taint that marks work on a node from one that reserves the node for some pods.
	workTaint = regexp.MustCompile(`(?i)drain|remediat|maint|fenc|reboot|terminat|delet|disrupt|upgrad|out-of-service|shutdown`)
	// byHand matches the field managers of the tools that act for a person, and then leave the object alone.
	// The Python client, which Ansible uses, calls itself OpenAPI-Generator or Swagger-Codegen.
	byHand = regexp.MustCompile(`(?i)^(mozilla|oc|oc\.exe|kubectl.*|k9s|curl|helm|ansible.*|openapi-generator|swagger-codegen|terraform.*|upgradebot)$`)
)

// writerOf names the program that set a field, and reports whether we know what it does.
// It returns "" for a person, for GitOps, and for the machine-config operator, whose work shows in other ways.
func writerOf(owners []triage.Owner) (program string, understood bool) {
	for _, owner := range owners {
		for _, c := range claimants {
			if c.manager != "" && strings.HasPrefix(owner.Manager, c.manager) {
				return c.name, true
			}
		}
		if owner.Manager != "" && !byHand.MatchString(owner.Manager) && owner.GitOps() == "" && !strings.HasPrefix(owner.Manager, "machine-config-") {
			return owner.Client(), false
		}
	}
	return "", false
}

// NodeClaim says which other program has a claim on a cordoned node, or returns "".
func NodeClaim(node *corev1.Node) string {
	for _, c := range claimants {
		if mark := c.markOn(node.Labels, node.Annotations, node.Spec.Taints); mark != "" {
			return fmt.Sprintf("The node is in the hands of %s (%s), which must finish first.", c.name, mark)
		}
	}
	for _, taint := range node.Spec.Taints {
		if workTaint.MatchString(taint.Key) {
			return fmt.Sprintf("The node has the taint %s, so another controller may be working on it.", taint.Key)
		}
	}
	switch program, understood := writerOf(triage.Owners(node, "spec", "unschedulable")); {
	case understood:
		return fmt.Sprintf("The node was cordoned by %s, which must finish first.", program)
	case program != "":
		return fmt.Sprintf("The node was cordoned by %s, which may still be working on it.", program)
	}
	return ""
}

// PausedForWork names the operator that has paused a pool around its own work, and will resume it.
func PausedForWork(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) (operator string, ok bool) {
	if !pool.Spec.Paused {
		return "", false
	}
	// Older SR-IOV operators, as in 4.12, mark only the node.
	if pool.Annotations[sriovState] == "Paused" ||
		slices.ContainsFunc(c.Members(pool), func(n *triage.Node) bool { return n.Annotations[sriovState] == "Draining_MCP_Paused" }) {
		return sriov.name, true
	}
	if program, understood := writerOf(triage.Owners(pool, paused...)); understood {
		return program, true
	}
	return "", false
}

// poolClaim says which other program has a claim on a paused pool, or returns "".
func poolClaim(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) string {
	if operator, ok := PausedForWork(c, pool); ok {
		return fmt.Sprintf("The pool was paused by %s for its own work, and it resumes the pool when it is done.", operator)
	}
	for _, n := range c.Members(pool) {
		if mark := sriov.markOn(nil, n.Annotations, nil); mark != "" {
			return fmt.Sprintf("The SR-IOV operator is working on node %s (%s), and must finish first.", n.Name, mark)
		}
	}
	if program, _ := writerOf(triage.Owners(pool, paused...)); program != "" {
		return fmt.Sprintf("The pool was paused by %s, which may still need the pause.", program)
	}
	return ""
}
