// Package alertjson decodes the alerts in a reply of Prometheus, Thanos or Alertmanager.
package alertjson

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// Route is where a cluster serves its alerts.
var Route = triage.Query{
	Resource:  triage.Resource{Group: "route.openshift.io", Version: "v1", Kind: "Route", Plural: "routes", Namespaced: true},
	Namespace: "openshift-monitoring", Name: "thanos-querier",
}

var (
	prometheusStart   = regexp.MustCompile(`^\s*\{\s*("status"\s*:\s*"success"\s*,\s*)?"data"\s*:\s*\{\s*"(alerts|groups)"\s*:\s*\[`)
	alertmanagerStart = regexp.MustCompile(`(?s)^\s*\[\s*\{\s*"(labels|annotations)"\s*:.*"alertname"\s*:`)
	// webAddress takes a millisecond to compile, which every start of the program would pay.
	webAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^https?://[!-~]{1,300}$`) })
)

// IsReply reports whether a file that starts with head holds alerts.
func IsReply(head []byte) bool { return prometheusStart.Match(head) || alertmanagerStart.Match(head) }

// A Reply is what one answer holds.
type Reply struct {
	Alerts []triage.Alert
	// Latest is the newest past time in it, that of an alert that does not count too. It was made no earlier.
	Latest time.Time
}

type alert struct {
	Labels      labels
	Annotations struct {
		Summary, Message, Description string
		Runbook                       string `json:"runbook_url"`
	}
	// Prometheus has the first two, and Alertmanager, which knows only alerts that fire, the others.
	State               string
	ActiveAt            time.Time
	StartsAt, UpdatedAt time.Time
}

// Decode reads Prometheus's /api/v1/alerts or /api/v1/rules, or Alertmanager's /api/v2/alerts.
func Decode(data []byte) (Reply, error) {
	var body struct {
		Data struct {
			Alerts []alert
			Groups []struct {
				LastEvaluation time.Time
				Rules          []struct{ Alerts []alert }
			}
		}
		Status, Error string
	}
	var target any = &body
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		target, body.Status = &body.Data.Alerts, "success"
	}
	if err := json.Unmarshal(data, target); err != nil {
		return Reply{}, fmt.Errorf("it is not a list of alerts: %w", err)
	}
	if body.Status != "success" {
		return Reply{}, errors.New(cmp.Or(triage.Clip(body.Error, 300), "it is not a list of alerts"))
	}
	var reply Reply
	alerts := body.Data.Alerts
	for _, group := range body.Data.Groups {
		reply.Latest = triage.Latest(reply.Latest, group.LastEvaluation)
		for _, rule := range group.Rules {
			alerts = append(alerts, rule.Alerts...)
		}
	}
	for _, a := range alerts {
		since := triage.Latest(a.ActiveAt, a.StartsAt)
		reply.Latest = triage.Latest(reply.Latest, triage.Latest(since, a.UpdatedAt))
		object, precheck := a.Labels.object(), a.Labels.precheck()
		if a.State == "pending" || !precheck && (object.Name == "" || a.Labels.Severity != "warning") {
			continue
		}
		if object.Name == "" {
			object = triage.Ref{}
		}
		reply.Alerts = append(reply.Alerts, triage.Alert{
			Name: triage.Clip(a.Labels.AlertName, 100), Object: object, Since: since.UTC().Truncate(time.Second), Precheck: precheck,
			Summary: triage.Clip(triage.Mask(cmp.Or(a.Annotations.Summary, a.Annotations.Message, a.Annotations.Description)), 300),
			Runbook: triage.Mask(webAddress().FindString(a.Annotations.Runbook)),
		})
	}
	reply.Latest = reply.Latest.UTC().Truncate(time.Second)
	return reply, nil
}
