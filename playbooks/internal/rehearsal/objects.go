package rehearsal

import (
	"slices"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// Every pod and node is read, so these types keep only what scheduling and eviction go by.
var (
	pods    = triage.Kind[podObject]{Resource: triage.Pods.Resource}
	nodes   = triage.Kind[nodeObject]{Resource: triage.Nodes.Resource}
	volumes = triage.Kind[volumeObject]{Resource: triage.Resource{Version: "v1", Kind: "PersistentVolume", Plural: "persistentvolumes"}}
)

type nodeObject struct {
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec struct {
		Taints []corev1.Taint `json:"taints"`
	} `json:"spec"`
	Status struct {
		Allocatable corev1.ResourceList `json:"allocatable"`
	} `json:"status"`
}

type volumeObject struct {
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

type podObject struct {
	Metadata struct {
		Namespace string                  `json:"namespace"`
		Name      string                  `json:"name"`
		Labels    map[string]string       `json:"labels"`
		Owners    []metav1.OwnerReference `json:"ownerReferences"`
		Created   metav1.Time             `json:"creationTimestamp"`
		Deleted   *metav1.Time            `json:"deletionTimestamp"`
	} `json:"metadata"`
	Spec struct {
		NodeName       string                            `json:"nodeName"`
		NodeSelector   map[string]string                 `json:"nodeSelector"`
		Affinity       *corev1.Affinity                  `json:"affinity"`
		Tolerations    []corev1.Toleration               `json:"tolerations"`
		Spread         []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints"`
		Priority       int32                             `json:"priority"`
		RestartPolicy  corev1.RestartPolicy              `json:"restartPolicy"`
		Overhead       corev1.ResourceList               `json:"overhead"`
		Resources      *corev1.ResourceRequirements      `json:"resources"`
		InitContainers []containerObject                 `json:"initContainers"`
		Containers     []containerObject                 `json:"containers"`
		Volumes        []struct {
			Claim *corev1.PersistentVolumeClaimVolumeSource `json:"persistentVolumeClaim"`
		} `json:"volumes"`
	} `json:"spec"`
	Status struct {
		Phase      corev1.PodPhase `json:"phase"`
		Conditions []struct {
			Type   corev1.PodConditionType `json:"type"`
			Status corev1.ConditionStatus  `json:"status"`
			Since  metav1.Time             `json:"lastTransitionTime"`
		} `json:"conditions"`
		Containers []struct {
			Restarts int `json:"restartCount"`
		} `json:"containerStatuses"`
	} `json:"status"`
}

type containerObject struct {
	RestartPolicy *corev1.ContainerRestartPolicy `json:"restartPolicy"`
	Resources     struct {
		Requests corev1.ResourceList `json:"requests"`
	} `json:"resources"`
	Ports []struct {
		HostPort int32           `json:"hostPort"`
		HostIP   string          `json:"hostIP"`
		Protocol corev1.Protocol `json:"protocol"`
	} `json:"ports"`
}

// asPod returns the pod in the type that the scheduler's code takes.
func (o *podObject) asPod() *corev1.Pod {
	meta, spec := &o.Metadata, &o.Spec
	container := func(c containerObject) corev1.Container {
		return corev1.Container{RestartPolicy: c.RestartPolicy, Resources: corev1.ResourceRequirements{Requests: c.Resources.Requests}}
	}
	whole := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: meta.Namespace, Name: meta.Name, Labels: meta.Labels, OwnerReferences: meta.Owners, CreationTimestamp: meta.Created},
		Spec: corev1.PodSpec{
			Overhead: spec.Overhead, Resources: spec.Resources,
			InitContainers: lists.Map(spec.InitContainers, container), Containers: lists.Map(spec.Containers, container),
		},
	}
	for _, c := range o.Status.Conditions {
		whole.Status.Conditions = append(whole.Status.Conditions, corev1.PodCondition{Type: c.Type, Status: c.Status, LastTransitionTime: c.Since})
	}
	return whole
}

func (o *podObject) claims() (names []string) {
	for _, volume := range o.Spec.Volumes {
		if volume.Claim != nil {
			names = append(names, o.Metadata.Namespace+"/"+volume.Claim.ClaimName)
		}
	}
	return names
}

// readPods asks node by node, so that no reply is large, and then for the pods that have no node.
func readPods(c *triage.Cluster) (all []*podObject, complete bool) {
	on := func(node string) triage.Filter {
		return triage.Filter{Fields: "spec.nodeName=" + node + ",status.phase!=Succeeded,status.phase!=Failed"}
	}
	// A capture cannot prove that there are none of these, and a budget's own count makes up for them.
	waiting, state := pods.Probe(c, on(""))
	var partly atomic.Bool
	placed := lists.MapParallel(c.Nodes(), func(n *triage.Node) []*podObject {
		some, state := pods.List(c, on(n.Name))
		if state != triage.Found {
			partly.Store(true)
		}
		return some
	})
	return slices.Concat(append(placed, waiting)...), state == triage.Found && !partly.Load()
}

// readVolumes returns the nodes that each claim's volume can reach, for those that cannot reach all.
func readVolumes(c *triage.Cluster) map[string]*corev1.NodeSelector {
	reach := map[string]*corev1.NodeSelector{}
	all, _ := volumes.List(c, triage.Filter{})
	for _, v := range all {
		if v.Status.Phase == corev1.VolumeBound && v.Spec.NodeAffinity.Required != nil {
			reach[v.Spec.Claim.Namespace+"/"+v.Spec.Claim.Name] = v.Spec.NodeAffinity.Required
		}
	}
	return reach
}
