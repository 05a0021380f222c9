package playbooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/upgradebot/upgradebot/internal/versions"
	"github.com/upgradebot/upgradebot/playbooks/internal/configsource"
	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var renderFailed = &triage.Playbook{
	ID:    "render-failed",
	Title: "A pool cannot render its config",
	Doc: `Fires when a pool is RenderDegraded. Pools that fail for one reason are one finding. It names the MachineConfig that the error points to, such as one with an Ignition version that the controller cannot read, or else the one that is new. It says which client last wrote it.

An error in its first minutes is a note: one shows briefly in many updates, while the controller catches up with its own configs.

Correct or remove the MachineConfig. No node is at fault.`,
	Reads: configsource.Reads,
	Run: func(c *triage.Cluster) []triage.Finding {
		failing := lists.Filter(c.Pools(), func(pool *mcfgv1.MachineConfigPool) bool {
			return symptom.PoolSays(pool, "RenderDegraded")
		})
		return lists.Map(lists.GroupBy(failing, renderKey), func(pools []*mcfgv1.MachineConfigPool) triage.Finding { return reportRenderError(c, pools) })
	},
}

func renderKey(pool *mcfgv1.MachineConfigPool) string { return finding.Fingerprint(whyNoRender(pool)) }

func whyNoRender(pool *mcfgv1.MachineConfigPool) string {
	message := triage.PoolCondition(pool, "RenderDegraded").Message
	return cmp.Or(wording.RenderFailure.First(message), message)
}

func reportRenderError(c *triage.Cluster, pools []*mcfgv1.MachineConfigPool) triage.Finding {
	f := finding.About(triage.Blocker, lists.Map(pools, refs.Pool)...)
	why := whyNoRender(pools[0])
	said := errtext.Read(errtext.LastLine(strings.Split(why, "\n")))
	f.Key, f.Summary = renderKey(pools[0]), said.After(sentence.Naming("Pool", f.Objects())+" cannot render a config")+"."
	for i, pool := range pools {
		condition := triage.PoolCondition(pool, "RenderDegraded")
		f.Since = finding.Earliest(f.Since, condition.LastTransitionTime.Time)
		f.Explains = append(f.Explains, symptom.HeldBy(c, pool)...)
		if i < finding.MostEvidence {
			f.Evidence = append(f.Evidence, triage.Evidence{Object: refs.Pool(pool), Field: "status.conditions[RenderDegraded]", Value: condition.Message, Since: condition.LastTransitionTime.Time})
		}
	}
	f.NextSteps = []triage.NextStep{{Text: "Find the MachineConfig at fault, and correct or remove it.", Command: "oc get machineconfigs --sort-by .metadata.creationTimestamp"}}
	if !c.MayBeOverdue(f.Since, c.Patience().Retry) {
		f.Severity = triage.Note
		return f
	}
	sources := slices.Concat(lists.Map(pools, func(pool *mcfgv1.MachineConfigPool) []configsource.Source { return configsource.Selected(c, pool) })...)
	sources = lists.Map(lists.GroupBy(sources, configsource.Source.String), func(same []configsource.Source) configsource.Source { return same[0] })
	if search := f.NextSteps; !nameUnreadable(&f, c, sources, why) {
		if f.NextSteps = nil; !configsource.Blame(&f, c, sources, triage.PoolCondition(pools[0], "RenderDegraded").Message) {
			f.NextSteps = search
		}
	}
	if up := c.Upgrade(); up != nil && versions.Older(up.To, up.From) {
		f.Details = append(f.Details, fmt.Sprintf("The target %s is older than the cluster's %s. A rollback is unsupported: an older controller cannot read what a newer one left.", up.To, up.From))
	}
	return f
}

// nameUnreadable names the configs whose Ignition version is not among those that the error lists as supported.
func nameUnreadable(f *triage.Finding, c *triage.Cluster, sources []configsource.Source, why string) bool {
	supported := strings.FieldsFunc(wording.IgnitionVersions.First(why), func(r rune) bool { return r == ',' || r == ' ' })
	unreadable := lists.Filter(sources, func(s configsource.Source) bool {
		return len(supported) > 0 && s.IgnitionVersion() != "" &&
			!slices.ContainsFunc(supported, func(known string) bool {
				return strings.HasPrefix(s.IgnitionVersion()+".", strings.TrimSuffix(known, ".")+".")
			})
	})
	if len(unreadable) == 0 {
		return false
	}
	for _, s := range lists.First(unreadable, finding.MostEvidence) {
		f.Evidence = append(f.Evidence, triage.Evidence{Object: s.Ref, Field: "spec.config.ignition.version", Value: s.IgnitionVersion()})
	}
	f.Summary += " The controller cannot read the Ignition version of " +
		sentence.List(lists.Map(unreadable, func(s configsource.Source) string { return s.Ref.Name + " (" + s.IgnitionVersion() + ")" })) + "."
	f.Chain = []triage.Link{{Object: unreadable[0].Ref, Link: triage.Named}, {Object: f.Subject}}
	f.NextSteps = []triage.NextStep{{Text: "Rewrite " + unreadable[0].String() + " in a supported Ignition version, or remove it.", Command: unreadable[0].Ref.OC("edit")}}
	configsource.Attribute(f, c, unreadable)
	return true
}
