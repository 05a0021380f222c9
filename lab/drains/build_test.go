package drains

import (
	"context"
	"fmt"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"

	"github.com/upgradebot/upgradebot/lab/internal/program"
	"github.com/upgradebot/upgradebot/lab/kube"
)

// A rig is one control plane, on which clusters take turns.
type rig struct {
	*cluster
	ctx    context.Context
	server *kube.Server
	client *kubernetes.Clientset
	oc     string
	env    []string
	// updating is set once the cluster is built and rehearsed.
	updating bool
	// built holds the workloads that exist so far.
	built []*workload
}

var (
	create = metav1.CreateOptions{}
	update = metav1.UpdateOptions{}
	all    = metav1.ListOptions{}
)

func newRig(t testing.TB) *rig {
	oc, err := program.OC.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	server := kube.New(t)
	if err := server.StartScheduling(t.Context()); err != nil {
		t.Fatal(err)
	}
	config := server.Config()
	config.ContentType = runtime.ContentTypeProtobuf
	return &rig{
		ctx: t.Context(), server: server, client: must(kubernetes.NewForConfig(config)),
		oc: oc, env: []string{"KUBECONFIG=" + kube.Kubeconfig(t, server.Config()), "HOME=" + t.TempDir(), "GOGC=off"},
	}
}

// build replaces the last cluster with another, and lets the scheduler place its pods.
func (r *rig) build(c *cluster) {
	r.clear()
	r.cluster, r.updating, r.built = c, false, nil
	check(r.server.Apply(r.ctx, c.platform))
	for _, w := range c.workloads {
		if w.name == "app-0" && c.late != "" {
			r.changeNode(c.late, func(n *corev1.Node) { n.Spec.Unschedulable = true })
		}
		r.deploy(w)
		r.built = append(r.built, w)
		r.settle()
	}
	if c.late != "" {
		r.changeNode(c.late, func(n *corev1.Node) { n.Spec.Unschedulable = false })
		r.rest()
	}
	pods := r.settle().pods
	for _, w := range c.workloads {
		if w.volumeKey != "" {
			r.tieVolumes(w, pods)
		}
	}
	check(r.server.AwaitCaches(r.ctx))
}

// clear takes the controllers away first, or they would make pods again.
func (r *rig) clear() {
	for _, w := range r.built {
		apps, now := r.client.AppsV1(), metav1.DeleteOptions{}
		switch w.kind {
		case "ReplicaSet":
			check(apps.ReplicaSets(w.name).Delete(r.ctx, w.name, now))
		case "StatefulSet":
			check(apps.StatefulSets(w.name).Delete(r.ctx, w.name, now))
		case "DaemonSet":
			check(apps.DaemonSets(w.name).Delete(r.ctx, w.name, now))
		}
	}
	r.await("the last cluster to go", func() bool {
		check(r.server.Reset(r.ctx))
		return len(must(r.client.CoreV1().Pods("").List(r.ctx, all)).Items) == 0
	})
}

func (r *rig) deploy(w *workload) {
	core, apps := r.client.CoreV1(), r.client.AppsV1()
	named := metav1.ObjectMeta{Name: w.name}
	must(core.Namespaces().Create(r.ctx, &corev1.Namespace{ObjectMeta: named}, create))
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: w.selector().MatchLabels}, Spec: w.spec}
	replicas := new(int32(w.replicas))
	switch w.kind {
	case "ReplicaSet":
		spec := appsv1.ReplicaSetSpec{Replicas: replicas, Selector: w.selector(), Template: template}
		must(apps.ReplicaSets(w.name).Create(r.ctx, &appsv1.ReplicaSet{ObjectMeta: named, Spec: spec}, create))
	case "DaemonSet":
		spec := appsv1.DaemonSetSpec{Selector: w.selector(), Template: template}
		must(apps.DaemonSets(w.name).Create(r.ctx, &appsv1.DaemonSet{ObjectMeta: named, Spec: spec}, create))
	case "StatefulSet":
		spec := appsv1.StatefulSetSpec{Replicas: replicas, Selector: w.selector(), Template: template, PodManagementPolicy: appsv1.ParallelPodManagement}
		if w.ordered {
			spec.PodManagementPolicy = appsv1.OrderedReadyPodManagement
		}
		if w.volumeKey != "" {
			spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{r.provision(w)}
		}
		must(apps.StatefulSets(w.name).Create(r.ctx, &appsv1.StatefulSet{ObjectMeta: named, Spec: spec}, create))
	case "Pod":
		for i := range w.replicas {
			template.Name = fmt.Sprint(w.name, "-", i)
			must(core.Pods(w.name).Create(r.ctx, &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: w.spec}, create))
		}
	}
	for i, spec := range w.budgets {
		budget := &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("budget-", i)}, Spec: spec}
		must(r.client.PolicyV1().PodDisruptionBudgets(w.name).Create(r.ctx, budget, create))
	}
}

// provision binds a claim and a volume for each replica, and returns their template.
func (r *rig) provision(w *workload) corev1.PersistentVolumeClaim {
	core := r.client.CoreV1()
	size, modes := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}, []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	template := corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: "data"},
		Spec:       corev1.PersistentVolumeClaimSpec{AccessModes: modes, Resources: corev1.VolumeResourceRequirements{Requests: size}},
	}
	for i := range w.replicas {
		name := fmt.Sprintf("data-%s-%d", w.name, i)
		volume := must(core.PersistentVolumes().Create(r.ctx, &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PersistentVolumeSpec{
			Capacity: size, AccessModes: modes, ClaimRef: &corev1.ObjectReference{Namespace: w.name, Name: name},
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "csi.example.com", VolumeHandle: name}},
		}}, create))
		volume.Status.Phase = corev1.VolumeBound
		must(core.PersistentVolumes().UpdateStatus(r.ctx, volume, update))
		claim := template.DeepCopy()
		claim.Name, claim.Spec.VolumeName, claim.Annotations = name, name, map[string]string{"pv.kubernetes.io/bind-completed": "yes"}
		must(core.PersistentVolumeClaims(w.name).Create(r.ctx, claim, create))
	}
	return template
}

// tieVolumes does what a provisioner that waits for the first consumer would have.
func (r *rig) tieVolumes(w *workload, pods []corev1.Pod) {
	volumes := r.client.CoreV1().PersistentVolumes()
	for _, pod := range pods {
		if pod.Namespace == w.name && pod.Spec.NodeName != "" {
			here := corev1.NodeSelectorRequirement{Key: w.volumeKey, Operator: corev1.NodeSelectorOpIn, Values: []string{r.platform.Node(pod.Spec.NodeName).Labels[w.volumeKey]}}
			volume := must(volumes.Get(r.ctx, "data-"+pod.Name, metav1.GetOptions{}))
			volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{here}}},
			}}
			must(volumes.Update(r.ctx, volume, update))
		}
	}
}

func (r *rig) changeNode(name string, change func(*corev1.Node)) {
	node := must(r.client.CoreV1().Nodes().Get(r.ctx, name, metav1.GetOptions{}))
	change(node)
	must(r.client.CoreV1().Nodes().Update(r.ctx, node, update))
}

func (r *rig) workload(name string) *workload {
	return r.workloads[slices.IndexFunc(r.workloads, func(w *workload) bool { return w.name == name })]
}
