package playbooks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/operatorerror"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var writeRejected = &triage.Playbook{
	ID:    "write-rejected",
	Title: "The API server rejects an operator's own write",
	Doc: `Fires when an operator, or the cluster-version operator, has been stopped for longer than its patience because the API server finds an object that it writes invalid. It names the object and the first field, and says when the write is a status, which is then stale.

A rejection in its first minutes is no finding: an operator and its CRD are not updated in the same instant.

Compare the object with its schema. The mismatch is either a local change or a fault of the release.`,
	Reads: operatorerror.Reads,
	Run: func(c *triage.Cluster) []triage.Finding {
		complaints := operatorerror.Find(c, func(text string) bool {
			_, rejected := wording.Rejected(text)
			return rejected
		})
		groups := lists.GroupBy(complaints, func(k operatorerror.Error) triage.Ref {
			rejection, _ := wording.Rejected(k.Text())
			return triage.Ref{Kind: rejection.Kind, Name: rejection.Name}
		})
		findings := lists.Map(groups, reportRejection)
		if !slices.ContainsFunc(complaints, func(k operatorerror.Error) bool { return k.Stops.Subject == triage.VersionRef }) {
			findings = append(findings, rejectedManifest(c)...)
		}
		return findings
	},
}

func reportRejection(group []operatorerror.Error) triage.Finding {
	rejection, _ := wording.Rejected(group[0].Text())
	f := operatorerror.Finding(triage.Ref{Kind: rejection.Kind, Name: rejection.Name}, group)
	if manifest, _ := wording.Unapplied(group[0].Stops.Message); manifest.Name == rejection.Name {
		f.Subject.Namespace = manifest.Namespace
	}
	f.Key, f.CausedBy = f.Subject.String(), []triage.Ref{f.Subject}
	what := "write"
	if wording.ZeroRejected.In(group[0].Text()) {
		what = "typed status update"
	} else if strings.HasPrefix(rejection.Why, "status.") {
		what = "status write"
		f.Details = []string{"That object's status is stale while this lasts."}
	}
	field, _, _ := strings.Cut(rejection.Why, ":")
	f.Summary = fmt.Sprintf("The API server rejects the %s of %s to %s %s (%s: %s).",
		what, operatorerror.Operators(group), rejection.Kind, rejection.Name, triage.Clip(field, 120), wording.Invalidity.First(rejection.Why))
	f.NextSteps = []triage.NextStep{
		{Text: "Compare the object with the fields in the error. Undo any local change to it or to its CRD.", Command: f.Subject.OC("get", "-o", "yaml", "--show-managed-fields")},
		{Text: "If nothing was changed, the operator and the schema disagree in this release: report it with a must-gather."},
	}
	return f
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
