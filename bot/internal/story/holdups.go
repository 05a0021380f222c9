package story

import (
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/triage"
)

// holdups keeps one for each blocker that has been posted, whatever its causes, and closes those whose blocker has gone.
func (t Teller) holdups(up store.Upgrade, incidents []store.Incident) ([]store.Holdup, error) {
	blockers := slices.DeleteFunc(slices.Clone(incidents), func(inc store.Incident) bool {
		return !inc.Opened() || inc.Resolved() || inc.Severity != triage.Blocker || inc.Kind == store.IncidentBlind || inc.Harm()
	})
	holdups := onePerIncident(up.Holdups)
	for _, inc := range blockers {
		if !slices.ContainsFunc(holdups, func(h store.Holdup) bool { return h.Incident == inc.ID }) {
			holdups = append(holdups, store.Holdup{Incident: inc.ID, Cause: inc.Key})
		}
	}
	for i := range holdups {
		h := &holdups[i]
		var err error
		if j := slices.IndexFunc(blockers, func(inc store.Incident) bool { return inc.ID == h.Incident }); j >= 0 {
			err = t.follow(h, blockers[j], up)
		} else if h.Until.IsZero() {
			h.Until = t.Now
			err = t.creditFixers(h)
		}
		if err != nil {
			return nil, err
		}
	}
	return holdups, nil
}

// follow brings a holdup in line with its incident.
func (t Teller) follow(h *store.Holdup, inc store.Incident, up store.Upgrade) (err error) {
	// A key may change with no change of cause.
	if inc.Key != h.Cause && slices.Contains(inc.PastCauses, store.Cause{Key: h.Cause, Severity: triage.Blocker}.Identity()) {
		h.Earlier, err = h.Summary, t.creditFixers(h)
	}
	h.Cause, h.Thread, h.Summary = inc.Key, inc.Thread, t.reworded(up, h.Summary, inc.Summary)
	h.From, h.Until = triage.Latest(inc.Began(), up.StartedAt), time.Time{}
	return err
}

// creditFixers adds those who fixed the holdup's present cause.
func (t Teller) creditFixers(h *store.Holdup) error {
	fixers, err := t.Tx.Fixers(t.Cluster, h.Cause, h.From)
	h.FixedBy = slices.Compact(slices.Sorted(slices.Values(append(fixers, h.FixedBy...))))
	return err
}

// onePerIncident joins the holdups that an earlier release kept for each cause of an incident.
func onePerIncident(stored []store.Holdup) (holdups []store.Holdup) {
	for _, h := range stored {
		if i := slices.IndexFunc(holdups, func(first store.Holdup) bool { return first.Incident == h.Incident }); i >= 0 {
			h.From, h.Earlier, h.FixedBy = holdups[i].From, holdups[i].Summary, slices.Concat(holdups[i].FixedBy, h.FixedBy)
			holdups[i] = h
		} else {
			holdups = append(holdups, h)
		}
	}
	return holdups
}

// reworded returns a cause's latest words. An age in them waits for the next step of the upgrade's own, which is an edit anyway.
func (t Teller) reworded(up store.Upgrade, shown, latest string) string {
	if view.ShownAge(up.StartedAt, up.SeenAt) == view.ShownAge(up.StartedAt, t.Now) && view.OnlyAged(chat.Say(shown), chat.Say(latest)) {
		return shown
	}
	return latest
}
