package playbooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/walk"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var writeRejected = &triage.Playbook{
	ID:    "write-rejected",
	Title: "The API server rejects an operator's own write",
	Doc: `Fires when an operator, or the cluster-version operator, has been stopped for longer than its patience because the API server finds an object that it writes invalid. It names the object and the first field, and says when the write is a status, which is then stale.

A rejection in its first minutes is no finding: an operator and its CRD are not updated in the same instant.

Compare the object with its schema. The mismatch is either a local change or a fault of the release.`,
	Reads: walk.Reads,
	Run: func(c *triage.Cluster) []triage.Finding {
		causes := walk.Causes(c, walk.Invalid)
		findings := walk.Report(c, causes, func(k walk.Cause) string { return k.Object().String() }, wordRejection)
		if !slices.ContainsFunc(causes, func(k walk.Cause) bool { return k.Part.Subject == triage.VersionRef }) {
			findings = append(findings, rejectedManifest(c)...)
		}
		return findings
	},
}

func wordRejection(f *triage.Finding, group []walk.Cause) {
	lead := group[0]
	if manifest, _ := wording.Unapplied(lead.Part.Message); manifest.Name == f.Subject.Name {
		f.Subject.Namespace = manifest.Namespace
	}
	f.CausedBy = []triage.Ref{f.Subject}
	what := "write"
	if wording.ZeroRejected.In(lead.Evidence[0].Value) {
		what = "typed status update"
	} else if strings.HasPrefix(lead.Error.Name, "status.") {
		what = "status write"
		f.Details = []string{"That object's status is stale while this lasts."}
	}
	_, why, _ := strings.Cut(lead.Error.Clause, "is invalid: ")
	f.Summary = fmt.Sprintf("The API server rejects the %s of %s to %s %s: %s.", what, walk.Operators(group), f.Subject.Kind, f.Subject.Path(), cmp.Or(strings.TrimPrefix(why, "["), lead.Error.Name))
	f.NextSteps = []triage.NextStep{
		{Text: lead.Error.Advice(), Command: f.Subject.OC("get", "-o", "yaml", "--show-managed-fields")},
		{Text: "If nothing was changed, the operator and the schema disagree in this release: report it with a must-gather."},
	}
}

// rejectedManifest reports the manifest that the cluster-version operator cannot apply, where its log was no help.
func rejectedManifest(c *triage.Cluster) []triage.Finding {
	for _, s := range symptom.Faults(c) {
		manifest, named := wording.Unapplied(s.Message)
		if s.Subject != triage.VersionRef || !named || !wording.ServerRefused.In(s.Reason) {
			continue
		}
		return []triage.Finding{{
			Severity: triage.Blocker, Subject: manifest, Since: s.Since, Evidence: []triage.Evidence{s.Evidence()},
			Explains: []triage.Ref{s.Subject}, CausedBy: []triage.Ref{s.Subject},
			Summary: fmt.Sprintf("The API server rejects the cluster-version operator's write to %s.", manifest),
			NextSteps: []triage.NextStep{{
				Text: "Read the server's answer in the operator's log.", Command: refs.VersionDeployment.OC("logs", "--tail", "200"),
			}},
		}}
	}
	return nil
}
