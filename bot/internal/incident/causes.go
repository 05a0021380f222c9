package incident

import (
	"slices"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// The two causes of a blind poll. However the bot's own network fails, every cluster gets the same one.
const (
	unreachable = "blind/unreachable"
	shutOut     = "blind/shut-out"
)

// causesOf lists what a diagnosis gives a thread for. Notes never do, and a pause of the bot's own always does.
func causesOf(d *triage.Diagnosis, cluster store.Cluster, least triage.Severity) []store.Cause {
	if d.Verdict == triage.Unknown {
		return []store.Cause{blindCause(d, cluster)}
	}
	var causes []store.Cause
	for i, f := range d.Findings {
		if f.Severity != triage.Note && (!least.Outranks(f.Severity) || len(describe.OwnPauses(&f)) > 0) {
			causes = append(causes, store.Cause{
				Kind: store.IncidentFinding, Key: f.Key, Severity: f.Severity, Summary: f.Summary,
				Finding: &d.Findings[i], Edition: edition, BlindSpots: d.BlindSpots,
			})
		}
	}
	unexplained := slices.DeleteFunc(slices.Clone(d.Unexplained), func(f triage.Finding) bool { return f.Severity != triage.Blocker })
	if len(unexplained) > 0 {
		causes = append(causes, store.Cause{
			Kind: store.IncidentUnexplained, Key: unexplained[0].Key, Severity: triage.Blocker, Summary: unexplained[0].Summary,
			Unexplained: unexplained, Edition: edition, BlindSpots: d.BlindSpots,
		})
	}
	return causes
}

func blindCause(d *triage.Diagnosis, cluster store.Cluster) store.Cause {
	cause := store.Cause{Kind: store.IncidentBlind, Key: unreachable, Severity: triage.Warning, Summary: cluster.Headline, BlindSpots: d.BlindSpots}
	if cluster.Updating {
		cause.Severity = triage.Blocker
	}
	// No amount of waiting mends a credential.
	if len(d.BlindSpots) > 0 && d.BlindSpots[0].Denied {
		cause.Key = shutOut
	}
	return cause
}

// wouldSee reports whether a diagnosis that lacks an incident's cause shows that it is gone.
func wouldSee(d *triage.Diagnosis, inc store.Incident) bool {
	return inc.Kind == store.IncidentBlind || wouldShow(d, entryOf(inc.Cause))
}

// wouldShow is wouldSee for a cause in brief.
func wouldShow(d *triage.Diagnosis, cause store.Listed) bool {
	// A blocker whose symptoms have all gone is over, whatever else could not be read. Harm never had any.
	symptomsGone := cause.Severity == triage.Blocker && !cause.Harm && d.Verdict != triage.Stuck && d.Verdict != triage.Degraded
	return (d.Deep || !cause.Deep) && d.Verdict != triage.Unknown && !slices.ContainsFunc(d.BlindSpots, func(spot triage.BlindSpot) bool {
		return !slices.Contains(cause.Unread, spot.What) && (spot.Core || !symptomsGone && mayHide(spot, cause.Kinds))
	})
}

// mostSummary is more than any list shows of a cause.
const mostSummary = 200

// entryOf puts a cause in brief.
func entryOf(c store.Cause) store.Listed {
	entry := store.Listed{Key: c.Key, Severity: c.Severity, Summary: triage.Clip(c.Summary, mostSummary)}
	if c.Finding != nil {
		entry.Deep, entry.Harm = c.Finding.Deep, c.Finding.Harm
	}
	for _, f := range slices.Backward(c.Findings()) {
		entry.Subject, entry.Kinds = f.Subject, append(entry.Kinds, kindsOf(f)...)
	}
	entry.Kinds = slices.Compact(slices.Sorted(slices.Values(entry.Kinds)))
	for _, spot := range c.BlindSpots {
		if spot.Core || mayHide(spot, entry.Kinds) {
			entry.Unread = append(entry.Unread, spot.What)
		}
	}
	return entry
}

// wasChecked reports whether a diagnosis ran the check that found an incident's cause.
func wasChecked(d *triage.Diagnosis, inc store.Incident) bool {
	return d.Deep || inc.Finding == nil || !inc.Finding.Deep
}

// mayHide reports whether a cause could be missing because of a blind spot. The kinds that an older or an opt-in
// role leaves out may be unread for good, so each hides only a cause that drew on it.
func mayHide(spot triage.BlindSpot, drewOn []string) bool {
	alwaysGranted := slices.ContainsFunc(triage.Resources(), func(r triage.Resource) bool {
		return r.Kind == spot.Kind && r != triage.MachineConfigs.Resource
	})
	return spot.Kind == "" || alwaysGranted || slices.Contains(drewOn, spot.Kind)
}

// kindsOf returns the kinds that a finding drew on, with repeats.
func kindsOf(f triage.Finding) (kinds []string) {
	for _, object := range f.Objects() {
		kinds = append(kinds, object.Kind)
	}
	for _, link := range f.Chain {
		kinds = append(kinds, link.Object.Kind)
	}
	for _, e := range f.Evidence {
		if kinds = append(kinds, e.Object.Kind); e.Log {
			kinds = append(kinds, triage.LogKind)
		}
	}
	for _, consequence := range f.Consequences {
		kinds = append(kinds, kindsOf(consequence)...)
	}
	return kinds
}

// aftermath reports whether a cause is only symptoms that an earlier incident's finding explained.
// They outlive it: an operator stays degraded for a while after the pool that it waited on is resumed.
func aftermath(c store.Cause, earlier store.Incident, playbooks []*triage.Playbook) bool {
	if earlier.Finding == nil || !earlier.Opened() || earlier.Key == c.Key {
		return false
	}
	symptoms := c.Unexplained
	if c.Finding != nil && slices.ContainsFunc(playbooks, func(p *triage.Playbook) bool { return p.ID == c.Finding.Playbook && p.When == triage.LastResort }) {
		symptoms = []triage.Finding{*c.Finding}
	}
	explained := slices.Concat(earlier.Finding.Objects(), earlier.Finding.Explains)
	return len(symptoms) > 0 && !slices.ContainsFunc(symptoms, func(f triage.Finding) bool { return !slices.Contains(explained, f.Subject) })
}
