package harm

import (
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// AlertRef names an alert by its rule and its namespace, since a drain gives the pod that it is about another name.
func AlertRef(alert triage.Alert) triage.Ref {
	return triage.Ref{Kind: triage.AlertKind, Namespace: alert.Object.Namespace, Name: alert.Name}
}

// echoes reports an alert that only repeats what a workload, a node or an operator says of itself.
func echoes(alert triage.Alert) bool {
	return isWorkload(alert.Object) || slices.Contains([]string{triage.Budgets.Kind, triage.Operators.Kind, triage.Pools.Kind, triage.VersionRef.Kind}, alert.Object.Kind) ||
		slices.ContainsFunc([]string{"KubePod", "KubeContainer", "KubeNode"}, func(prefix string) bool { return strings.HasPrefix(alert.Name, prefix) })
}

func (p *pass) findAlerts() {
	reported := lists.Filter(p.last.Broken, func(b triage.Breakage) bool { return b.Object.Kind == triage.AlertKind })
	if len(reported) == 0 && (!p.comparing || !p.due || slices.Contains(p.last.Before.Unread, triage.AlertKind)) {
		return
	}
	alerts, state := p.Cluster.Alerts()
	if state == triage.Unread {
		p.next.Broken = append(p.next.Broken, reported...)
		return
	}
	for _, alike := range lists.GroupBy(alerts, AlertRef) {
		ref := AlertRef(alike[0])
		_, known := p.reported(ref)
		if i := slices.IndexFunc(alike, func(a triage.Alert) bool {
			return known || !echoes(a) && p.isNew(ref, triage.AlertKind, a.Since) && p.lasts(a)
		}); i >= 0 {
			p.Result.Alerts = append(p.Result.Alerts, alike[i])
			p.keep(triage.Breakage{Object: ref})
		}
	}
}

// lasts counts an alert from when the nodes came to rest, since each reboot sets some off. One about a node waits only for that node.
func (p *pass) lasts(alert triage.Alert) bool {
	since := settled(p.Cluster)
	if n := p.Node(alert.Object.Name); n != nil && alert.Object.Kind == triage.Nodes.Kind {
		if n.NotReady || n.Updating() {
			return false
		}
		since = backAt(p.Cluster, n.Name)
	}
	return p.Overdue(triage.Latest(alert.Since, since), p.Patience().Operator)
}
