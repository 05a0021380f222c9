package incident

import (
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// pauseReminderEvery is how often a pause of the bot's own is recalled once other reminders would have run out.
const pauseReminderEvery = 24 * time.Hour

// hasOwnPause reports whether a cause shows a pool that upgradebot paused.
func hasOwnPause(c store.Cause) bool { return len(describe.OwnPauses(c.Finding)) > 0 }

// hasUnplannedPause is hasOwnPause for the pools whose pause nobody has marked as planned.
func hasUnplannedPause(c store.Cause, plans []store.PlannedPause) bool {
	return slices.ContainsFunc(describe.OwnPauses(c.Finding), func(pool string) bool {
		return !slices.ContainsFunc(plans, func(p store.PlannedPause) bool { return p.Pool == pool })
	})
}

// offersPause reports whether a cause is harm that may still be kept from further nodes.
func offersPause(c store.Cause) bool {
	return c.Finding != nil && slices.ContainsFunc(c.Finding.AllFixes(), func(fix triage.Fix) bool { return fix.ID == triage.PauseFix })
}
