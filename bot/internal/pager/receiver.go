// Package pager delivers incidents' events to webhooks and PagerDuty: each at least once, and in order for its incident.
// A receiver's URL and key go into its requests and nowhere else.
package pager

import (
	"slices"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// A Receiver is a webhook or a PagerDuty service.
type Receiver struct {
	// Name is all that the store, the log and the metrics know of it.
	Name string

	clusters   config.Selector
	severities []triage.Severity
	url        string
	encode     encoder
}

// Receivers lists those of a config.
func Receivers(cfg *config.Config) (receivers []Receiver) {
	for _, w := range cfg.Webhooks {
		receivers = append(receivers, Receiver{w.Name, w.Clusters, w.Severities, w.URL, forWebhook(w.Secret)})
	}
	for _, p := range cfg.PagerDuty {
		receivers = append(receivers, Receiver{p.Name, p.Clusters, p.Severities, p.URL, forPagerDuty(p.RoutingKey)})
	}
	return receivers
}

// Wants reports whether the receiver is to be told of an incident.
func (r Receiver) Wants(cluster store.Cluster, severity triage.Severity) bool {
	return (len(r.severities) == 0 || slices.Contains(r.severities, severity)) && r.clusters.Matches(cluster.Name, cluster.Labels)
}
