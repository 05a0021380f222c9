package playbooks

import (
	"fmt"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/daemon"
	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/triage"
)

var stalled = &triage.Playbook{
	ID:    "stalled",
	Title: "Nothing is failing, but nothing moves",
	Doc: `Fires when an update or a pool has shown no progress for longer than the rollout patience and reports no fault. It says what is waited for and since when. It quotes an error in the operator's progress message, and makes no other guess at why.

Operators at later run levels are only waiting their turn, and are never named. Those that roll a DaemonSet get extra time for each node.

Read the log of what is waited for.`,
	When: triage.LastResort,
	Run: func(c *triage.Cluster) (findings []triage.Finding) {
		still := lists.Filter(c.Unexplained(), func(s triage.Symptom) bool {
			// An object that also reports a fault is shown with that, as unexplained.
			return (s.Trouble == triage.IsBehind || s.Trouble == triage.IsNotMoving) && !slices.ContainsFunc(c.OperatorSymptoms(), func(other triage.Symptom) bool {
				return other.Subject == s.Subject && other.Overdue && symptom.IsFault(other) && other.Trouble != triage.IsNotMoving
			})
		})
		for _, group := range lists.GroupBy(still, func(s triage.Symptom) string { return s.Subject.Kind }) {
			findings = append(findings, reportStandstill(c, group))
		}
		return findings
	},
}

func reportStandstill(c *triage.Cluster, group []triage.Symptom) triage.Finding {
	lead := group[0]
	f := finding.About(triage.Blocker, lists.Map(group, symptom.Subject)...)
	f.Key, f.Since, f.CausedBy = lead.Subject.Kind, lead.Since, f.Objects()
	f.Evidence = lists.Map(lists.First(group, finding.MostEvidence), triage.Symptom.Evidence)
	names, waited := sentence.List(lists.Map(f.Objects(), triage.Ref.Path)), sentence.Lasting(c, lead.Since)
	f.NextSteps = []triage.NextStep{{Text: "Read the cluster-version operator's log.", Command: refs.VersionDeployment.OC("logs", "--tail", "100")}}
	switch lead.Subject.Kind {
	case triage.Operators.Kind:
		f.Summary = fmt.Sprintf("The update has waited%s for %s %s to reach %s.", waited, sentence.Plural(len(group), "operator", "operators"), names, c.Upgrade().To)
		describeWaitedOn(&f, c, group)
	case triage.Pools.Kind:
		f.Summary = fmt.Sprintf("The %s pool has nodes to update, and has chosen none%s.", names, waited) + noFault(c)
		for _, s := range group {
			f.Explains = append(f.Explains, symptom.HeldBy(c, c.Pool(s.Subject.Name))...)
		}
		f.NextSteps = []triage.NextStep{{
			Text:    "Check that the machine-config controller runs, and read its log.",
			Command: triage.Deployments.Ref(refs.MachineConfigNamespace, "machine-config-controller").OC("logs", "-c", "machine-config-controller", "--tail", "100"),
		}}
	case triage.Nodes.Kind:
		f.Summary = fmt.Sprintf("%s %s been %s%s.", sentence.Naming("Node", f.Objects()), sentence.Plural(len(group), "has", "have"), lead.Message, waited) + noFault(c)
		f.NextSteps = []triage.NextStep{daemon.LogStep(lead.Subject.Name)}
	default:
		f.Summary = fmt.Sprintf("The update has not advanced%s, and waits on no operator. It says: %s", waited, sentence.Quote(lead.Message))
		if !c.Updating() {
			f.Summary = fmt.Sprintf("The update to %s was asked for %s ago, and the cluster has neither accepted nor refused it.", lead.Message, c.Age(lead.Since))
		}
	}
	return f
}

// noFault returns a sentence to add, if it is true of the whole cluster.
func noFault(c *triage.Cluster) string {
	if slices.ContainsFunc(c.OperatorSymptoms(), symptom.IsFault) || slices.ContainsFunc(c.Nodes(), func(n *triage.Node) bool { return n.NotReady || n.Failed() }) ||
		slices.ContainsFunc(c.Pools(), func(p *mcfgv1.MachineConfigPool) bool {
			return symptom.PoolSays(p, "Degraded")
		}) {
		return ""
	}
	return " Nothing reports a fault."
}

// describeWaitedOn adds what the operators that are behind say of themselves.
func describeWaitedOn(f *triage.Finding, c *triage.Cluster, group []triage.Symptom) {
	s := group[errtext.MostSpecific(lists.Map(group, func(s triage.Symptom) string { return s.Message }))]
	name := s.Subject.Name
	f.NextSteps = []triage.NextStep{{Text: "Collect the operator's pods and logs.", Command: triage.Command("oc", "adm", "inspect", "clusteroperator/"+name)}}
	progressing := triage.OperatorCondition(c.Operator(name), configv1.OperatorProgressing)
	switch e := errtext.Read(s.Message); {
	case e.Kind != nil:
		f.Summary += fmt.Sprintf(" The %s operator says: %s", name, e.Context)
		f.NextSteps = slices.Insert(f.NextSteps, 0, triage.NextStep{Text: e.Advice()})
	case progressing.Status == configv1.ConditionTrue && s.Message != "":
		// A message that is not understood may well tell of a fault.
		f.Summary += fmt.Sprintf(" The %s operator says: %s", name, sentence.Quote(s.Message))
	case progressing.Status == configv1.ConditionFalse:
		f.Summary += noFault(c)
		f.Details = []string{fmt.Sprintf("The %s operator is idle, and still reports %s.", name, s.Reason)}
		if s.Message != "" {
			f.Details = append(f.Details, "It says: "+sentence.Quote(s.Message))
		}
		f.NextSteps[0].Text = "See whether the operator's own pod runs the new release's image. If it does, its log says why it does not report the version."
	default:
		f.Summary += noFault(c)
	}
}
