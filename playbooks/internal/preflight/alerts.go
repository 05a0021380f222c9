package preflight

import (
	"cmp"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

// Alerts checks what is firing.
var Alerts = triage.Precheck{
	ID: "alerts", Title: "Alerts",
	Doc: "Warns of each firing alert that is critical, or that `oc adm upgrade recommend` shows. `--accept` takes its name.",
	Run: func(c *triage.Cluster, _ *triage.Diagnosis) triage.ReadinessCheck {
		alerts, state := c.Alerts()
		switch state {
		case triage.Absent:
			return unchecked("There are no alerts to read: no monitoring Route, or none in the capture.")
		case triage.Unread:
			return unchecked("The alerts could not be read.")
		}
		alerts = lists.Filter(alerts, func(a triage.Alert) bool { return a.Precheck })
		slices.SortFunc(alerts, func(a, b triage.Alert) int {
			return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Object.String(), b.Object.String()))
		})
		otherwise := "No alert that bears on an update is firing."
		if len(alerts) > 0 {
			otherwise = "Every firing alert that bears on an update is accepted."
		}
		return answer(otherwise, lists.Map(lists.GroupBy(alerts, func(a triage.Alert) string { return a.Name }), alertProblem)...)
	},
}

func alertProblem(same []triage.Alert) triage.Problem {
	first := same[0]
	p := triage.Problem{Result: triage.Warn, Risk: first.Name, Cause: "Alert " + first.Name + " is firing", Object: cmp.Or(first.Object, triage.VersionRef)}
	p.Summary = p.Cause
	objects := lists.Distinct(lists.Map(same, func(a triage.Alert) triage.Ref { return a.Object }))
	if objects = lists.Filter(objects, func(r triage.Ref) bool { return r.Name != "" }); len(objects) > 0 {
		p.Summary += " for " + sentence.List(lists.Map(objects, func(r triage.Ref) string { return r.Kind + " " + r.Path() }))
	}
	p.Summary = strings.TrimSpace(p.Summary + ". " + first.Summary)
	if first.Runbook != "" {
		p.NextSteps = []triage.NextStep{{Text: "Read its runbook: " + first.Runbook}}
	}
	return p
}
