package playbooks

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

func TestMain(m *testing.M) {
	// Flags on the command line still win, for a longer search.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "60", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// anyCluster draws from the catalogue and the public incidents.
func anyCluster(t *rapid.T) *scenario.Cluster {
	clusters := lists.Map(scenario.All(), func(s scenario.Scenario) func() *scenario.Cluster {
		return func() *scenario.Cluster { return s.Build(now) }
	})
	for _, incidents := range []func() []kase{machineIncidents, releaseIncidents, operatorIncidents} {
		clusters = append(clusters, func() *scenario.Cluster { return rapid.SampledFrom(incidents()).Draw(t, "incident").cluster })
	}
	return clusters[rapid.IntRange(0, len(clusters)-1).Draw(t, "cluster")]()
}

func deep(t fataler, source triage.Source) *triage.Diagnosis {
	t.Helper()
	return diagnose(t, source, triage.Options{Deep: true})
}

func encode[T any](t fataler, value T) string {
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(data)
}

// causes returns the verdict and each root with all its objects, in an order that no name decides.
func causes(d *triage.Diagnosis, rename func(string) string) string {
	lines := lists.Map(slices.Concat(d.Findings, d.Unexplained), func(f triage.Finding) string {
		objects := lists.Map(f.Objects(), func(r triage.Ref) string { return rename(r.String()) })
		return fmt.Sprint(f.Severity, f.Playbook, slices.Sorted(slices.Values(objects)))
	})
	return fmt.Sprint(d.Verdict, slices.Sorted(slices.Values(lines)))
}

func same(name string) string { return name }

func TestRenamingChangesNoCause(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := anyCluster(t).Source()
		old := []string{"master-0", "master-1", "master-2", "worker-0", "worker-1", "worker-2", "checkout", "policy-guard"}
		names := rapid.SliceOfNDistinct(rapid.StringMatching(`(ip-10-0-[0-9]{1,2}|n[0-9]{1,2}|host[a-c]{1,2})(\.example\.com)?`), len(old), len(old), same).Draw(t, "names")
		var pairs []string
		for i, name := range old {
			// A rendered config's name may start like a node's.
			pairs = append(pairs, "rendered-"+name, "rendered-"+name, name, names[i])
		}
		rename := strings.NewReplacer(pairs...).Replace
		want := causes(deep(t, source), rename)
		if slices.ContainsFunc(source.Objects, func(u *unstructured.Unstructured) bool { return u.GetName() == "csr-7k2xq" }) {
			t.Skip("a certificate request holds its node's name in signed bytes")
		}
		for _, u := range source.Objects {
			if err := u.UnmarshalJSON([]byte(rename(encode(t, u)))); err != nil {
				t.Fatal(err)
			}
		}
		for i, log := range source.Printed {
			source.Printed[i] = scenario.Log{Namespace: log.Namespace, Pod: rename(log.Pod), Container: rename(log.Container), Text: rename(log.Text)}
		}
		if got := causes(deep(t, source), same); got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	})
}

func TestReorderingChangesNoByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := anyCluster(t).Source()
		want := encode(t, deep(t, source))
		source.Objects = rapid.Permutation(source.Objects).Draw(t, "order")
		if got := encode(t, deep(t, source)); got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	})
}

func TestHealthyObjectsChangeNoCause(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := anyCluster(t)
		want := causes(deep(t, c.Source()), same)
		c.AddPool("spare").AddOperator("zz-extra", "openshift-extra").Operator("zz-extra").Status.Versions[0].Version = c.Version().Status.Desired.Version
		for i := range rapid.IntRange(1, 8).Draw(t, "more") {
			name := fmt.Sprint("master-1", i)
			namespace := rapid.SampledFrom([]string{"shop", "openshift-ingress", "openshift-etcd", "openshift-multus"}).Draw(t, "namespace")
			c.AddNode(name, "spare").Deployment(namespace, "app-"+name, scenario.On(name), scenario.On("worker-0")).Budget(namespace, "app-"+name, "app-"+name, 1)
		}
		if got := causes(deep(t, c.Source()), same); got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	})
}

// A field is one place in an object's JSON that can be deleted.
type field struct {
	parent map[string]any
	name   string
}

func fieldsOf(value any) (fields []field) {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			fields = append(append(fields, field{value, name}), fieldsOf(value[name])...)
		}
	case []any:
		for _, item := range value {
			fields = append(fields, fieldsOf(item)...)
		}
	}
	return fields
}

func TestDeletingFieldsNeverCrashes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := anyCluster(t).Source()
		// By kind, so that the few objects that carry the fault are hit as often as the many that are well.
		for _, objects := range lists.GroupBy(source.Objects, (*unstructured.Unstructured).GetKind) {
			fields := slices.Concat(lists.Map(objects, func(u *unstructured.Unstructured) []field { return fieldsOf(u.Object) })...)
			for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(fields)-1), 0, 6).Draw(t, "fields") {
				delete(fields[i].parent, fields[i].name)
			}
			if d := deep(t, source); d.Verdict == "" {
				t.Fatal("no verdict")
			}
		}
	})
}

// Without a kind the cause may be lost, but the update must still read as stuck, or as unknown if the core is unread.
func TestDroppingAKindNeverHidesAFault(t *testing.T) {
	core := []triage.Resource{triage.ClusterVersions.Resource, triage.Operators.Resource, triage.Pools.Resource, triage.Nodes.Resource}
	// Harm holds nothing up, so it has no symptom in the core that would be left.
	for _, s := range lists.Filter(scenario.All(), func(s scenario.Scenario) bool { return s.Verdict == triage.Stuck && s.Playbook != updateHarm.ID }) {
		for _, resource := range append(triage.Resources(), triage.Logs) {
			d := deep(t, s.Build(now).Unread(resource).Source())
			hidden := d.Verdict != triage.Stuck
			if slices.Contains(core, resource) {
				hidden = !slices.Contains([]triage.Verdict{triage.Stuck, triage.Degraded, triage.Unknown}, d.Verdict)
			}
			if hidden {
				t.Errorf("%s without %s is %s, with %q", s.Name, resource.Plural, d.Verdict, roots(d))
			}
			sameCause := slices.ContainsFunc(d.Findings, func(f triage.Finding) bool {
				return slices.ContainsFunc(append(f.Consequences, f), func(f triage.Finding) bool { return f.Playbook == s.Playbook && f.Subject == s.Subject })
			})
			if !sameCause && !slices.ContainsFunc(d.BlindSpots, func(spot triage.BlindSpot) bool {
				return strings.Contains(spot.What+spot.Command, path.Base(resource.Plural))
			}) {
				t.Errorf("%s without %s loses its cause, and no blind spot names that kind: %v", s.Name, resource.Plural, d.BlindSpots)
			}
		}
	}
}

func TestTwoUnrelatedFaultsGiveTwoRoots(t *testing.T) {
	type fault struct {
		playbook string
		add      func(c *scenario.Cluster, pool, node string)
	}
	broken := func(reason string) func(*scenario.Cluster, string, string) {
		return func(c *scenario.Cluster, pool, node string) {
			c.Rendered(pool, 2*hour).Told(node).Failing(node, reason, hour)
		}
	}
	faults := []fault{
		{"paused-pool", func(c *scenario.Cluster, _, _ string) { c.Rendered("master", 2*hour).Paused("master", "oc", hour) }},
		{"node-down", func(c *scenario.Cluster, _, node string) { c.Down(node, hour) }},
		{"cordoned-node", func(c *scenario.Cluster, pool, node string) { c.Rendered(pool, hour).Cordoned(node, "oc", day) }},
		{"disk-pressure", func(c *scenario.Cluster, pool, node string) {
			c.Rendered(pool, hour).NodeSays(node, corev1.NodeDiskPressure, "True", "", "", day)
		}},
		{"on-disk-drift", broken(`unexpected on-disk state: content mismatch for file "/etc/a"`)},
		{"os-update-failed", broken("failed to update OS: Could not depsolve")},
		{"missing-config", broken("missing MachineConfig rendered-x")},
		{"render-failed", func(c *scenario.Cluster, pool, _ string) { c.PoolSays(pool, "RenderDegraded", "True", "bad", hour) }},
		{"drain-blocked", func(c *scenario.Cluster, pool, node string) {
			c.Rendered(pool, hour).Draining(node, hour).Deployment("shop", "web", scenario.On(node)).Budget("shop", "web", "web", 1)
		}},
		{"operator-pod", func(c *scenario.Cluster, _, _ string) { c.RouterUnschedulable(hour) }},
		{"webhook", func(c *scenario.Cluster, _, _ string) {
			c.Degraded("monitoring", "", `failed calling webhook "a.example.com"`, hour)
		}},
		{"write-rejected", func(c *scenario.Cluster, _, _ string) {
			c.Degraded("machine-config", "", `Thing "a" is invalid: spec.b: Required value`, hour)
		}},
		{"etcd-member", func(c *scenario.Cluster, _, _ string) {
			c.Degraded("etcd", "", "2 of 3 members are available, master-1 is unhealthy", hour)
		}},
		{"release-not-accepted", func(c *scenario.Cluster, _, _ string) {
			c.Refused(scenario.NextPatch, "RetrievePayload", "cannot be verified", hour)
		}},
		{"unexplained", func(c *scenario.Cluster, _, _ string) { c.Degraded("insights", "Odd", "nobody knows", hour) }},
	}
	for i, a := range faults {
		for _, b := range faults[:i] {
			c := healthy().AddPool("a").AddPool("b").AddNode("a-0", "a").AddNode("b-0", "b")
			a.add(c, "a", "a-0")
			b.add(c, "b", "b-0")
			d := deep(t, c.Source())
			got := lists.Map(slices.Concat(d.Findings, d.Unexplained), func(f triage.Finding) string { return f.Playbook })
			if len(got) != 2 || !slices.Contains(got, a.playbook) || !slices.Contains(got, b.playbook) {
				t.Errorf("%s and %s give %q", a.playbook, b.playbook, roots(d))
			}
		}
	}
}
