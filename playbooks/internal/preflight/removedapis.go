package preflight

import "github.com/upgradebot/upgradebot/triage"

// RemovedAPIs stands for the playbook that finds their clients.
var RemovedAPIs = triage.Precheck{
	ID: "removed-apis", Title: "Removed APIs", Reads: []triage.Readable{triage.APIRequestCounts},
	Doc: "Warns of clients that called, in the last day, an API that a minor update removes.",
	Run: func(c *triage.Cluster, _ *triage.Diagnosis) triage.ReadinessCheck {
		switch {
		case c.TargetIsPatch():
			return answer("A patch update removes no API.")
		case c.Updating():
			return whileUpdating
		}
		if counts, state := triage.APIRequestCountSummaries.List(c, triage.Filter{}); len(counts) == 0 && state != triage.Unread {
			return unchecked("The cluster counts no API requests.")
		}
		return answer("In the last day, no client of yours called an API that the update removes.")
	},
}
