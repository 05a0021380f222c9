package drains

import (
	"fmt"
	"math/rand/v2"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

// A cluster is what one seed describes. Where its pods land is up to the real scheduler.
type cluster struct {
	dice
	platform  *scenario.Cluster
	pools     []*pool
	workloads []*workload
	// late is a worker that is still cordoned while the workloads arrive, as the last node of the last update was.
	late string
}

type pool struct {
	name   string
	nodes  []string // in the order of their drains
	atOnce int
	paused bool
}

// A workload has a namespace of its own name.
type workload struct {
	name     string
	kind     string // ReplicaSet, StatefulSet, DaemonSet or Pod
	replicas int
	spec     corev1.PodSpec
	budgets  []policyv1.PodDisruptionBudgetSpec
	// volumeKey is the node label that each replica's volume is tied to, once it has first been placed.
	volumeKey string
	ordered   bool
	// unwell is how many replicas never get ready. Unless that lasts, their replacements do.
	unwell int
	lasts  bool
}

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

const (
	role      = "node-role.kubernetes.io/"
	nodeMiB   = 32 << 10
	nodeMilli = 8000
)

// generate describes a small cluster by the habits of real ones. Nothing is planted to stick: each choice is made by
// itself, and most combinations are harmless.
func generate(seed uint64) *cluster {
	c := &cluster{dice: dice{rand.New(rand.NewPCG(seed, 1))}, platform: scenario.Healthy(time.Now())}
	for _, r := range []triage.Resource{triage.Nodes.Resource, triage.Operators.Resource, triage.Deployments.Resource, triage.Pods.Resource, triage.ConfigMaps.Resource} {
		c.platform.Remove(r, "", "")
	}
	zones, compact := oneOf(c.dice, 1, 3, 3), c.chance(12)
	c.addPool("master", 3, zones, !compact)
	workers, routersOn := 3, "master"
	if !compact {
		workers, routersOn = oneOf(c.dice, 2, 3, 3, 3, 4, 4, 5, 6), "worker"
		p := c.addPool("worker", workers, zones, false)
		if c.chance(30) {
			limit := oneOf(c.dice, intstr.FromInt32(2), intstr.FromString("50%"))
			c.platform.Pool("worker").Spec.MaxUnavailable = &limit
			p.atOnce = must(intstr.GetScaledValueFromIntOrPercent(&limit, workers, false))
		}
		if c.chance(40) {
			c.late = p.nodes[workers-1]
		}
		if c.chance(25) {
			routersOn = "infra"
			infra := c.addPool("infra", 2, zones, true)
			infra.paused = c.chance(25)
			c.platform.Pool("infra").Spec.Paused = infra.paused
		}
	}
	c.addPlatform(routersOn)
	c.addApplications(workers)
	return c
}

func (c *cluster) addPool(name string, nodes, zones int, tainted bool) *pool {
	p := &pool{name: name, atOnce: 1}
	c.platform.AddPool(name)
	for i := range nodes {
		p.nodes = append(p.nodes, fmt.Sprint(name, "-", i))
		node := c.platform.AddNode(p.nodes[i], name).Node(p.nodes[i])
		node.CreationTimestamp = c.platform.Ago(time.Duration(100-i) * time.Hour)
		node.Labels[corev1.LabelTopologyZone] = fmt.Sprint("zone-", i*zones/max(nodes, zones))
		node.Status.Allocatable = requests(nodeMiB, nodeMilli)
		node.Status.Allocatable[corev1.ResourcePods] = resource.MustParse("250")
		if tainted {
			node.Spec.Taints = []corev1.Taint{{Key: role + name, Effect: corev1.TaintEffectNoSchedule}}
		} else if i == 0 || c.chance(40) {
			node.Labels["disk"] = "fast"
		}
	}
	c.pools = append(c.pools, p)
	return p
}

func requests(mebibytes, millicores int) corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceMemory: *resource.NewQuantity(int64(mebibytes)<<20, resource.BinarySI),
		corev1.ResourceCPU:    *resource.NewMilliQuantity(int64(millicores), resource.DecimalSI),
	}
}

func (c *cluster) add(name, kind string, replicas, mebibytes, millicores int) *workload {
	w := &workload{name: name, kind: kind, replicas: replicas}
	w.spec.Containers = []corev1.Container{{Name: "main", Image: "main", Resources: corev1.ResourceRequirements{Requests: requests(mebibytes, millicores)}}}
	c.workloads = append(c.workloads, w)
	return w
}

func (w *workload) selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": w.name}}
}

// overlapping reports pods that have two budgets.
func (w *workload) overlapping() bool {
	return len(w.budgets) > 1 && len(w.budgets[1].Selector.MatchLabels) == 0
}

func (w *workload) keepApart(topologyKey string) {
	w.spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: topologyKey, LabelSelector: w.selector()}},
	}}
}

// addPlatform adds an agent on each node, and routers, which may preempt.
func (c *cluster) addPlatform(routersOn string) {
	critical := new(int32(2_000_000_000))
	agent := c.add("agent", "DaemonSet", 0, 2048, 400)
	agent.spec.Tolerations, agent.spec.Priority = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}, critical

	router := c.add("router", "ReplicaSet", 2, 256, 100)
	router.spec.NodeSelector, router.spec.Priority = map[string]string{role + routersOn: ""}, critical
	router.spec.Tolerations = []corev1.Toleration{{Key: role + routersOn, Operator: corev1.TolerationOpExists}}
	router.spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 443, HostPort: 443}}
	router.budgets = []policyv1.PodDisruptionBudgetSpec{{Selector: router.selector(), MaxUnavailable: new(intstr.FromString("50%"))}}
}

// addApplications asks for 40 to 90 percent of the workers' memory, in unequal shares.
func (c *cluster) addApplications(workers int) {
	shares, sum := make([]float64, 3+c.IntN(3)), 0.0
	for i := range shares {
		shares[i] = 0.2 + c.ExpFloat64()
		sum += shares[i]
	}
	load := 0.4 + 0.5*c.Float64()
	for i, share := range shares {
		replicas := oneOf(c.dice, 1, 2, 2, 2, 3, 3, 3, 3, 4, 5, 6)
		ofNode := min(0.6, load*float64(workers)*share/sum/float64(replicas))
		w := c.add(fmt.Sprint("app-", i), "ReplicaSet", replicas, int(ofNode*(nodeMiB-2048)), int(ofNode*nodeMilli*(0.3+0.8*c.Float64())))
		switch {
		case c.chance(25):
			w.kind, w.ordered = "StatefulSet", c.chance(50)
			w.volumeKey = oneOf(c.dice, "", corev1.LabelTopologyZone, corev1.LabelTopologyZone, corev1.LabelHostname)
		case c.chance(3):
			w.kind = "Pod"
		}
		c.addPlacement(w)
		if c.chance(8) {
			w.unwell, w.lasts = oneOf(c.dice, 1, 1, 1, replicas), c.chance(60)
		}
		if replicas > 1 && c.chance(75) || c.chance(20) {
			c.addBudget(w)
		}
	}
}

func (c *cluster) addPlacement(w *workload) {
	switch {
	case w.replicas <= 4 && c.chance(25):
		w.keepApart(oneOf(c.dice, corev1.LabelHostname, corev1.LabelHostname, corev1.LabelHostname, corev1.LabelTopologyZone))
	case c.chance(15):
		w.spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			MaxSkew: 1, TopologyKey: oneOf(c.dice, corev1.LabelHostname, corev1.LabelTopologyZone, corev1.LabelTopologyZone),
			WhenUnsatisfiable: oneOf(c.dice, corev1.DoNotSchedule, corev1.ScheduleAnyway), LabelSelector: w.selector(),
		}}
	case c.chance(4):
		// It wants to be near the routers, which the rehearsal does not model.
		w.spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
			TopologyKey: corev1.LabelTopologyZone, Namespaces: []string{"router"}, LabelSelector: &metav1.LabelSelector{},
		}}}}
	}
	if c.chance(10) {
		w.spec.NodeSelector = map[string]string{"disk": "fast"}
	}
	if c.chance(8) {
		w.spec.Tolerations = []corev1.Toleration{{Key: role + "infra", Operator: corev1.TolerationOpExists}}
	}
}

func (c *cluster) addBudget(w *workload) {
	b := policyv1.PodDisruptionBudgetSpec{Selector: w.selector()}
	switch roll := c.IntN(100); {
	case roll < 40:
		b.MaxUnavailable = new(intstr.FromInt32(1))
	case roll < 50:
		b.MaxUnavailable = new(intstr.FromString(oneOf(c.dice, "10%", "25%", "50%")))
	case roll < 51:
		b.MaxUnavailable = new(intstr.FromInt32(0))
	case roll < 75:
		b.MinAvailable = new(intstr.FromInt32(1))
	case roll < 88:
		b.MinAvailable = new(intstr.FromInt(w.replicas - 1))
	default:
		b.MinAvailable = new(intstr.FromString(oneOf(c.dice, "50%", "50%", "60%", "75%")))
	}
	if c.chance(30) {
		b.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
	}
	w.budgets = append(w.budgets, b)
	if c.chance(4) {
		// A second budget: for the whole namespace, or left over from a workload that is gone.
		selector := oneOf(c.dice, &metav1.LabelSelector{}, &metav1.LabelSelector{MatchLabels: map[string]string{"app": "gone"}})
		w.budgets = append(w.budgets, policyv1.PodDisruptionBudgetSpec{Selector: selector, MinAvailable: new(intstr.FromInt32(1))})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
