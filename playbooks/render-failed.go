package playbooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var renderFailed = &triage.Playbook{
	ID:    "render-failed",
	Title: "A pool cannot render its config",
	Doc: `Fires when a pool is RenderDegraded. Pools that fail for one reason are one finding. Where the reason is an Ignition version, it names the MachineConfigs that the controller cannot read.

A failure in its first minutes is a note: one shows briefly in many updates, while the controller catches up with its own configs.

Correct or remove the MachineConfig. No node is at fault.`,
	Reads: []triage.Readable{triage.MachineConfigs},
	Run: func(c *triage.Cluster) []triage.Finding {
		failing := lists.Filter(c.Pools(), func(pool *mcfgv1.MachineConfigPool) bool {
			return triage.PoolCondition(pool, "RenderDegraded").Status == corev1.ConditionTrue
		})
		return lists.Map(lists.GroupBy(failing, whyNoRender), func(pools []*mcfgv1.MachineConfigPool) triage.Finding { return reportRenderFailure(c, pools) })
	},
}

func whyNoRender(pool *mcfgv1.MachineConfigPool) string {
	message := triage.PoolCondition(pool, "RenderDegraded").Message
	return cmp.Or(wording.RenderFailure.First(message), message)
}

func reportRenderFailure(c *triage.Cluster, pools []*mcfgv1.MachineConfigPool) triage.Finding {
	f := finding.About(triage.Blocker, lists.Map(pools, refs.Pool)...)
	why := whyNoRender(pools[0])
	f.Summary = fmt.Sprintf("%s cannot render a config: %s", sentence.Naming("Pool", f.Objects()), sentence.Quote(why))
	for _, pool := range pools {
		condition := triage.PoolCondition(pool, "RenderDegraded")
		f.Since = finding.Earliest(f.Since, condition.LastTransitionTime.Time)
		f.Explains = append(f.Explains, symptom.HeldBy(c, pool)...)
		f.Evidence = append(f.Evidence, triage.Evidence{Object: refs.Pool(pool), Field: "status.conditions[RenderDegraded]", Value: condition.Message, Since: condition.LastTransitionTime.Time})
	}
	f.NextSteps = []triage.NextStep{{Text: "Find the MachineConfig at fault, and correct or remove it.", Command: "oc get machineconfigs --sort-by .metadata.creationTimestamp"}}
	if !f.Since.IsZero() && !c.Overdue(f.Since, c.Patience().NodeDown) {
		f.Severity = triage.Note
		return f
	}
	if supported := wording.IgnitionVersions.First(why); supported != "" {
		nameUnreadable(&f, c, pools, strings.FieldsFunc(supported, func(r rune) bool { return r == ',' || r == ' ' }))
	}
	if up := c.Upgrade(); up != nil && updategate.Older(up.To, up.From) {
		f.Details = append(f.Details, fmt.Sprintf("The target %s is older than the cluster's %s. A rollback is unsupported: an older controller cannot read what a newer one left.", up.To, up.From))
	}
	return f
}

// mostBodies bounds the MachineConfigs that are read whole, since each can be hundreds of kilobytes.
const mostBodies = 40

func nameUnreadable(f *triage.Finding, c *triage.Cluster, pools []*mcfgv1.MachineConfigPool, supported []string) {
	var suspects []string
	for _, pool := range pools {
		var filter triage.Filter
		if selector, err := metav1.LabelSelectorAsSelector(pool.Spec.MachineConfigSelector); err == nil {
			filter.Labels = selector.String()
		}
		configs, _ := triage.MachineConfigSummaries.List(c, filter)
		suspects = append(suspects, lists.Map(configs, (*metav1.PartialObjectMetadata).GetName)...)
	}
	suspects = lists.Filter(suspects, func(name string) bool { return !strings.HasPrefix(name, "rendered-") })
	bodies := lists.MapParallel(lists.First(lists.Distinct(suspects), mostBodies), func(name string) *triage.MachineConfig {
		config, _ := triage.MachineConfigs.Get(c, "", name)
		return config
	})
	var unreadable []string
	for _, config := range lists.Filter(bodies, func(config *triage.MachineConfig) bool { return config != nil }) {
		version := config.Spec.Config.Ignition.Version
		if version != "" && !slices.ContainsFunc(supported, func(known string) bool { return strings.HasPrefix(version+".", strings.TrimSuffix(known, ".")+".") }) {
			unreadable = append(unreadable, config.Name+" ("+version+")")
			f.Evidence = append(f.Evidence, triage.Evidence{Object: triage.MachineConfigs.Ref("", config.Name), Field: "spec.config.ignition.version", Value: version})
		}
	}
	if len(unreadable) > 0 {
		f.Details = append(f.Details, "The controller cannot read the Ignition version of "+sentence.List(unreadable)+".")
	}
}
