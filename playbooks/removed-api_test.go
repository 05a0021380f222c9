package playbooks

import (
	"slices"
	"testing"

	"github.com/upgradebot/upgradebot/triage"
)

func TestRemovedAPI(t *testing.T) {
	const api = "widgets.v1beta1.example.com"
	later := healthy().Calling(api, "1.34", "system:serviceaccount:ci:deployer")
	run(t,
		kase{"in the next release", healthy().Calling(api, "1.33", "system:serviceaccount:ci:deployer"), one(triage.Healthy, "warning removed-api APIRequestCount/"+api, "ci:deployer")},
		kase{"in a later one", later, quiet(triage.Healthy)},
		kase{"never", healthy().Calling(api, "", "someone"), quiet(triage.Healthy)},
		kase{"by the garbage collector", healthy().Calling(api, "1.33", "system:serviceaccount:kube-system:generic-garbage-collector"), quiet(triage.Healthy)},
	)
	d := diagnose(t, later.Source(), triage.Options{Deep: true, Target: "4.21.0"})
	if !slices.Contains(roots(d), "warning removed-api APIRequestCount/"+api) {
		t.Errorf("a check to 4.21 gives %q", roots(d))
	}
}
