package playbooks

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// nameOf has no digits, so that no name passes for a number.
func nameOf(i int) string { return fmt.Sprintf("team%c%c", 'a'+i/26, 'a'+i%26) }

// A crowdFault gives the i-th of many objects a fault.
type crowdFault struct {
	name, playbook string
	apply          func(c *scenario.Cluster, name string, i int)
}

func strictBudget(node string) func(*scenario.Cluster, string, int) {
	return func(c *scenario.Cluster, name string, _ int) {
		c.Deployment(name, "web", scenario.On(node)).Budget(name, "web", "web", 1)
	}
}

func crowdFaults() []crowdFault {
	type cluster = *scenario.Cluster
	pool := func(c cluster, name string) cluster {
		return c.AddPool(name).AddNode("node-"+name, name).Rendered(name, 3*hour)
	}
	drain := func(c cluster, name string) cluster { return c.AddNode(name, "worker").Draining(name, 2*hour) }
	faults := []crowdFault{
		{"strict budgets", "drain-blocked", strictBudget("worker-0")},
		{"strict budgets on draining nodes", "drain-blocked", func(c cluster, name string, i int) { strictBudget(name)(drain(c, name), name, i) }},
		{"budgets over crashing pods", "drain-blocked", func(c cluster, name string, _ int) {
			drain(c, name).Deployment(name, "web", scenario.On(name), scenario.On("worker-1", scenario.Crashing("boom", day))).Budget(name, "web", "web", 1)
		}},
		{"machines that cannot migrate", "drain-blocked", func(c cluster, name string, _ int) {
			c.VirtualMachine(name, "erp", "worker-0", "PVC "+name+" is not shared")
		}},
		{"errors that name a pod", "node-degraded", func(c cluster, name string, i int) {
			c.AddNode(name, "worker").Failing(name, fmt.Sprintf("pod agent-xk%c%cq: dial tcp [fd00::%x]:443: connection refused", "bcdfghjk"[i%8], "bcdfghjk"[i/8%8], i), hour)
		}},
		{"paused pools", "paused-pool", func(c cluster, name string, _ int) { pool(c, name).Paused(name, "oc", hour) }},
		{"a cordon in each pool", "cordoned-node", func(c cluster, name string, _ int) { pool(c, name).Cordoned("node-"+name, "oc", day) }},
		{"pools that cannot render", "render-failed", func(c cluster, name string, _ int) {
			pool(c, name).PoolSays(name, "RenderDegraded", "True", "Failed to render configuration for pool "+name+": no MachineConfigs found matching selector role="+name, hour)
		}},
		{"failed builds", "image-build", func(c cluster, name string, _ int) { pool(c, name).ImageBuild(name, "Failed", hour) }},
		{"pairs of pools", "two-pools", func(c cluster, name string, _ int) {
			c.AddPool(name).AddPool("x"+name).AddNode("node-"+name, name, "x"+name)
		}},
		{"nodes that went down one by one", "node-down", func(c cluster, name string, i int) { c.AddNode(name, "worker").Down(name, time.Duration(1000-i)*hour) }},
		{"failed Machines", "failing-machine", func(c cluster, name string, _ int) {
			c.MachineOf("worker-0", "", "phase: Running").Machine(name, "worker", day, "", "phase: Failed, errorMessage: no such image")
		}},
		{"webhooks", "webhook", func(c cluster, name string, _ int) { c.Webhook(name, "check."+name+".example.com", name, "hook") }},
		{"aggregated APIs", "api-service", func(c cluster, name string, _ int) { c.APIServiceDown(name+".example.com", name, "api", hour) }},
		{"add-ons", "add-on-operator", func(c cluster, name string, _ int) {
			c.Subscribed(name, "backup", c.Condition("ResolutionFailed", "True", "ConstraintsNotSatisfiable", "no operators found in channel stable of package backup", day))
		}},
		{"hosted clusters", "hosted-cluster", func(c cluster, name string, _ int) {
			c.Hosting(name, "conditions: ["+c.Condition("EtcdAvailable", "False", "Waiting", "waiting for quorum", day)+"]")
		}},
		{"NodePools", "hosted-nodes", func(c cluster, name string, _ int) {
			node := c.AddNode(name, "worker").Replacing(name, 2*hour).Node(name)
			node.Labels["hypershift.openshift.io/nodePool"], node.Annotations = name, nil
		}},
	}
	for _, fault := range nodeFaults() {
		faults = append(faults, crowdFault{"nodes", fault.playbook, func(c cluster, name string, i int) {
			old := c.Node("worker-0").Annotations[triage.MachineConfigAnnotation+"currentConfig"]
			c.AddNode(name, "worker").Annotated(name, "currentConfig", old, "desiredConfig", old, "desiredDrain", "uncordon-"+old, "lastAppliedDrain", "uncordon-"+old)
			if fault.playbook == "two-pools" {
				c.AddPool("infra").AddPool("gpu")
			}
			fault.apply(c, name, i, 2*hour)
		}})
	}
	return faults
}

var crowdSize = flag.Int("crowd", 24, "how many objects share each fault")

func findingsBy(t *testing.T, playbook string, c *scenario.Cluster) []triage.Finding {
	t.Helper()
	return lists.Filter(deep(t, c.Source()).Findings, func(f triage.Finding) bool { return f.Playbook == playbook })
}

func TestOneFaultOfManyObjectsIsOneFinding(t *testing.T) {
	for _, fault := range crowdFaults() {
		t.Run(fault.playbook+" "+fault.name, func(t *testing.T) {
			among := func(from, to int) triage.Finding {
				c := healthy().Rendered("worker", 3*hour)
				for i := from; i < to; i++ {
					fault.apply(c, nameOf(i), i)
				}
				found := findingsBy(t, fault.playbook, c)
				if len(found) != 1 {
					t.Fatalf("got %d findings: %q", len(found), lists.Map(lists.First(found, 3), func(f triage.Finding) string { return f.Summary }))
				}
				return found[0]
			}
			n := *crowdSize
			f := among(0, n)
			if len(f.Objects()) != n || !strings.Contains(f.Summary, fmt.Sprint(n, " ")) || len(f.Summary) > 500 {
				t.Errorf("it has %d objects, and says: %s", len(f.Objects()), f.Summary)
			}
			if len(f.Details) > 2*finding.MostEvidence || len(f.Evidence) > 3*finding.MostEvidence || len(f.NextSteps) > 4 {
				t.Errorf("it has %d details, %d pieces of evidence and %d steps", len(f.Details), len(f.Evidence), len(f.NextSteps))
			}
			if later := among(n-5, n); later.Key != f.Key {
				t.Errorf("once most are mended the key is %s, and it was %s", later.Key, f.Key)
			}
		})
	}
}

func TestTheKeyOfBudgetsOutlastsEachOfThem(t *testing.T) {
	keys := func(c *scenario.Cluster, node string, namespaces ...string) []string {
		for _, namespace := range namespaces {
			strictBudget(node)(c, namespace, 0)
		}
		return keysOf(t, "drain-blocked", c)
	}
	want := []string{"drain-blocked/too-strict"}
	for _, namespaces := range [][]string{{"a", "b", "c"}, {"b", "c"}, {"c"}} {
		if warned, held := keys(healthy(), "worker-0", namespaces...), keys(draining(hour), "worker-0", namespaces...); !slices.Equal(warned, want) || !slices.Equal(held, want) {
			t.Errorf("%q have the keys %q before the drain and %q in it, want %q", namespaces, warned, held, want)
		}
	}
}

func TestBudgetsThatDifferStayApart(t *testing.T) {
	c := draining(hour).Down("worker-2", day)
	strictBudget("worker-0")(c, "holds", 0)
	strictBudget("worker-1")(c, "later", 0)
	for namespace, other := range map[string]scenario.PodState{
		"crashes": scenario.On("worker-1", scenario.Crashing("boom", day)),
		"pulls":   scenario.On("worker-1", scenario.Waiting("ImagePullBackOff", "", day)),
		"lost":    scenario.On("worker-2", scenario.NotReady(day)),
	} {
		c.Deployment(namespace, "web", scenario.On("worker-0"), other).Budget(namespace, "web", "web", 1)
	}
	got := lists.Map(deep(t, c.Source()).Findings, func(f triage.Finding) string { return fmt.Sprint(f.Key, f.Objects(), len(f.Consequences)) })
	want := []string{
		"node-down/not-ready/silent[Node/worker-2] 1", "drain-blocked/unhealthy/crashing[PodDisruptionBudget/crashes/web] 0", "drain-blocked/too-strict[PodDisruptionBudget/holds/web] 0",
		"drain-blocked/unhealthy/image[PodDisruptionBudget/pulls/web] 0", "drain-blocked/too-strict/next[PodDisruptionBudget/later/web] 0",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestEverySortOfSelectorFindsItsPod(t *testing.T) {
	for selector, selects := range map[string]bool{
		"": true, "app=web,tier=front": true, "app in (db,web)": true, "tier": true, "!other": true, "app notin (db)": true,
		"app=web,tier=back": false, "other": false, "!tier": false,
	} {
		c := draining(30*minute).Pod("shop", "web", "web", scenario.On("worker-0"), scenario.Label("tier", "front")).Budget("shop", "web", "web", 1)
		parsed, err := metav1.ParseToLabelSelector(selector)
		if err != nil {
			t.Fatal(err)
		}
		scenario.Get[policyv1.PodDisruptionBudget](c, triage.Budgets.Resource, "shop", "web").Spec.Selector = parsed
		if d := deep(t, c.Source()); (d.Verdict == triage.Stuck) != selects {
			t.Errorf("with the selector %q got %s %q", selector, d.Verdict, roots(d))
		}
	}
}

func TestEachOfManyPausedPoolsKeepsItsFix(t *testing.T) {
	c, pools := healthy().Paused("master", "oc", hour).Paused("worker", "oc", hour), []string{"worker"}
	for i := range 6 {
		c.AddPool(nameOf(i)).AddNode(fmt.Sprint("node-", i), nameOf(i)).Paused(nameOf(i), "oc", hour)
		pools = slices.Insert(pools, i, nameOf(i))
	}
	got := lists.Map(findingsBy(t, "paused-pool", c), func(f triage.Finding) []string {
		return lists.Map(f.Fixes, func(fix triage.Fix) string { return fix.Subject.Name })
	})
	if want := [][]string{{"master"}, pools}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the findings resume %q, want %q", got, want)
	}
}

func TestTwoCrowdsStayTwo(t *testing.T) {
	c := healthy()
	for i := range 12 {
		c.Hosting(nameOf(i), "conditions: ["+c.Condition("EtcdAvailable", "False", "Waiting", []string{"the disk is full", "no quorum"}[i%2], day)+"]")
	}
	if found := findingsBy(t, "hosted-cluster", c); len(found) != 2 || len(found[0].Objects()) != 6 || found[0].Key == found[1].Key {
		t.Errorf("got %+v", found)
	}
}
