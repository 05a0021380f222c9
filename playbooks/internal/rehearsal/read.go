package rehearsal

import (
	"cmp"
	"slices"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// readPods asks node by node, so that no reply is large, and for the pods that have no node.
func (m *model) readPods(c *triage.Cluster) (pods []*pod, complete bool) {
	on := func(node string) triage.Filter {
		return triage.Filter{Fields: "spec.nodeName=" + node + ",status.phase!=Succeeded,status.phase!=Failed"}
	}
	// A capture cannot prove that there are none of these, and a budget's own count makes up for them.
	waiting, state := triage.Pods.Probe(c, on(""))
	pods = lists.Map(waiting, func(whole *corev1.Pod) *pod { return newPod(c, whole, nil) })
	var partly atomic.Bool
	placed := lists.MapParallel(m.nodes, func(n *node) (here []*pod) {
		if triage.Pods.Scan(c, on(n.Name), func(whole *corev1.Pod) { here = append(here, newPod(c, whole, n)) }) != triage.Found {
			partly.Store(true)
		}
		return here
	})
	pods = slices.Concat(append(placed, pods)...)
	slices.SortFunc(pods, func(a, b *pod) int { return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name)) })
	return pods, state == triage.Found && !partly.Load()
}

var volumes = triage.Kind[volume]{Resource: triage.Resource{Version: "v1", Kind: "PersistentVolume", Plural: "persistentvolumes"}}

type volume struct {
	Spec struct {
		Claim struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
		} `json:"claimRef"`
		NodeAffinity corev1.VolumeNodeAffinity `json:"nodeAffinity"`
	} `json:"spec"`
	Status struct {
		Phase corev1.PersistentVolumePhase `json:"phase"`
	} `json:"status"`
}

// readVolumes returns the nodes that each claim's volume can reach, for those that cannot reach all.
func readVolumes(c *triage.Cluster) map[string]*corev1.NodeSelector {
	reach := map[string]*corev1.NodeSelector{}
	volumes.Scan(c, triage.Filter{}, func(v *volume) {
		if v.Status.Phase == corev1.VolumeBound && v.Spec.NodeAffinity.Required != nil {
			reach[v.Spec.Claim.Namespace+"/"+v.Spec.Claim.Name] = v.Spec.NodeAffinity.Required
		}
	})
	return reach
}
