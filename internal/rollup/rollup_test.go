package rollup

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/triage"
)

func diagnosis(name string, checks ...triage.ReadinessCheck) *triage.Diagnosis {
	d := &triage.Diagnosis{
		Cluster: name, Version: "4.19.10", ObservedAt: time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC),
		Readiness: &triage.Readiness{Target: "4.19.12", Checks: checks},
	}
	for _, check := range checks {
		d.Readiness.Blocked = d.Readiness.Blocked || check.Result == triage.Fail
	}
	return d
}

func budgets(namespaces ...string) triage.ReadinessCheck {
	check := triage.ReadinessCheck{ID: "drain", Title: "Drains", Result: triage.Fail, Summary: "Budgets hold drains."}
	for _, namespace := range namespaces {
		check.Problems = append(check.Problems, triage.Problem{
			Result: triage.Fail, Cause: "a budget allows no disruption", Object: triage.Budgets.Ref(namespace, "app"), Summary: namespace + "/app holds a drain.",
		})
	}
	return check
}

var (
	alertsUnread = triage.ReadinessCheck{ID: "alerts", Title: "Alerts", Result: triage.Unchecked, Summary: "Could not read alerts."}
	poolPaused   = triage.ReadinessCheck{ID: "pools", Title: "Pools", Result: triage.Warn, Summary: "A pool is paused."}
)

func fleetOf(opts Options, diagnoses ...*triage.Diagnosis) Fleet {
	f := Fleet{Selector: "env=prod", Target: "4.19.12"}
	for _, d := range diagnoses {
		f.Clusters = append(f.Clusters, Of(d, opts))
	}
	return f
}

func TestAFleetIsGroupedByCause(t *testing.T) {
	dark := diagnosis("f", alertsUnread)
	dark.BlindSpots = []triage.BlindSpot{{What: "nodes", Why: "token expired", Core: true}}
	gathered := diagnosis("g", budgets("db"))
	gathered.Readiness.Checks[0].Problems[0].Finding = "drain"
	gathered.Findings = []triage.Finding{{Key: "drain", Summary: "db/app holds a drain.", ByObject: budgets("db", "shop").Problems}}
	f := fleetOf(Options{Teams: map[string]string{"shop": "payments"}},
		diagnosis("a"), diagnosis("b", alertsUnread, poolPaused), diagnosis("c", alertsUnread),
		diagnosis("d", budgets("shop", "db")), diagnosis("e", budgets("db"), alertsUnread), dark, gathered)
	const want = `The update to 4.19.12 on 7 clusters matching env=prod: 3 ready, 3 blocked, 1 unknown
  Of the 3 ready, 1 has warnings and 2 have unchecked lines.
  As of 2 Mar 2026 12:00 UTC.

Blocks 3 clusters: a budget allows no disruption
  - d: shop/app holds a drain. (and 1 more)
  - e: db/app holds a drain.
  - g: db/app holds a drain. (and 1 more)

Unchecked on 1 cluster: The cluster cannot be read
  - f: token expired

Warning on 1 cluster: Pools
  - b: A pool is paused.

Unchecked on 3 clusters: Alerts
  - b, c, e: Could not read alerts.

Owners
  - payments: PodDisruptionBudget shop/app on d, PodDisruptionBudget shop/app on g

Ready
  - a, b, c
`
	if got := f.Text(false); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestStrictCountsWarningsAsBlockedAndUncheckedLinesAsUnknown(t *testing.T) {
	f := fleetOf(Options{Strict: true}, diagnosis("a"), diagnosis("b", poolPaused), diagnosis("c", alertsUnread))
	if got := f.Headline() + f.Caveat(); got != "1 ready, 1 blocked, 1 unknown" {
		t.Errorf("got %q", got)
	}
}

func TestTheSummaryOfALargeFleetIsShortAndItsFileIsWhole(t *testing.T) {
	var diagnoses []*triage.Diagnosis
	for i := range 200 {
		diagnoses = append(diagnoses, diagnosis(fmt.Sprintf("edge-%03d", i), budgets(fmt.Sprint("ns", i))))
	}
	f := fleetOf(Options{}, diagnoses...)
	if text := f.Text(false); strings.Count(text, "\n") > 12 || !strings.Contains(text, "edge-019 and 180 more") {
		t.Errorf("got:\n%s", text)
	}
	file := f.Markdown()
	for _, want := range []string{"- edge-199: ns199/app holds a drain.", "| edge-199 | 4.19.10 | blocked |", "# edge-199: "} {
		if !strings.Contains(file, want) {
			t.Errorf("the file lacks %q", want)
		}
	}
}

func TestClusterTextStaysTextAndLogsStayOut(t *testing.T) {
	const markup = "<img src=x> [a](http://a.example) @here\n# x \x1b[2J|"
	d := diagnosis("a|@b", triage.ReadinessCheck{ID: "x", Result: triage.Fail, Summary: markup, Problems: []triage.Problem{{Result: triage.Fail, Cause: markup, Summary: markup}}})
	d.Findings = []triage.Finding{{Severity: triage.Blocker, Blocks: triage.AllUpdates, Summary: "It crashes.", Evidence: []triage.Evidence{{Value: "from the log", Log: true}}}}
	f := fleetOf(Options{Flags: oc.Context("a")}, d)
	for _, live := range []string{" <img", " [a]", " @here", "\n# x", "\x1b", "| `a|", "from the log"} {
		if strings.Contains(f.Markdown(), live) {
			t.Errorf("%q is in:\n%s", live, f.Markdown())
		}
	}
	if text := f.Text(true); strings.Contains(text, "\x1b") || strings.Contains(text, "\n# x") {
		t.Errorf("got %q", text)
	}
}
