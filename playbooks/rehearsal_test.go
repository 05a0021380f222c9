package playbooks

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/rehearsal"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

var persistentVolumes = triage.Resource{Version: "v1", Kind: "PersistentVolume", Plural: "persistentvolumes"}

// A stage is a cluster to rehearse on. Its masters are tainted, and its workers have 16 GiB and drain in the order of their names.
type stage struct{ *scenario.Cluster }

func newStage() stage {
	c := healthy()
	for i := range 3 {
		c.Node(fmt.Sprint("master-", i)).Spec.Taints = []corev1.Taint{{Key: "node-role.kubernetes.io/master", Effect: corev1.TaintEffectNoSchedule}}
		worker := c.Node(fmt.Sprint("worker-", i))
		worker.Labels[corev1.LabelTopologyZone] = fmt.Sprint("zone-", i)
		worker.Status.Allocatable = corev1.ResourceList{"cpu": resource.MustParse("8"), "memory": resource.MustParse("16Gi"), "pods": resource.MustParse("250")}
	}
	return stage{c}
}

// replicas returns a pod on each of the numbered workers.
func replicas(workers string, states ...scenario.PodState) []scenario.PodState {
	return lists.Map([]rune(workers), func(i rune) scenario.PodState { return scenario.On("worker-"+string(i), states...) })
}

// web adds the Deployment shop/web and its budget.
func (s stage) web(minAvailable int32, pods ...scenario.PodState) stage {
	s.Deployment("shop", "web", pods...).Budget("shop", "web", "web", minAvailable)
	return s
}

// filled takes some of the memory of workers 1 and 2.
func (s stage) filled(amount string, states ...scenario.PodState) stage {
	s.Deployment("shop", "filler", replicas("12", append(states, requesting(amount))...)...)
	return s
}

func (s stage) with(change func(*scenario.Cluster)) stage { return stage{s.With(change)} }

func (s stage) budget(change func(*policyv1.PodDisruptionBudget)) stage {
	change(scenario.Get[policyv1.PodDisruptionBudget](s.Cluster, triage.Budgets.Resource, "shop", "web"))
	return s
}

func podSpec(change func(*corev1.PodSpec)) scenario.PodState {
	return func(_ *scenario.Cluster, pod *corev1.Pod) { change(&pod.Spec) }
}

func requesting(memory string) scenario.PodState {
	return podSpec(func(s *corev1.PodSpec) {
		s.Containers[0].Resources.Requests = corev1.ResourceList{"memory": resource.MustParse(memory)}
	})
}

func selectingNodes(key, value string) scenario.PodState {
	return podSpec(func(s *corev1.PodSpec) { s.NodeSelector = map[string]string{key: value} })
}

func ofApp(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

func avoiding(app string) scenario.PodState {
	return podSpec(func(s *corev1.PodSpec) {
		s.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: ofApp(app)}},
		}}
	})
}

func spreading(when corev1.UnsatisfiableConstraintAction) scenario.PodState {
	return podSpec(func(s *corev1.PodSpec) {
		s.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{MaxSkew: 1, TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: when, LabelSelector: ofApp("web")}}
	})
}

// withLocalVolume gives a pod a volume on its node.
func withLocalVolume(c *scenario.Cluster, pod *corev1.Pod) {
	scenario.Mounting(pod.Name, corev1.ReadWriteOnce)(c, pod)
	c.AddYAML(persistentVolumes, `
metadata: {name: pv-%s}
spec:
  csi: {driver: example.com, volumeHandle: hunter2, volumeAttributes: {name: hunter2}}
  flexVolume: {options: {name: hunter2}}
  mountOptions: [pass=hunter2]
  claimRef: {namespace: %s, name: %[1]s}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%[3]s]}]}]}}
status: {phase: Bound}`, pod.Name, pod.Namespace, pod.Spec.NodeName)
}

func rehearse(t *testing.T, source triage.Source) (triage.ReadinessCheck, *triage.Diagnosis) {
	t.Helper()
	d := diagnose(t, source, triage.Options{Deep: true, Checklist: &triage.Checklist{Prechecks: []*triage.Precheck{rehearsal.Precheck}}})
	return d.Readiness.Checks[0], d
}

type rehearsalCase struct {
	name   string
	stage  stage
	result triage.CheckResult
	// says holds fragments of the summary, the details, and the cause, object and next steps of the only problem.
	says []string
}

func runRehearsals(t *testing.T, cases ...rehearsalCase) {
	for _, k := range cases {
		t.Run(k.name, func(t *testing.T) {
			check, _ := rehearse(t, k.stage.Source())
			text := strings.Join(append([]string{check.Summary}, check.Details...), "\n")
			for _, p := range check.Problems {
				text += fmt.Sprintf("\n%s: %s: %v", p.Cause, p.Object, p.NextSteps)
			}
			if check.Result != k.result || len(check.Problems) > 1 {
				t.Fatalf("got %s, want %s with at most one problem:\n%s", check.Result, k.result, text)
			}
			mustHold(t, "check", text, k.says)
		})
	}
}

func sticks(name string, s stage, says ...string) rehearsalCase {
	return rehearsalCase{name, s, triage.Fail, says}
}

func mayStick(name string, s stage, says ...string) rehearsalCase {
	return rehearsalCase{name, s, triage.Warn, says}
}

func drains(name string, s stage, says ...string) rehearsalCase {
	return rehearsalCase{name, s, triage.Pass, says}
}

func TestRehearsalOfBudgets(t *testing.T) {
	second := func(app string) func(*scenario.Cluster) {
		return func(c *scenario.Cluster) {
			c.Deployment("shop", "cart", replicas("01")...).Budget("shop", "other", app, 1)
		}
	}
	bare := func(minAvailable int32) stage {
		s := newStage()
		s.Pod("shop", "a", "web", scenario.On("worker-0")).Pod("shop", "b", "web", scenario.On("worker-1")).Budget("shop", "web", "web", minAvailable)
		return s
	}
	runRehearsals(t,
		sticks("too strict", newStage().web(2, replicas("12")...),
			"Node worker-1 of pool worker will not drain: budget shop/web (minAvailable 2) allows no disruption of Deployment web, even with every pod healthy.",
			"A budget allows no disruption: PodDisruptionBudget/shop/web", "Add a replica", "Not modelled: preemption"),
		drains("one to spare", newStage().web(1, replicas("12")...), "6 nodes drained within 1 disruption budget"),
		drains("all on one node, and leaving in turn", newStage().web(2, replicas("000")...)),
		drains("scaled to zero", newStage().web(1)),
		drains("over a DaemonSet", newStage().with(func(c *scenario.Cluster) {
			c.DaemonSet("shop", "web", replicas("012")...).Budget("shop", "web", "web", 3)
		})),
		sticks("in Git", newStage().web(1, replicas("0")...).budget(func(b *policyv1.PodDisruptionBudget) {
			b.Labels = map[string]string{"argocd.argoproj.io/instance": "shop"}
		}), `Make the change in Git, or Argo CD (app "shop") will put it back.`),
		mayStick("an operator's", newStage().web(1, replicas("0")...).budget(func(b *policyv1.PodDisruptionBudget) {
			b.OwnerReferences = []metav1.OwnerReference{{APIVersion: "postgresql.cnpg.io/v1", Kind: "Cluster", Name: "orders"}}
		}), "may not drain", "Make the change in Cluster orders"),
		mayStick("over a job", newStage().web(1, replicas("0", podSpec(func(s *corev1.PodSpec) { s.RestartPolicy = corev1.RestartPolicyNever }))...), "if those pods finish"),
		sticks("no replica count", bare(0).budget(func(b *policyv1.PodDisruptionBudget) {
			b.Spec.MinAvailable, b.Spec.MaxUnavailable, b.Status = nil, new(intstr.FromInt32(1)), policyv1.PodDisruptionBudgetStatus{CurrentHealthy: 2}
		}), "finds no replica count", "a whole number as minAvailable"),
		sticks("two budgets", newStage().web(1, replicas("012")...).with(second("web")), "budgets shop/other and shop/web select the same pods of Deployment web"),
		drains("a budget each", newStage().web(1, replicas("012")...).with(second("cart"))),
		sticks("bare pods", bare(1), "Node worker-1 ", "no controller replaces Pod a and Pod b"),
		drains("bare pods that may all go", bare(0)),
	)
}

func TestRehearsalOfUnwellPods(t *testing.T) {
	crashing := scenario.Crashing("panic", 3*hour)
	alwaysAllow := func(b *policyv1.PodDisruptionBudget) { b.Spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow) }
	lastIs := func(state scenario.PodState) []scenario.PodState {
		return append(replicas("01"), scenario.On("worker-2", state))
	}
	runRehearsals(t,
		sticks("at the limit", newStage().web(2, lastIs(crashing)...),
			"Node worker-0 ", "while Deployment web has 1 pod not ready", "Unwell pods use up a budget: Deployment/shop/web"),
		sticks("at the limit, where AlwaysAllow frees only the unwell pod", newStage().web(2, lastIs(crashing)...).budget(alwaysAllow)),
		mayStick("the unwell pod is evicted first", newStage().web(2, append(replicas("12"), scenario.On("worker-0", crashing))...), "Node worker-1 "),
		mayStick("ready now and then", newStage().web(2, lastIs(func(c *scenario.Cluster, pod *corev1.Pod) {
			crashing(c, pod)
			scenario.NotReady(minute)(c, pod)
		})...)),
		drains("above the limit", newStage().web(1, lastIs(crashing)...)),
		drains("only starting", newStage().web(2, lastIs(scenario.NotReady(minute))...)),
		sticks("all unwell", newStage().web(1, replicas("01", crashing)...), "2 pods not ready"),
		drains("all unwell, with AlwaysAllow", newStage().web(1, replicas("01", crashing)...).budget(alwaysAllow)),
		drains("all Pending, which no budget guards", newStage().web(1, replicas("01", scenario.Waiting("ImagePullBackOff", "", 3*hour))...)),
		mayStick("unscheduled for a reason that is not modelled", newStage().web(2, append(replicas("01"), scenario.Unschedulable("", 3*hour))...)),
		mayStick("never created", newStage().web(2, replicas("01")...).budget(func(b *policyv1.PodDisruptionBudget) {
			b.Spec.MinAvailable, b.Spec.MaxUnavailable, b.Status.ExpectedPods = nil, new(intstr.FromInt32(1)), 3
		}), "1 pod missing"),
		sticks("a finished pod, which the budget counts", newStage().web(2, lastIs(func(_ *scenario.Cluster, pod *corev1.Pod) {
			pod.Status = corev1.PodStatus{Phase: corev1.PodFailed, Conditions: []corev1.PodCondition{{}}}
		})...), "even with every pod healthy"),
	)
}

func TestRehearsalOfPlacement(t *testing.T) {
	big := replicas("00", requesting("6Gi"))
	labelled := func(workers ...string) func(*scenario.Cluster) {
		return func(c *scenario.Cluster) {
			for _, name := range workers {
				c.Node(name).Labels["disk"] = "fast"
			}
		}
	}
	tainted := func(c *scenario.Cluster) {
		for _, name := range []string{"worker-1", "worker-2"} {
			c.Node(name).Spec.Taints = []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}
		}
	}
	tolerating := func(key string) scenario.PodState {
		return podSpec(func(s *corev1.PodSpec) {
			s.Tolerations = []corev1.Toleration{{Key: key, Operator: corev1.TolerationOpExists}}
		})
	}
	onHostPort := podSpec(func(s *corev1.PodSpec) { s.Containers[0].Ports = []corev1.ContainerPort{{HostPort: 443}} })
	pinned := selectingNodes(corev1.LabelHostname, "worker-0")
	runRehearsals(t,
		sticks("memory", newStage().filled("11Gi").web(1, big...),
			"Node worker-0 of pool worker will not drain: budget shop/web (minAvailable 1) runs out, because Deployment web has 2 replicas with nowhere else to go (memory).",
			"Replicas have nowhere to go: PodDisruptionBudget/shop/web"),
		drains("just enough memory", newStage().filled("10Gi").web(1, big...)),
		mayStick("memory that it could preempt", newStage().filled("11Gi", podSpec(func(s *corev1.PodSpec) { s.Priority = new(int32(-10)) })).web(1, big...)),
		mayStick("memory, with an autoscaler", newStage().filled("11Gi").web(1, big...).with(func(c *scenario.Cluster) {
			c.Deployment("openshift-machine-api", "cluster-autoscaler-default", scenario.On("master-0", scenario.Label("k8s-app", "cluster-autoscaler")))
		}), "The autoscaler may add a node."),
		drains("no room, and each replica returns to its node", newStage().web(2, replicas("012", requesting("12Gi"))...)),
		sticks("selector", newStage().with(labelled("worker-0")).web(1, replicas("00", selectingNodes("disk", "fast"))...), "(node selector or affinity)"),
		drains("selector with a second node", newStage().with(labelled("worker-0", "worker-2")).web(1, replicas("00", selectingNodes("disk", "fast"))...)),
		drains("pinned, and tolerating the cordon", newStage().web(1, replicas("00", pinned, tolerating(""))...)),
		sticks("taints", newStage().with(tainted).web(1, replicas("00")...), "(taints)"),
		drains("taints that it tolerates", newStage().with(tainted).web(1, replicas("00", tolerating("gpu"))...)),
		sticks("local volumes", newStage().web(2, replicas("011", withLocalVolume)...), "Node worker-1 ", "(a volume is tied"),
		drains("a local volume on each node", newStage().web(2, replicas("012", withLocalVolume)...)),
		sticks("more replicas than nodes", newStage().web(3, append(replicas("012", avoiding("web")), scenario.On("", avoiding("web"), scenario.Unschedulable("", day)))...), "(pod anti-affinity)"),
		drains("a replica on each node", newStage().web(2, replicas("012", avoiding("web"))...)),
		mayStick("avoided by others", newStage().filled("1Gi", avoiding("web")).web(1, replicas("00")...), "(pod anti-affinity)"),
		sticks("host port", newStage().filled("1Gi", onHostPort).web(1, scenario.On("worker-0", onHostPort), scenario.On("", onHostPort, scenario.Unschedulable("", day))), "(host port 443/TCP)"),
		mayStick("required spread", newStage().web(5, replicas("001122", spreading(corev1.DoNotSchedule))...), "(topology spread)"),
		drains("preferred spread", newStage().web(5, replicas("001122", spreading(corev1.ScheduleAnyway))...)),
		mayStick("the other nodes are cordoned", newStage().web(1, replicas("00")...).with(func(c *scenario.Cluster) {
			c.Cordoned("worker-1", "oc", hour).Cordoned("worker-2", "oc", hour)
		}), "out of service"),
	)
}

func TestRehearsalOfPools(t *testing.T) {
	strict := func() stage { return newStage().web(1, replicas("0")...) }
	hosted := func() stage { return stage{scenario.Hosted(now)} }
	atOnce := func(n int32) func(*scenario.Cluster) {
		return func(c *scenario.Cluster) { c.Pool("worker").Spec.MaxUnavailable = new(intstr.FromInt32(n)) }
	}
	runRehearsals(t,
		drains("paused", strict().with(func(c *scenario.Cluster) { c.Paused("worker", "oc", hour) }), "3 nodes drained", "Pool worker is paused"),
		drains("single-node control plane", strict().with(func(c *scenario.Cluster) { c.Annotated("master-0", "controlPlaneTopology", "SingleReplica") }), "is not drained"),
		drains("two at once, taking turns", newStage().with(atOnce(2)).web(2, replicas("012", avoiding("web"))...)),
		mayStick("all at once, with no node left to move to", newStage().with(atOnce(3)).web(5, replicas("001122")...), "out of service"),
		drains("two at once, with a node left", newStage().with(atOnce(2)).web(5, replicas("001122")...)),
		mayStick("hosted", hosted().web(1, replicas("0")...), "Node worker-0 of pool workers", "nodeDrainTimeout"),
		drains("hosted, where a new node comes first", hosted().web(5, replicas("001122", avoiding("other"), selectingNodes(corev1.LabelOSStable, "linux"))...), "replaced by a new one"),
	)
}

func TestRehearsalOfThePlatform(t *testing.T) {
	platform := func(lastGuard ...scenario.PodState) stage {
		s := newStage()
		everything := podSpec(func(s *corev1.PodSpec) { s.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}} })
		s.Pod("openshift-etcd", "etcd-guard-0", "guard", scenario.On("master-0", everything)).Pod("openshift-etcd", "etcd-guard-1", "guard", scenario.On("master-1", everything)).
			Pod("openshift-etcd", "etcd-guard-2", "guard", scenario.On("master-2", append(lastGuard, everything)...)).Budget("openshift-etcd", "etcd-guard-pdb", "guard", 2).
			Deployment("openshift-ingress", "router", replicas("012", avoiding("router"))...).Budget("openshift-ingress", "router", "router", 2).
			Deployment("openshift-monitoring", "prometheus", replicas("01", avoiding("prometheus"), withLocalVolume)...).Budget("openshift-monitoring", "prometheus", "prometheus", 1).
			VirtualMachine("vms", "db", "worker-0", "").
			Deployment("openshift-storage", "rook-ceph-osd", replicas("001122", withLocalVolume)...).Budget("openshift-storage", "rook-ceph-osd", "rook-ceph-osd", 5)
		return s
	}
	runRehearsals(t,
		drains("healthy", platform(), "within 3 disruption budgets", "openshift-storage/rook-ceph-osd and vms/kubevirt-disruption-budget-db"),
		mayStick("a guard is unwell", platform(scenario.NotReady(hour)), "Node master-0 of pool master", "Never loosen this budget."),
	)
}

func TestRehearsalNamesEachWorkloadOnceWithItsFinding(t *testing.T) {
	s := newStage().web(3, replicas("012")...)
	s.Deployment("shop", "db", replicas("22", withLocalVolume)...).Budget("shop", "db", "db", 1)
	check, d := rehearse(t, s.Source())
	got := lists.Map(check.Problems, func(p triage.Problem) string { return p.Object.Path() + " " + p.Finding })
	if want := []string{"shop/db ", "shop/web " + d.Findings[0].Key}; !slices.Equal(got, want) || !d.Readiness.Blocked {
		t.Errorf("got %q, want %q and blocked", got, want)
	}
}

func TestRehearsalReadsOnlyWhatItNeeds(t *testing.T) {
	without := func(r triage.Resource) func(*scenario.Cluster) { return func(c *scenario.Cluster) { c.Unread(r) } }
	runRehearsals(t,
		drains("no budgets, so no pods", newStage().with(without(triage.Pods.Resource)), "No disruption budget can hold"),
		drains("no claims, so no volumes", newStage().web(1, replicas("01")...).with(without(persistentVolumes))),
		rehearsalCase{"budgets", newStage().with(without(triage.Budgets.Resource)), triage.Unchecked, []string{"Could not read poddisruptionbudgets"}},
		rehearsalCase{"pods", newStage().web(1, replicas("01")...).with(without(triage.Pods.Resource)), triage.Unchecked, []string{"Could not read pods"}},
		rehearsalCase{"volumes", newStage().web(1, replicas("00", withLocalVolume)...).with(without(persistentVolumes)), triage.Unchecked, []string{"Could not read persistentvolumes"}},
	)
}

func TestARecordedRehearsalReplaysWithoutAVolumesCredentials(t *testing.T) {
	recorder := dump.NewRecorder(newStage().web(2, replicas("011", withLocalVolume)...).Source())
	first, _ := rehearse(t, recorder)
	var saved bytes.Buffer
	if err := recorder.Save(&saved, triage.Options{Now: now}); err != nil || strings.Contains(saved.String(), "hunter2") {
		t.Fatalf("the recording failed (%v), or has a credential", err)
	}
	capture, err := dump.Open(t.Context(), []string{"-"}, dump.Options{Stdin: &saved})
	if err != nil {
		t.Fatal(err)
	}
	defer capture.Close()
	if again, _ := rehearse(t, capture); first.Result != triage.Fail || asJSON(t, again) != asJSON(t, first) {
		t.Errorf("first %s, and from the recording %s", asJSON(t, first), asJSON(t, again))
	}
}
