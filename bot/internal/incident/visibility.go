package incident

import (
	"errors"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// hiddenFrom reports whether a channel may no longer see the cluster, and its messages have another to go to.
func (t Tracker) hiddenFrom(channel string, severity triage.Severity) bool {
	return channel != "" && !t.Config.Visible(channel, t.Cluster.Name, t.Cluster.Labels) && channel != t.channelFor(severity)
}

func (t Tracker) channelFor(severity triage.Severity) string {
	return t.Config.Route(t.Cluster.Name, t.Cluster.Labels, severity).Channel
}

// relocate starts an incident's thread anew where the cluster is now routed, and says nothing more in the old channel.
func (t Tracker) relocate(inc store.Incident) (store.Incident, error) {
	inc.Channel = t.channelFor(inc.Severity)
	if inc.Group != "" {
		return t.splitOff(inc)
	}
	if err := t.Tx.MoveThread(inc.Thread, inc.Channel); err != nil {
		return inc, err
	}
	for _, evidence := range t.evidence(inc) {
		if err := t.Tx.MarkDeleted(evidence.Key); err != nil {
			return inc, err
		}
	}
	// What still waits may name clusters that only the old channel sees.
	if err := t.Tx.Withdraw(precedentsPrefix(inc)); err != nil {
		return inc, err
	}
	return inc, t.showEvidence(inc)
}

// splitOff gives a member of a group its own thread, without the group calling it cleared.
func (t Tracker) splitOff(inc store.Incident) (store.Incident, error) {
	group, err := t.Tx.Incident(inc.Group)
	if err != nil {
		return inc, err
	}
	group.Unwatched = len(group.Members) == 1
	if err := errors.Join(t.Tx.SaveIncident(group), t.leaveGroup(inc)); err != nil {
		return inc, err
	}
	inc.Group, inc.Thread, inc.TakenBy = "", "incident/"+store.NewID(), group.TakenBy
	return inc, t.open(inc)
}

// relocateFixes does the same for fixes, which may have threads of their own or outlast their incidents.
func (t Tracker) relocateFixes() error {
	if len(t.Config.Visibility) == 0 {
		return nil
	}
	offers, err := t.Tx.LiveOffers(t.Cluster.Name, t.Now)
	if err != nil {
		return err
	}
	for _, offer := range offers {
		if !t.hiddenFrom(offer.Channel, triage.Blocker) {
			continue
		}
		offer.Channel = t.channelFor(triage.Blocker)
		thread, err := t.Tx.Message(offer.Thread)
		switch {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return err
		case !t.hiddenFrom(thread.Channel, triage.Blocker): // it moved with its incident
		case offer.State == store.OfferOpen:
			offer.Thread = ""
		default:
			if err := t.Tx.MoveThread(offer.Thread, offer.Channel); err != nil {
				return err
			}
		}
		if err := t.Tx.SaveOffer(&offer); err != nil {
			return err
		}
	}
	return nil
}
