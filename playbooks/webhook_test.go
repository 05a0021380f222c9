package playbooks

import (
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/triage"
)

func TestWebhook(t *testing.T) {
	const root, name = "blocker webhook ValidatingWebhookConfiguration/guard", "check.example.com"
	const down = `Internal error occurred: failed calling webhook "` + name + `": connection refused`
	hooked := func(operator string) *scenario.Cluster {
		return waitingOn(operator).Webhook("guard", name, "policy", "guard")
	}
	versionFails := hooked("console").VersionSays("Progressing", "True", "UpdatePayloadClusterError", "Unable to apply: the control plane is reporting an internal error", 3*hour).
		VersionSays("Failing", "True", "UpdatePayloadClusterError", `Could not update role "openshift-console/console" (4 of 9): the server is reporting an internal error`, hour).
		Logged(refs.VersionNamespace, scenario.DeploymentPod("cluster-version-operator", 0), "cluster-version-operator", strings.Repeat("E0612 error running apply: "+down+"\n", 4))
	run(t,
		kase{"down", named("webhook"), one(triage.Stuck, "blocker webhook ValidatingWebhookConfiguration/policy-guard", "policy/guard has no ready endpoints").explaining("ClusterOperator/monitoring")},
		kase{"down, with no configurations to read", named("webhook").Unread(triage.ValidatingWebhooks.Resource), one(triage.Stuck, "blocker webhook ClusterOperator/monitoring", "validate.policy.example.com")},
		kase{"denying", hooked("dns").Serving("policy", "guard").Degraded("dns", "DNSDegraded", `admission webhook \"`+name+`\" denied the request: no latest tags`, hour), one(triage.Stuck, root, "denies what the dns operator")},
		kase{"refusing a Deployment's pods", hooked("console").PodsRefused("openshift-console", "console", down, hour), one(triage.Stuck, root).explaining("ClusterOperator/console")},
		kase{"seen only in the version operator's log", versionFails, one(triage.Stuck, root, "cluster-version operator")},
		kase{"dead before any update", healthy().Webhook("guard", name, "policy", "guard"), one(triage.Healthy, "warning webhook ValidatingWebhookConfiguration/guard")},
		kase{"one failed call", healthy().Webhook("guard", name, "policy", "guard").Serving("policy", "guard").Degraded("dns", "DNSDegraded", down, minute), quiet(triage.Healthy)},
	)
}
