package playbooks

import (
	"cmp"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/knowledge"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/walk"
	"github.com/upgradebot/upgradebot/triage"
)

var failingObject = &triage.Playbook{
	ID:    "failing-object",
	Title: "An object that an operator needs is failing",
	Doc: `Fires when the trail from a stopped operator ends at an object whose own status says why: a CredentialsRequest, a volume claim, a DNS record, a load balancer's Service, an IngressController or a KubeletConfig. It also fires when the operator's own error has a known cure. Objects of one kind that fail alike are one finding.

An object that fails beside an operator which states another cause is not blamed. Nor is one that only repeats that pods are missing.

Each finding says what to mend.`,
	Reads: walk.Reads,
	Run: func(c *triage.Cluster) []triage.Finding {
		key := func(k walk.Cause) string {
			return k.Object().Kind + "/" + cmp.Or(k.Object().Namespace, k.Part.Subject.Name) + "/" + k.Error.KindID()
		}
		return walk.Report(c, walk.Causes(c, walk.FailingObject), key, func(f *triage.Finding, group []walk.Cause) {
			lead := group[0]
			who := sentence.Naming(f.Subject.Kind, f.Objects()) + sentence.Plural(len(f.Objects()), " fails", " fail")
			if len(lead.Chain) == 1 {
				who = sentence.Capital(walk.Operators(group[:1])) + " " + lead.Error.Problem()
				if lead.Error.Class() == errtext.Unschedulable {
					who = "A pod of " + walk.Operators(group[:1]) + " " + lead.Error.Problem()
				}
			}
			f.Summary = lead.Error.After(who) + "."
			lead.Quote(f)
			f.NextSteps = adviceOnObject(lead)
			f.NextSteps[0].Command = f.Subject.OC("describe")
			f.CausedBy = lists.Map(symptom.Needs(c, lead.Part.Subject.Name, lead.Evidence[0].Field+" "+lead.Evidence[0].Value, lead.Error), refs.Operator)
			if f.Subject.Kind == kinds.Route.Kind {
				f.CausedBy = append(f.CausedBy, refs.Operator("ingress"))
			}
			walk.Attribute(f, c, "")
		})
	},
}

func adviceOnObject(k walk.Cause) (steps []triage.NextStep) {
	if k.Error.Kind != nil {
		steps = append(steps, triage.NextStep{Text: k.Error.Advice()})
	}
	if k.Row != nil && k.Row.Advice != "" && !k.Row.Passes {
		steps = append(steps, triage.NextStep{Text: k.Row.Advice})
	}
	if k.Evidence[0].Field == "metadata.deletionTimestamp" {
		return []triage.NextStep{{Text: "A deletion cannot be taken back. Save what it holds, stop the pods that still use it so that it can go, then create it anew."}}
	}
	if advice, known := knowledge.AdviceByKind[k.Object().Kind]; known {
		steps = append(steps, triage.NextStep{Text: advice})
	}
	if len(steps) == 0 {
		return []triage.NextStep{{Text: "Correct what the error names in " + k.Object().Kind + " " + k.Object().Path() + ", or remove the object if it is not needed."}}
	}
	return steps
}
