package kube_test

import (
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/live"
)

func TestAScenarioBringsTheCRDsThatItNeeds(t *testing.T) {
	kind := func(group, kind, plural string, namespaced bool) triage.Resource {
		return triage.Resource{Group: group, Version: "v1", Kind: kind, Plural: plural, Namespaced: namespaced}
	}
	settings, operator := kind("config.openshift.io", "Network", "networks", false), kind("operator.openshift.io", "Network", "networks", false)
	routes, prometheuses := kind("route.openshift.io", "Route", "routes", true), kind("monitoring.coreos.com", "Prometheus", "prometheuses", true)
	namespaces := kind("", "Namespace", "namespaces", false)
	cluster := scenario.Healthy(time.Now()).
		AddYAML(settings, "{metadata: {name: cluster}, spec: {networkType: OVNKubernetes}}").
		AddYAML(operator, "{metadata: {name: cluster}, spec: {logLevel: Debug}}").
		AddYAML(namespaces, "{metadata: {name: shop, labels: {team: carts}}}").
		AddYAML(prometheuses, "{metadata: {name: k8s, namespace: shop}, status: {anything: goes}}")

	for range 2 { // the second time, after a Reset
		server := must(live.New(kube.Serving(t, cluster).Config()))
		defer server.Close()
		for _, source := range []triage.Source{server, cluster.Source()} {
			for resource, want := range map[triage.Resource]string{settings: "OVNKubernetes", operator: "Debug", prometheuses: "goes"} {
				if got := must(source.Read(t.Context(), triage.Query{Resource: resource})); len(got) != 1 || !strings.Contains(string(got[0]), want) {
					t.Errorf("%T has %s for %v, want one with %s", source, got, resource, want)
				}
			}
		}
	}

	invalid := scenario.Healthy(time.Now()).AddYAML(routes, "{metadata: {name: cart, namespace: shop}, spec: {}}")
	if err := kube.Shared(t).Apply(t.Context(), invalid); err == nil || !strings.Contains(err.Error(), "spec.to: Required value") {
		t.Errorf("the real CRD should refuse a Route that leads nowhere; got %v", err)
	}
}
