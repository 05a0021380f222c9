package approval

import (
	"context"
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// askTimeout bounds how long a question to a cluster may delay a poll or a click.
const askTimeout = 5 * time.Second

// Review asks the cluster what a poll's diagnosis does not say about fixes: which of them lack their role, and who applied
// one from a terminal. Call it before the diagnosis is stored, outside any transaction. With no fix in play it asks nothing.
func (d *Desk) Review(ctx context.Context, diagnosis *triage.Diagnosis) {
	cluster, err := d.watched(diagnosis.Cluster)
	if err != nil || diagnosis.Verdict == triage.Unknown {
		return
	}
	d.withholdWithoutRole(ctx, cluster, diagnosis)
	if err := d.recordTerminalFixes(ctx, cluster, diagnosis); err != nil && ctx.Err() == nil {
		d.opts.Log.Warn("cannot tell whether a fix was applied from a terminal", "cluster", cluster.Name, "error", err)
	}
}
