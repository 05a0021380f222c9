package pager

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

func delivery(kind store.PageKind, severity triage.Severity, link string) store.Delivery {
	return store.Delivery{Link: link, Page: store.Page{
		ID: "e1", Kind: kind, At: time.Date(2026, 3, 2, 12, 0, 0, 5, time.UTC), Incident: "i1",
		Cluster: "prod-east", Key: "paused/master", Severity: severity, Summary: `Pool "master" is paused.`,
	}}
}

const (
	threadLink = "https://example.com/p1"
	triggered  = `{"routing_key":"KEY","event_action":"trigger","dedup_key":"i1","payload":{"summary":"prod-east: Pool \"master\" is paused.","source":"prod-east",`
	andThen    = `"timestamp":"2026-03-02T12:00:00Z","class":"paused/master"},"client":"upgradebot"`
	linked     = `,"links":[{"href":"https://example.com/p1","text":"The thread in Slack"}]}`
)

var pagerDutyBodies = map[store.Delivery]string{
	delivery(store.PageOpened, triage.Blocker, threadLink):       triggered + `"severity":"critical",` + andThen + linked,
	delivery(store.PageChanged, triage.Warning, threadLink):      triggered + `"severity":"warning",` + andThen + linked,
	delivery(store.PageOpened, triage.Note, ""):                  triggered + `"severity":"info",` + andThen + `}`,
	delivery(store.PageAcknowledged, triage.Blocker, threadLink): `{"routing_key":"KEY","event_action":"acknowledge","dedup_key":"i1"}`,
	delivery(store.PageResolved, triage.Blocker, threadLink):     `{"routing_key":"KEY","event_action":"resolve","dedup_key":"i1"}`,
}

func encode(t *testing.T, e encoder, d store.Delivery) ([]byte, http.Header) {
	t.Helper()
	header := http.Header{}
	body, err := e(d, header)
	must(t, err)
	return body, header
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatPagerDutyIsSent(t *testing.T) {
	for d, want := range pagerDutyBodies {
		if got, _ := encode(t, forPagerDuty("KEY"), d); string(got) != want {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}
}

func TestALongSummaryKeepsItsClusterAndItsEnd(t *testing.T) {
	d := delivery(store.PageOpened, triage.Blocker, "")
	d.Summary = strings.Repeat("é", 5000) + " no such host"
	body, _ := encode(t, forPagerDuty("KEY"), d)
	var event pagerDutyEvent
	must(t, json.Unmarshal(body, &event))
	if got := event.Payload.Summary; utf8.RuneCountInString(got) != 1024 || !strings.HasPrefix(got, "prod-east: é") || !strings.HasSuffix(got, "no such host") {
		t.Errorf("got %s", got)
	}
}

func TestPagerDutysPublishedSchemaTakesEachBody(t *testing.T) {
	path := os.Getenv("PAGERDUTY_SCHEMA")
	if path == "" {
		t.Skip("set PAGERDUTY_SCHEMA to reference/events-v2/openapiv3.json of github.com/PagerDuty/api-schema")
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(path + "#/paths/~1enqueue/post/requestBody/content/application~1json/schema")
	must(t, err)
	validate := func(body []byte) error {
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
		must(t, err)
		return schema.Validate(value)
	}
	for d := range pagerDutyBodies {
		body, _ := encode(t, forPagerDuty("KEY"), d)
		if err := validate(body); err != nil {
			t.Errorf("%s: %v", body, err)
		}
	}
	if validate([]byte(triggered+`"severity":"blocker",`+andThen+`}`)) == nil {
		t.Error("the schema takes a severity that PagerDuty has not, so it checks nothing")
	}
}

func TestWhatAWebhookIsSentAndHowItIsSigned(t *testing.T) {
	const want = `{"id":"e1","event":"opened","incident":"i1","cluster":"prod-east","key":"paused/master","severity":"blocker",` +
		`"summary":"Pool \"master\" is paused.","link":"https://example.com/p1"}`
	for secret, key := range map[string]string{"": "", "whsec_c2lnbmluZyBrZXk=": "signing key", "any text": "any text", "abcd": "abcd"} {
		body, header := encode(t, forWebhook(secret), delivery(store.PageOpened, triage.Blocker, threadLink))
		var signature string
		if key != "" {
			mac := hmac.New(sha256.New, []byte(key))
			mac.Write([]byte("e1." + header.Get("webhook-timestamp") + "." + want))
			signature = "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
		}
		if string(body) != want || header.Get("webhook-id") != "e1" || header.Get("webhook-signature") != signature {
			t.Errorf("with the secret %q: got %s and %v", secret, body, header)
		}
	}
}
