package incident

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/upgradebot/upgradebot/bot/internal/pager"
	"github.com/upgradebot/upgradebot/bot/internal/store"
)

// page tells the receivers what has become of an incident, which is about to be saved.
// Its Paged holds each receiver that has it open, and whether that one was told that it is acknowledged.
func (t Tracker) page(inc store.Incident, events []store.Event) (store.Incident, error) {
	switch {
	case !inc.Opened() || len(inc.Paged)+len(t.Config.Webhooks)+len(t.Config.PagerDuty) == 0:
		return inc, nil
	case inc.Cluster == "":
		return inc, t.pageMembers(inc, events)
	case inc.Group == "" || inc.Resolved():
		return t.tellReceivers(inc, events, inc.Silenced(t.Now))
	}
	// A group that is opening is not saved yet, and takes in other clusters than the one that was polled.
	group, err := t.Tx.Incident(inc.Group)
	if errors.Is(err, store.ErrNotFound) {
		t.Cluster, err = t.Tx.Cluster(inc.Cluster)
	}
	if err != nil {
		return inc, err
	}
	return t.tellReceivers(inc, events, inc.Silenced(t.Now) || group.Silenced(t.Now))
}

// pageMembers passes a person's answer to a group on to its members. Receivers know only those.
func (t Tracker) pageMembers(group store.Incident, events []store.Event) error {
	if !group.Silenced(t.Now) || !slices.ContainsFunc(events, func(e store.Event) bool { return e.User != "" }) {
		return nil
	}
	for _, member := range group.Members {
		incidents, err := t.Tx.OpenIncidents(member.Cluster)
		if err != nil {
			return err
		}
		for _, inc := range incidents {
			if inc.Group != group.ID || len(inc.Paged) == 0 {
				continue
			}
			inc, err := t.tellReceivers(inc, nil, true)
			if err := errors.Join(err, t.Tx.SaveIncident(inc)); err != nil {
				return err
			}
		}
	}
	return nil
}

// tellReceivers compares how an incident stands with what each receiver was told, and queues the difference.
func (t Tracker) tellReceivers(inc store.Incident, events []store.Event, silenced bool) (store.Incident, error) {
	told := slices.Sorted(maps.Keys(inc.Paged))
	if inc.Resolved() {
		inc.Paged = nil
		return inc, t.queuePage(inc, store.PageResolved, endOf(inc), told)
	}

	var opened, changed, acknowledged []string
	news := slices.IndexFunc(events, func(e store.Event) bool { return bringsEvidence(e.Kind) })
	summary, paged := inc.Summary, map[string]bool{}
	if news >= 0 {
		changed, summary = told, cmp.Or(events[news].Summary, summary)
	}
	for _, name := range told {
		if paged[name] = silenced; silenced && (news >= 0 || !inc.Paged[name]) {
			acknowledged = append(acknowledged, name)
		}
	}
	for _, r := range pager.Receivers(t.Config) {
		if !silenced && !slices.Contains(told, r.Name) && r.Wants(t.Cluster, inc.Severity) {
			opened, paged[r.Name] = append(opened, r.Name), false
		}
	}
	inc.Paged = paged
	return inc, errors.Join(
		t.queuePage(inc, store.PageOpened, inc.Summary, opened),
		t.queuePage(inc, store.PageChanged, summary, changed),
		t.queuePage(inc, store.PageAcknowledged, inc.Summary, acknowledged))
}

// endOf keeps an incident that only ended from reading as one that was mended.
func endOf(inc store.Incident) string {
	switch {
	case inc.InSummary:
		return "Moved to the cluster's summary, and still there: " + inc.Summary
	case inc.Replaced:
		return "Closed, and not known to be mended, because the name now leads to another cluster: " + inc.Summary
	case inc.Unwatched:
		return "Closed, and not known to be mended, because the cluster is no longer watched: " + inc.Summary
	}
	return inc.Summary
}

func (t Tracker) queuePage(inc store.Incident, kind store.PageKind, summary string, receivers []string) error {
	page := store.Page{
		ID: store.NewID(), Kind: kind, At: t.Now, Incident: inc.ID, Cluster: inc.Cluster, Key: inc.Key, Severity: inc.Severity, Summary: summary,
	}
	for _, name := range receivers {
		if err := t.Tx.AddDelivery(name, page, inc.Thread); err != nil {
			return err
		}
	}
	return nil
}
