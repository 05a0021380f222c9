package preflight

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

// Nodes checks the health of the nodes.
var Nodes = triage.Precheck{
	ID: "nodes", Title: "Nodes", Reads: []triage.Readable{triage.Nodes},
	Doc: "Fails on a node that has long been down, cordoned or short of disk, since its pool will stop there. Warns while that is new, and of memory or PID pressure.",
	Run: func(c *triage.Cluster, d *triage.Diagnosis) triage.ReadinessCheck {
		nodes, _ := nodeConditions.List(c, triage.Filter{})
		known := covered(d)
		var faults []nodeFault
		for _, node := range nodes {
			if n := c.Node(node.Name); n != nil && !n.Updating() && !known[n.Ref()] {
				faults = append(faults, faultsOf(c, n, node.Status.Conditions)...)
			}
		}
		groups := lists.GroupBy(faults, func(f nodeFault) string { return string(f.result) + f.state })
		return answer(fmt.Sprintf("Of %s, none has a fault or is under pressure.", triage.Count(len(nodes), "node")), lists.Map(groups, nodeProblem)...)
	},
}

var nodeConditions = triage.Kind[nodeStatus]{Resource: triage.Nodes.Resource}

type nodeStatus struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct{ Conditions []corev1.NodeCondition }
}

type nodeFault struct {
	node   triage.Ref
	state  string
	result triage.CheckResult
}

var (
	// A pool counts a node with one of these as unavailable.
	holdingConditions  = []corev1.NodeConditionType{corev1.NodeDiskPressure, corev1.NodeNetworkUnavailable}
	pressureConditions = []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodePIDPressure}
)

func faultsOf(c *triage.Cluster, n *triage.Node, conditions []corev1.NodeCondition) (faults []nodeFault) {
	if n.NotReady {
		return []nodeFault{{n.Ref(), "NotReady", triage.Warn}}
	}
	if n.Cordoned {
		faults = append(faults, nodeFault{n.Ref(), "cordoned", triage.Warn})
	}
	for _, k := range conditions {
		holds := slices.Contains(holdingConditions, k.Type)
		if k.Status != corev1.ConditionTrue || !holds && !slices.Contains(pressureConditions, k.Type) {
			continue
		}
		fault := nodeFault{n.Ref(), "reporting " + string(k.Type), triage.Warn}
		if holds && n.Pool != "" && c.Overdue(k.LastTransitionTime.Time, c.Patience().NodeDown) {
			fault.result = triage.Fail
		}
		faults = append(faults, fault)
	}
	return faults
}

func nodeProblem(same []nodeFault) triage.Problem {
	first, nodes := same[0], lists.Map(same, func(f nodeFault) triage.Ref { return f.node })
	return triage.Problem{
		Result: first.result, Cause: "A node is " + first.state, Object: first.node,
		Summary:   sentence.Naming("Node", nodes) + sentence.Plural(len(nodes), " is ", " are ") + first.state + ".",
		NextSteps: describe("Bring it back into service first.", first.node),
	}
}
