package dump

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump/internal/manifest"
	"github.com/upgradebot/upgradebot/triage/dump/internal/unpack"
)

// insightsFolders maps the first name under an Insights archive's config/ to what it holds, and how deep.
// Its objects seldom say their own kind.
var insightsFolders = map[string]struct {
	resource triage.Resource
	depth    int
}{
	"version":                         {triage.ClusterVersions.Resource, 1},
	"infrastructure":                  {triage.Infrastructures.Resource, 1},
	"proxy":                           {triage.Proxies.Resource, 1},
	"clusteroperator":                 {triage.Operators.Resource, 2},
	"node":                            {triage.Nodes.Resource, 2},
	"machineconfigpools":              {triage.Pools.Resource, 2},
	"machineconfigs":                  {triage.MachineConfigs.Resource, 2},
	"certificatesigningrequests":      {triage.SigningRequests.Resource, 2},
	"mutatingwebhookconfigurations":   {triage.MutatingWebhooks.Resource, 2},
	"validatingwebhookconfigurations": {triage.ValidatingWebhooks.Resource, 2},
	"pdbs":                            {triage.Budgets.Resource, 3},
	"machines":                        {triage.Resource{Kind: "Machine"}, 3},
	"pod":                             {triage.Pods.Resource, 3},
}

// insightsBudgets is where some builds stop gathering budgets.
const insightsBudgets = 100

// An insightsArchive holds what can be read only once the rest of the archive has been.
type insightsArchive struct {
	found   bool
	events  []candidate
	reports []unpack.File
}

// errNotInInsights also starts the reason of the one blind spot that says what the format holds.
var errNotInInsights = errors.New("not in an Insights archive")

// insightsLists are the lists that an archive has in full, by the name of what gathers each.
var insightsLists = map[string]triage.Resource{
	"clusterconfig/version":                           triage.ClusterVersions.Resource,
	"clusterconfig/operators":                         triage.Operators.Resource,
	"clusterconfig/machine_config_pools":              triage.Pools.Resource,
	"clusterconfig/nodes":                             triage.Nodes.Resource,
	"clusterconfig/pdbs":                              triage.Budgets.Resource,
	"clusterconfig/certificate_signing_requests":      triage.SigningRequests.Resource,
	"clusterconfig/mutating_webhook_configurations":   triage.MutatingWebhooks.Resource,
	"clusterconfig/validating_webhook_configurations": triage.ValidatingWebhooks.Resource,
}

func (c *Capture) finishInsights() error {
	versions := c.looseOf(triage.ClusterVersions.Resource)
	if c.insights.found = versions != nil && versions.insights && len(c.gathered) == 0; !c.insights.found {
		return nil
	}
	c.note(triage.BlindSpot{
		What: "the rest of the cluster",
		Why: errNotInInsights.Error() + ", which covers the version, operators, pools, nodes, Machines, budgets, webhooks, signing requests, " +
			"alerts, and the pods and events of failing operators",
	})
	for _, f := range c.insights.reports {
		if err := c.readInsightsReport(f); err != nil {
			c.broken(f.Name, err)
		}
	}
	return c.addInsightsEvents()
}

// readInsightsReport tells an empty list, which leaves no file, from one that could not be gathered.
func (c *Capture) readInsightsReport(f unpack.File) error {
	var report struct {
		Gatherers []struct {
			Name    string
			Records int `json:"records_count"`
			Errors  []string
			Panic   *json.RawMessage
		} `json:"status_reports"`
	}
	data, err := c.json(f)
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	for _, g := range report.Gatherers {
		if r, ok := insightsLists[g.Name]; ok && err == nil && g.Records == 0 && len(g.Errors) == 0 && g.Panic == nil {
			kind := c.looseKind(r.Kind)
			kind.insights, kind.listed[""] = true, true
		}
	}
	return err
}

// leftOutOfInsights reports a kind of which an archive has only a few objects, or none.
func (c *Capture) leftOutOfInsights(r triage.Resource) bool {
	return c.insights.found && !c.cutShort && !slices.Contains(slices.Collect(maps.Values(insightsLists)), r)
}

func insightsResource(name string) (triage.Resource, bool) {
	name = "/" + strings.TrimSuffix(name, ".json")
	i := strings.LastIndex(name, "/config/")
	if i < 0 || strings.HasSuffix(name, ".yaml") {
		return triage.Resource{}, false
	}
	parts := strings.Split(name[i+len("/config/"):], "/")
	folder := insightsFolders[parts[0]]
	return folder.resource, folder.depth == len(parts)
}

// locateInsightsLog reads pod/NAMESPACE/logs/POD/CONTAINER_current.log.
func locateInsightsLog(parts []string) place {
	if len(parts) != 5 || parts[0] != "pod" || parts[2] != "logs" {
		return place{}
	}
	container, run, _ := strings.Cut(parts[4], "_")
	if run != "current.log" && run != "previous.log" {
		return place{role: ignored}
	}
	return place{role: containerLog, log: logKey{parts[1], parts[3], container, run == "previous.log"}}
}

// fromInsights gives an object the kind that its path implies, and the API's shape where Insights has its own.
func fromInsights(object manifest.Object, resource triage.Resource) manifest.Object {
	if resource == triage.SigningRequests.Resource && object.Name == "" {
		object = insightsSigningRequest(object)
	}
	if object.Kind == "" {
		object.Kind = resource.Kind
	}
	return object
}

// insightsSigningRequest keeps who asked and what came of it. The request itself is masked beyond use.
func insightsSigningRequest(object manifest.Object) manifest.Object {
	var saved struct {
		ObjectMeta metav1.ObjectMeta
		Spec       struct {
			Username, SignerName string
			Groups               []string
			Usages               []certificatesv1.KeyUsage
		}
		Status struct {
			Conditions []certificatesv1.CertificateSigningRequestCondition
		}
	}
	data, err := object.JSON()
	if err != nil || json.Unmarshal(data, &saved) != nil {
		return object
	}
	data, err = json.Marshal(certificatesv1.CertificateSigningRequest{
		ObjectMeta: saved.ObjectMeta,
		Spec: certificatesv1.CertificateSigningRequestSpec{
			Username: saved.Spec.Username, SignerName: saved.Spec.SignerName, Groups: saved.Spec.Groups, Usages: saved.Spec.Usages,
		},
		Status: certificatesv1.CertificateSigningRequestStatus{Conditions: saved.Status.Conditions},
	})
	if contents, _ := manifest.Parse(data, new(manifest.Memory)); err == nil && len(contents.Objects) == 1 {
		return contents.Objects[0]
	}
	return object
}
