package bench

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
)

// BenchmarkRehearsal runs `upgradebot check`, as a whole process, on 500 nodes and 15,000 pods. Without budgets it
// rehearses nothing, so the difference is the rehearsal's own cost.
func BenchmarkRehearsal(b *testing.B) {
	tools, cluster := buildTools(b), grow(scenario.Healthy(time.Now()), 500)
	cluster.Pool("worker").Spec.MaxUnavailable = new(intstr.FromString("2%"))
	server, load := kube.Serving(b, cluster), newWorkloads(cluster)
	for _, k := range []struct {
		name, says string
		budgets    []policyv1.PodDisruptionBudget
	}{
		{"no-budgets", "No disruption budget can hold", nil},
		{"budgets", "In rehearsal, 500 nodes drained", load.budgets},
	} {
		b.Run(k.name, func(b *testing.B) {
			config := load.serve(b, server, k.budgets)
			r := &runner{tools.measure, &link{}, []string{"KUBECONFIG=" + kube.Kubeconfig(b, config), "HOME=" + b.TempDir()}}
			var all runs
			for b.Loop() {
				all = append(all, r.run(b, k.says, tools.upgradebot, "check", "-o", "json"))
			}
			median := all.median()
			median.report(b, "")
			b.ReportMetric(float64(load.podBytes)/podCount/1e3, "kB/pod")
			if median.cpu > 3e9 || median.memory > 300<<20 {
				b.Errorf("%.1f s of CPU and %.0f MiB, want under 3 s and 300 MiB", median.cpu/1e9, median.memory/(1<<20))
			}
		})
	}
}

const podCount = 15_000

// workloads are too many to write to the real API server in good time, so a stand-in lists them.
type workloads struct {
	podsOn   map[string][]corev1.Pod
	podBytes int
	budgets  []policyv1.PodDisruptionBudget
	volumes  []corev1.PersistentVolume
}

// newWorkloads gives each node 8 agents, and deals out applications of 5 replicas. Half of those have a budget, a
// quarter keep their replicas apart, and a tenth have zonal volumes. The workers are about 70% full.
func newWorkloads(c *scenario.Cluster) *workloads {
	const agents, replicas = 8, 5
	w, random := &workloads{podsOn: map[string][]corev1.Pod{}}, rand.New(rand.NewPCG(3, 4))
	var nodes []*corev1.Node
	for _, o := range c.Objects() {
		if node, ok := o.Value.(*corev1.Node); ok {
			nodes = append(nodes, node)
			for i := range agents {
				w.add(realPod("agents", fmt.Sprint("agent-", i), "DaemonSet", node.Name, 200, random))
			}
		}
	}
	for i := range (podCount - agents*len(nodes)) / replicas {
		namespace, app, mebibytes := fmt.Sprint("team-", i/5), fmt.Sprint("app-", i), 256<<random.IntN(4)
		selector := &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
		for j := range replicas {
			node := nodes[(i*replicas+j)%len(nodes)]
			pod := realPod(namespace, app, "ReplicaSet", node.Name, mebibytes, random)
			if i%4 == 0 {
				pod.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
					RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: selector}},
				}}
			}
			if i%10 == 0 {
				w.mount(pod, node.Labels[corev1.LabelTopologyZone])
			}
			w.add(pod)
		}
		if i%2 == 0 {
			w.budgets = append(w.budgets, policyv1.PodDisruptionBudget{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: app},
				Spec:       policyv1.PodDisruptionBudgetSpec{Selector: selector, MaxUnavailable: new(intstr.FromInt32(1))},
				Status:     policyv1.PodDisruptionBudgetStatus{ExpectedPods: replicas, CurrentHealthy: replicas, DesiredHealthy: replicas - 1, DisruptionsAllowed: 1},
			})
		}
	}
	return w
}

func (w *workloads) add(pod *corev1.Pod) {
	w.podsOn[pod.Spec.NodeName] = append(w.podsOn[pod.Spec.NodeName], *pod)
	w.podBytes += len(must(json.Marshal(pod)))
}

func (w *workloads) mount(pod *corev1.Pod, zone string) {
	claim := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: pod.Name}
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: claim}})
	inZone := []corev1.NodeSelectorRequirement{{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{zone}}}
	w.volumes = append(w.volumes, corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name},
		Spec: corev1.PersistentVolumeSpec{
			ClaimRef:     &corev1.ObjectReference{Namespace: pod.Namespace, Name: pod.Name},
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: inZone}}}},
		},
		Status: corev1.PersistentVolumeStatus{Phase: corev1.VolumeBound},
	})
}

// serve answers the rehearsal's lists of workloads, and passes every other request on to the real server.
func (w *workloads) serve(b *testing.B, server *kube.Server, budgets []policyv1.PodDisruptionBudget) *rest.Config {
	lists := map[string]reply{
		"/apis/policy/v1/poddisruptionbudgets": listReply(runtime.ContentTypeJSON, &policyv1.PodDisruptionBudgetList{Items: budgets}),
		"/api/v1/persistentvolumes":            listReply(runtime.ContentTypeJSON, &corev1.PersistentVolumeList{Items: w.volumes}),
	}
	for node, pods := range w.podsOn {
		lists["/api/v1/pods"+node] = listReply(runtime.ContentTypeProtobuf, &corev1.PodList{Items: pods})
	}
	config := server.Config()
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(config.Host)))
	proxy.Transport = must(rest.TransportFor(config))
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(to http.ResponseWriter, r *http.Request) {
		node, _ := fields.ParseSelectorOrDie(r.URL.Query().Get("fieldSelector")).RequiresExactMatch("spec.nodeName")
		if list, ours := lists[r.URL.Path+node]; ours {
			list.send(to)
		} else {
			proxy.ServeHTTP(to, r)
		}
	}))
	front.EnableHTTP2 = true
	front.StartTLS()
	b.Cleanup(front.Close)
	config.Host, config.CAData = front.URL, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})
	return config
}

// listReply encodes and compresses as the API server does a long list.
func listReply(mediaType string, list runtime.Object) reply {
	var body bytes.Buffer
	zipped := must(gzip.NewWriterLevel(&body, gzip.BestSpeed))
	format, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
	encoder := scheme.Codecs.EncoderForVersion(format.Serializer, schema.GroupVersions{corev1.SchemeGroupVersion, policyv1.SchemeGroupVersion})
	must(0, errors.Join(encoder.Encode(list, zipped), zipped.Close()))
	return reply{http.StatusOK, http.Header{"Content-Type": {mediaType}, "Content-Encoding": {"gzip"}}, body.Bytes()}
}

// realPod has the fields, and the size, of an application's pod on OpenShift.
func realPod(namespace, app, kind, node string, mebibytes int, random *rand.Rand) *corev1.Pod {
	unique := scenario.Digest(fmt.Sprint(random.Int()))[7:]
	var env, ownedEnv, conditions, ownedConditions []string
	for i := range 24 {
		env = append(env, fmt.Sprintf(`{"name":"SERVICE_SETTING_%d","value":"https://service-%d.%s.svc:8443"}`, i, i, namespace))
		ownedEnv = append(ownedEnv, fmt.Sprintf(`"k:{\"name\":\"SERVICE_SETTING_%d\"}":{".":{},"f:name":{},"f:value":{}}`, i))
	}
	for _, condition := range []string{"PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"} {
		conditions = append(conditions, fmt.Sprintf(`{"type":%q,"status":"True","lastTransitionTime":"2026-01-02T03:04:05Z"}`, condition))
		ownedConditions = append(ownedConditions, fmt.Sprintf(`"k:{\"type\":\"%s\"}":{".":{},"f:lastProbeTime":{},"f:lastTransitionTime":{},"f:status":{},"f:type":{}}`, condition))
	}
	text := strings.NewReplacer(
		"$NAMESPACE", namespace, "$APP", app, "$KIND", kind, "$NODE", node, "$MEMORY", fmt.Sprint(mebibytes), "$IMAGE", "registry.example.com/apps/"+app+"@"+scenario.Digest(app),
		"$SHORT", unique[:5], "$LONG", unique, "$ENV", strings.Join(env, ","), "$OWNED_ENV", strings.Join(ownedEnv, ","),
		"$CONDITIONS", strings.Join(conditions, ","), "$OWNED_CONDITIONS", strings.Join(ownedConditions, ","),
	).Replace(podJSON)
	pod := &corev1.Pod{}
	must(0, json.Unmarshal([]byte(text), pod))
	return pod
}

//go:embed testdata/pod.json.tmpl
var podJSON string
