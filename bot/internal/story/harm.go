package story

import (
	"errors"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// worstHarm returns the cause of the worst posted incident about what an update broke, or "".
func worstHarm(incidents []store.Incident) string {
	harms := slices.DeleteFunc(slices.Clone(incidents), func(inc store.Incident) bool { return !inc.Opened() || !inc.Harm() })
	if len(harms) == 0 {
		return ""
	}
	return slices.MinFunc(harms, func(a, b store.Incident) int { return describe.WorstFirst(a.Severity, b.Severity) }).Summary
}

// compared takes in a diagnosis's comparison, if it has one. What it no longer lists is mended,
// unless an incident is still open for it: this poll may not have been able to tell.
func compared(up store.Upgrade, d *triage.Diagnosis, incidents []store.Incident) store.Upgrade {
	if d.Comparison == nil {
		return up
	}
	latest := *d.Comparison
	// The clock's skew is measured anew at each poll, and must not make each an edit.
	latest.Before, latest.Until = latest.Before.UTC().Round(time.Minute), latest.Until.UTC().Round(time.Minute)
	gone := slices.Concat(up.Mended, up.Broken())
	up.Mended = nil
	for _, object := range gone {
		switch {
		case slices.Contains(d.Comparison.Broken, object):
		case slices.Contains(up.Broken(), object) && slices.ContainsFunc(incidents, func(inc store.Incident) bool { return isAbout(inc, object) }):
			latest.Broken = append(slices.Clip(latest.Broken), object)
		default:
			up.Mended = append(up.Mended, object)
		}
	}
	up.Comparison = &latest
	return up
}

func isAbout(inc store.Incident, object triage.Ref) bool {
	return inc.Finding != nil && inc.Finding.Harm && slices.Contains(inc.Finding.Objects(), object)
}

// amend keeps the summary of the last upgrade true while its effects are still compared. It only ever edits.
func (t Teller) amend(ended []store.Upgrade, d *triage.Diagnosis, incidents []store.Incident) error {
	if d.Comparison == nil || len(ended) == 0 {
		return nil
	}
	last := ended[len(ended)-1]
	if last.Outcome != store.UpgradeCompleted || last.To != d.Version {
		return nil
	}
	up := compared(last, d, incidents)
	summary := view.Upgrade(up, t.Now)
	if slices.Equal(up.Broken(), last.Broken()) && summary.String() == view.Upgrade(last, t.Now).String() {
		return nil
	}
	if err := t.Tx.SaveUpgrade(up); err != nil {
		return err
	}
	shown, err := t.Tx.Message(up.Thread)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil || !t.Visible(shown.Channel) {
		return err
	}
	return t.Tx.Edit(up.Thread, summary, store.PriorityRoutine)
}
