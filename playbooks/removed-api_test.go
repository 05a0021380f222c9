package playbooks

import (
	"slices"
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestRemovedAPI(t *testing.T) {
	const api = "widgets.v1beta1.example.com"
	later := healthy().Calling(api, "1.34", "system:serviceaccount:ci:deployer")
	byAdmin := func(agent string) *scenario.Cluster {
		return healthy().AddYAML(triage.APIRequestCounts.Resource,
			`{metadata: {name: %s}, status: {removedInRelease: "1.33", last24h: [{byNode: [{byUser: [{username: "system:admin", userAgent: %q}]}]}]}}`, api, agent)
	}
	run(t,
		kase{"in the next release", healthy().Calling(api, "1.33", "system:serviceaccount:ci:deployer"), one(triage.Healthy, "warning removed-api APIRequestCount/"+api, "ci:deployer")},
		kase{"in a later one", later, quiet(triage.Healthy)},
		kase{"long ago", healthy().Calling(api, "1.26", "someone"), quiet(triage.Healthy)},
		kase{"in 5.0", healthy().At("4.22.3").Calling(api, "1.36", "someone"), one(triage.Healthy, "warning removed-api APIRequestCount/"+api, "someone")},
		kase{"in 5.1", healthy().At("5.0.3").Calling(api, "1.37", "someone"), one(triage.Healthy, "warning removed-api APIRequestCount/"+api, "someone")},
		kase{"by a cluster operator", healthy().Calling(api, "1.33", "system:serviceaccount:openshift-monitoring:metrics"), quiet(triage.Healthy)},
		kase{"by an add-on", healthy().Calling(api, "1.33", "system:serviceaccount:openshift-gitops:argo"), one(triage.Healthy, "warning removed-api APIRequestCount/"+api, "gitops:argo")},
		kase{"by the installer's controller manager", byAdmin("kube-controller-manager/v1.32.1"), quiet(triage.Healthy)},
		kase{"by an administrator", byAdmin("oc/4.19.0"), one(triage.Healthy, "warning removed-api APIRequestCount/"+api, "system:admin")},
		kase{"never", healthy().Calling(api, "", "someone"), quiet(triage.Healthy)},
		kase{"by the garbage collector", healthy().Calling(api, "1.33", "system:serviceaccount:kube-system:generic-garbage-collector"), quiet(triage.Healthy)},
	)
	d := diagnose(t, later.Source(), triage.Options{Deep: true, Target: "4.21.0"})
	if !slices.Contains(roots(d), "warning removed-api APIRequestCount/"+api) {
		t.Errorf("a check to 4.21 gives %q", roots(d))
	}
}
