package playbooks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/knowledge"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/walk"
	"github.com/upgradebot/upgradebot/triage"
)

var operatorConfig = &triage.Playbook{
	ID:    "operator-config",
	Title: "An operator cannot use what an administrator set",
	Doc: `Fires when an operator has been stopped for longer than its patience by a setting, or by a Secret, ConfigMap or claim that is missing or does not parse. It names the object and the field, gives the decisive error, and says which client last wrote the object.

A pod that happens to crash beside the operator is not the cause, and a drain that excuses one part of the condition does not excuse this one.

Correct the setting, in Git if an application owns it. The operator then goes on by itself.`,
	Reads: walk.Reads,
	Run: func(c *triage.Cluster) []triage.Finding {
		return walk.Report(c, walk.Causes(c, walk.Setting), func(k walk.Cause) string { return k.Object().String() }, func(f *triage.Finding, group []walk.Cause) {
			lead := group[0]
			if lead.Row != nil && slices.ContainsFunc(lead.Row.Settings, func(t knowledge.Target) bool { return t.Ref() == f.Subject }) {
				wordSetting(f, lead)
			} else {
				wordUnusableObject(f, group)
			}
			if len(lead.Explanation.Details) == 0 {
				lead.Quote(f)
			}
			walk.Attribute(f, c, lead.Field)
		})
	},
}

func wordSetting(f *triage.Finding, k walk.Cause) {
	f.Summary = k.Error.After(k.Row.Means) + "."
	aboutServer := k.Error.Class() == errtext.Certificate || k.Error.Class() == errtext.Answered || k.Error.Class() == errtext.Unreachable
	if aboutServer {
		f.Summary = k.Error.After(k.Row.Means+": the cluster "+k.Error.Problem()) + "."
	}
	if strings.HasPrefix(k.Explanation.Why, "cannot be scheduled") {
		f.Summary = fmt.Sprintf("%s: %s %s.", k.Row.Means, k.Chain[1].Object.Name, k.Explanation.Why)
	}
	setting := f.Subject.Kind + " " + f.Subject.Path()
	if f.Subject.Group != "" {
		setting += " (" + f.Subject.Group + ")"
	}
	if strings.Contains(k.Field, ".") {
		setting = k.Field + " of " + setting
	}
	f.Details = slices.Concat([]string{"It is set in " + setting + "."}, k.Explanation.Details)
	f.NextSteps = []triage.NextStep{{Text: "Look at " + setting + ". " + k.Row.Advice, Command: f.Subject.OC("describe")}}
	if aboutServer {
		f.NextSteps = append(f.NextSteps, triage.NextStep{Text: k.Error.Advice()})
	}
}

// wordUnusableObject is for an object that only the error names.
func wordUnusableObject(f *triage.Finding, group []walk.Cause) {
	lead, name := group[0], f.Subject.Kind+" "+f.Subject.Path()
	user := walk.Operators(group)
	if next := lead.Chain[1].Object; len(lead.Chain) > 2 {
		user = next.Kind + " " + next.Path()
	}
	f.Summary = lead.Error.After(name+" cannot be used by "+user) + "."
	advice := lead.Error.Advice()
	if lead.Error.Is(errtext.ObjectMissing) && !lead.Error.LacksKey() {
		f.Summary, advice = fmt.Sprintf("%s does not exist, and %s needs it.", name, user), "Restore "+name+", or remove the setting that refers to it."
		// The service CA makes the serving certificates, and the credential operator the cloud Secrets.
		if f.Subject.Kind == kinds.Secret.Kind && (strings.HasSuffix(f.Subject.Name, "-tls") || strings.Contains(f.Subject.Name, "serving-cert")) {
			f.CausedBy = []triage.Ref{refs.Operator("service-ca")}
		}
	}
	f.NextSteps = []triage.NextStep{{Text: advice}}
	if f.Subject.Namespace != "" {
		f.NextSteps[0].Command = f.Subject.OC("describe")
	}
	if lead.Row != nil && lead.Row.Advice != "" && !lead.Row.Passes {
		f.NextSteps = slices.Insert(f.NextSteps, 0, triage.NextStep{Text: lead.Row.Advice})
	}
}
