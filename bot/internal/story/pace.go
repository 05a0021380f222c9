package story

import (
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	// operatorsInNodes is how many nodes update in the time that all the operators take: about an hour, at 5 minutes each.
	operatorsInNodes = 12
	// leastToJudge is the share of the work that must be watched before its pace means anything.
	leastToJudge = 0.05
)

// shares returns the part of the work that is done, and the part that will be done if no paused pool resumes.
func shares(p triage.Progress) (done, reachable float64) {
	done = operatorsInNodes * float64(p.OperatorsDone) / float64(max(p.OperatorsTotal, 1))
	total, held := float64(operatorsInNodes), 0.0
	for _, pool := range p.Pools {
		done, total = done+float64(pool.Updated), total+float64(pool.Total)
		if pool.Paused {
			held += float64(pool.Total - pool.Updated)
		}
	}
	return done / total, (total - held) / total
}

// advance records what a poll saw, and estimates the end from the pace so far. Time spent
// stuck or held is left out, and the workers, which go at a pace of their own, are timed afresh.
func advance(up store.Upgrade, d *triage.Diagnosis, now time.Time) store.Upgrade {
	up.Progress, _ = describe.Progress(d)
	done, reachable := shares(up.Progress)
	verdict := d.Verdict
	// Harm holds nothing up, though the pause that contains it may.
	if verdict == triage.Stuck && describe.OnlyHarm(d) {
		if verdict = triage.Progressing; done >= reachable && reachable < 1 {
			verdict = triage.Held
		}
	}
	moving := verdict == triage.Progressing
	switch {
	case up.SeenAt.IsZero() && moving && d.Upgrade.Phase != triage.PhaseWorkers:
		up.PaceFrom = up.StartedAt
	case up.Phase != d.Upgrade.Phase:
		up.PaceFrom, up.PaceDone = now, done
	case up.Verdict == triage.Stuck || up.Verdict == triage.Held:
		idle := now.Sub(up.SeenAt)
		up.Idle, up.PaceFrom = up.Idle+idle, up.PaceFrom.Add(idle)
	}
	if watched := done - up.PaceDone; moving && watched >= leastToJudge {
		left := time.Duration(float64(now.Sub(up.PaceFrom)) * (reachable - done) / watched)
		up.Estimate = now.Add(left)
	} else if !moving || up.Estimate.Before(now) {
		up.Estimate = time.Time{}
	}
	up.From, up.To, up.Phase = d.Upgrade.From, d.Upgrade.To, d.Upgrade.Phase
	up.Verdict, up.SeenAt, up.Percent = verdict, now, min(int(done*100), 99)
	return up
}
