package pager

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

type webhookEvent struct {
	ID       string          `json:"id"`
	Event    store.PageKind  `json:"event"`
	Incident string          `json:"incident"`
	Cluster  string          `json:"cluster"`
	Key      string          `json:"key"`
	Severity triage.Severity `json:"severity"`
	Summary  string          `json:"summary"`
	Link     string          `json:"link"`
}

// forWebhook follows Standard Webhooks: the timestamp is the attempt's, and the id stays the same.
func forWebhook(secret string) encoder {
	return func(d store.Delivery, header http.Header) ([]byte, error) {
		body, err := json.Marshal(webhookEvent{d.ID, d.Kind, d.Incident, d.Cluster, d.Key, d.Severity, d.Summary, d.Link})
		now := time.Now()
		header.Set(standardwebhooks.HeaderWebhookID, d.ID)
		header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
		if err != nil || secret == "" {
			return body, err
		}
		signer, err := signerOf(secret)
		if err != nil {
			return nil, err
		}
		signature, err := signer.Sign(d.ID, now, body)
		header.Set(standardwebhooks.HeaderWebhookSignature, signature)
		return body, err
	}
}

func signerOf(secret string) (*standardwebhooks.Webhook, error) {
	if strings.HasPrefix(secret, "whsec_") {
		return standardwebhooks.NewWebhook(secret)
	}
	return standardwebhooks.NewWebhookRaw([]byte(secret))
}
