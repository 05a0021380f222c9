package config

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/triage"
)

func TestAReceiverNeedsOnlyItsURLOrKey(t *testing.T) {
	c := parse(t, smallest+"webhooks: [{url: 'http://127.0.0.1/a'}, {url: 'http://127.0.0.1/b'}]\npagerDuty: {routingKey: 0123e4}")
	first, second, service := c.Webhooks[0], c.Webhooks[1], c.PagerDuty[0]
	if !regexp.MustCompile(`^webhook-[0-9a-f]{8}$`).MatchString(first.Name) || first.Name == second.Name || first.Severities != nil {
		t.Errorf("got %+v", c.Webhooks)
	}
	if moved := parse(t, smallest+"webhooks: {url: 'http://127.0.0.1/b', secret: s, clusters: a}").Webhooks[0]; moved.Name != second.Name {
		t.Errorf("%s became %s, though its URL is the same", second.Name, moved.Name)
	}
	if service.RoutingKey != "0123e4" || service.URL != "https://events.pagerduty.com/v2/enqueue" || !slices.Equal(service.Severities, []triage.Severity{triage.Blocker}) {
		t.Errorf("got %+v", service)
	}
}

func TestAReceiversSecretsComeFromFiles(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "url", "\ufeffhttp://127.0.0.1/a\r\n")
	save(t, dir, "secret", "any text\n")
	save(t, dir, "key", " abc \n\n")
	c, err := Load(save(t, dir, "config.yaml", smallest+"webhooks: {urlFile: url, secretFile: secret, name: Équipe 運用}\npagerDuty: {routingKeyFile: key}"))
	if err != nil {
		t.Fatal(err)
	}
	if hook := c.Webhooks[0]; hook.URL != "http://127.0.0.1/a" || hook.Secret != "any text" || hook.Name != "Équipe 運用" || c.PagerDuty[0].RoutingKey != "abc" {
		t.Errorf("got %+v and %+v", hook, c.PagerDuty)
	}
}

func TestAMistakeInAReceiverIsNamedWithoutItsURLOrKey(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "words", "KEY=hush")
	save(t, dir, "lines", "hush\nhush")
	const url = "url: 'http://127.0.0.1/hush'"
	for text, want := range map[string]string{
		"webhooks: [{name: a}]":                                                    "webhooks[0]: needs url or urlFile",
		"webhooks: http://127.0.0.1/hush":                                          `expected keys such as "url:"`,
		"webhooks: [{url: 127.0.0.1/hush}]":                                        "webhooks[0].url: expected a URL",
		"webhooks: [{url:http://127.0.0.1/hush}]":                                  "unknown key, or no space after its colon",
		"webhooks: [{urlFile: 'http://127.0.0.1/hush'}]":                           "webhooks[0].urlFile: open the file: no such file",
		"webhooks: [{urlFile: words}]":                                             "webhooks[0].urlFile: expected a URL",
		"webhooks: [{urlFile: words, " + url + "}]":                                "cannot go with urlFile",
		"webhooks: [{" + url + ", secert: hush}]":                                  `did you mean "secret"`,
		"webhooks: [{" + url + ", secret: a,hush}]":                                "unknown key",
		"webhooks: [{" + url + ", secret: whsec_hush-}]":                           "must be base64",
		"webhooks: [{" + url + ", secretFile: lines}]":                             "the file has several lines",
		"webhooks: [{" + url + ", name: 'http://a/hush'}]":                         "a receiver's name has",
		"webhooks: [{" + url + "}, {" + url + "}]":                                 "webhooks[1]: needs a name",
		"webhooks:\n- " + url + "\n  secret: !hush":                                "line 5: webhooks[0].secret: is empty",
		"webhooks:\n- " + url + "\n  secret: #hush":                                "line 5: webhooks[0].secret: is empty",
		"webhooks:\n- " + url + "\n  secret: &hush":                                "line 5: webhooks[0].secret: is empty",
		"webhooks:\n- " + url + "\n  secret: *hush":                                "line 5: no anchor",
		"pagerDuty: [{" + url + "}]":                                               "needs routingKey or routingKeyFile",
		"pagerDuty: [{routingKeyFile: hush}]":                                      "no such file",
		"pagerDuty: [{routingKeyFile: words}]":                                     "expected the integration key alone",
		"pagerDuty: [{routingKey: hush, severities: high}]":                        "unknown severity",
		"pagerDuty: {routingKey: hush, name: a}\nwebhooks: {name: a, " + url + "}": "from the receiver on line 4",
	} {
		_, err := Parse([]byte(smallest+text), filepath.Join(dir, "config.yaml"))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
}
