package preflight

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/status"
	"github.com/upgradebot/upgradebot/triage"
)

// VirtualMachines checks that KubeVirt's machines can leave their nodes.
var VirtualMachines = triage.Precheck{
	ID: "virtual-machines", Title: "Virtual machines", Reads: []triage.Readable{instances},
	Doc: "Fails on a machine that must migrate and cannot, with or without a budget. Warns if it cannot migrate and its eviction strategy is another's to decide.",
	Run: func(c *triage.Cluster, d *triage.Diagnosis) triage.ReadinessCheck {
		all, _ := instances.Probe(c, triage.Filter{})
		if len(all) == 0 && !slices.ContainsFunc(c.Nodes(), func(n *triage.Node) bool { return n.Labels["kubevirt.io/schedulable"] != "" }) {
			return triage.ReadinessCheck{}
		}
		all, _ = instances.List(c, triage.Filter{})
		if len(c.Nodes()) == 1 {
			return answer("A single node is not drained. Its virtual machines stop for the reboot.")
		}
		check, stopped := answer(fmt.Sprintf("Of %s, none will hold a drain.", triage.Count(len(all), "virtual machine"))), 0
		keys := map[triage.Ref]string{}
		for _, f := range d.Findings {
			for _, object := range f.Objects() {
				keys[object] = f.Key
			}
		}
		for _, vm := range all {
			ref, migratable, strategy := instances.Ref(vm.Namespace, vm.Name), vm.Status.Conditions.Get("LiveMigratable"), vm.Spec.EvictionStrategy
			switch {
			case vm.Status.Phase == "Succeeded" || vm.Status.Phase == "Failed":
			case strategy == "None" || strategy == "LiveMigrateIfPossible" && migratable.False():
				stopped++
			case migratable.False():
				problem := triage.Problem{
					Result: triage.Warn, Cause: "A virtual machine cannot migrate", Object: ref, Finding: keys[ref],
					Summary:   migratable.After("Virtual machine " + ref.Path() + " may hold its node's drain"),
					NextSteps: append(describe("Have its owner shut it down for the update, make it migratable, or set its evictionStrategy to LiveMigrateIfPossible.", ref), change.InGit(vm)...),
				}
				if strategy == "LiveMigrate" {
					problem.Result, problem.Summary = triage.Fail, migratable.After("Virtual machine "+ref.Path()+" will hold its node's drain")
				}
				check.Problems = append(check.Problems, problem)
			}
		}
		if stopped > 0 {
			check.Details = []string{"The drains will shut down " + triage.Count(stopped, "virtual machine") + ", as evictionStrategy allows."}
		}
		return check
	},
}

var instances = triage.Kind[instance]{Resource: triage.VirtualMachineInstances.Resource}

type instance struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct{ EvictionStrategy string }
	Status            struct {
		Phase      string
		Conditions status.Conditions
	}
}
