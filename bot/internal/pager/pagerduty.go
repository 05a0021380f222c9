package pager

import (
	"cmp"
	"encoding/json"
	"net/http"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// mostSummary is the most characters that PagerDuty takes in a summary.
const mostSummary = 1024

// pagerDutyEvent is a request of the Events API v2. Only a trigger has more than the first three fields.
type pagerDutyEvent struct {
	RoutingKey string           `json:"routing_key"`
	Action     string           `json:"event_action"`
	DedupKey   string           `json:"dedup_key"`
	Payload    pagerDutyPayload `json:"payload,omitzero"`
	Client     string           `json:"client,omitempty"`
	Links      []pagerDutyLink  `json:"links,omitempty"`
}

type pagerDutyPayload struct {
	Summary   string    `json:"summary"`
	Source    string    `json:"source"`
	Severity  string    `json:"severity"`
	Timestamp time.Time `json:"timestamp"`
	Class     string    `json:"class"`
}

type pagerDutyLink struct {
	Href string `json:"href"`
	Text string `json:"text"`
}

var pagerDutySeverity = map[triage.Severity]string{triage.Blocker: "critical", triage.Warning: "warning"}

func forPagerDuty(routingKey string) encoder {
	return func(d store.Delivery, _ http.Header) ([]byte, error) {
		event := pagerDutyEvent{RoutingKey: routingKey, DedupKey: d.Incident}
		switch d.Kind {
		case store.PageAcknowledged:
			event.Action = "acknowledge"
		case store.PageResolved:
			event.Action = "resolve"
		default:
			event.Action, event.Client = "trigger", "upgradebot"
			event.Payload = pagerDutyPayload{
				Summary: triage.Clip(d.Cluster+": "+d.Summary, mostSummary), Source: d.Cluster,
				Severity: cmp.Or(pagerDutySeverity[d.Severity], "info"), Timestamp: d.At.UTC().Truncate(time.Second), Class: d.Key,
			}
			if d.Link != "" {
				event.Links = []pagerDutyLink{{d.Link, "The thread in Slack"}}
			}
		}
		return json.Marshal(event)
	}
}
