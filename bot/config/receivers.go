package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
)

// Webhook is a URL that is told when an incident opens, changes, is acknowledged or is resolved.
type Webhook struct {
	// Where each event is posted. Give this or urlFile.
	URL string `yaml:"url" is:"url"`
	// A file that holds the URL, to keep it out of the config.
	URLFile string `yaml:"urlFile" is:"path"`
	// Signs each event, by the Standard Webhooks scheme: a whsec_ secret, or any text. No signature, if left out.
	Secret string `yaml:"secret"`
	// A file that holds the secret, to keep it out of the config.
	SecretFile string `yaml:"secretFile" is:"path"`
	// Names it in the log and the metrics, and keeps its waiting events if the URL changes. A short hash, if empty.
	Name string `yaml:"name" is:"receiver"`
	// The clusters that it is told of; all, if empty.
	Clusters Selector `yaml:"clusters"`
	// The severities that it is told of; all, if empty.
	Severities []triage.Severity `yaml:"severities" is:"severity"`
}

// PagerDuty is one integration with PagerDuty's Events API v2.
type PagerDuty struct {
	// The integration key. Give this or routingKeyFile.
	RoutingKey string `yaml:"routingKey"`
	// A file that holds the key, to keep it out of the config.
	RoutingKeyFile string `yaml:"routingKeyFile" is:"path"`
	// The Events API. An account in the EU uses events.eu.pagerduty.com.
	URL string `yaml:"url" default:"https://events.pagerduty.com/v2/enqueue" is:"url"`
	// Names it in the log and the metrics, and keeps its waiting events if the key changes. A short hash, if empty.
	Name string `yaml:"name" is:"receiver"`
	// The clusters that it is paged for; all, if empty.
	Clusters Selector `yaml:"clusters"`
	// The severities that it is paged for.
	Severities []triage.Severity `yaml:"severities" default:"blocker" is:"severity"`
}

// inReceiver reports whether a path leads into a receiver. There, a slip in the YAML can
// make a key or a tag out of a URL or a secret, so errors quote neither.
func inReceiver(path string) bool {
	return strings.HasPrefix(path, "webhooks[") || strings.HasPrefix(path, "pagerDuty[")
}

func (d *decoder) completeReceivers(c *Config) {
	named := map[string]string{}
	name := func(path, given, kind, identity string) string {
		name := cmp.Or(given, fmt.Sprintf("%s-%.4x", kind, sha256.Sum256([]byte(identity))))
		if first, taken := named[name]; taken && len(d.problems) == 0 {
			d.fail(path, "needs a name that tells it from the receiver on line %d", d.lines[first])
		}
		named[name] = path
		return name
	}
	for i := range c.Webhooks {
		hook, path := &c.Webhooks[i], fmt.Sprintf("webhooks[%d]", i)
		d.requireOrFile(path, "url")
		if from := d.readSecretOf(path, "url", &hook.URL, hook.URLFile); hook.URL != "" {
			if err := checkFormat("url", hook.URL); err != nil {
				d.fail(from, "%v", err)
			}
		}
		from := d.readSecretOf(path, "secret", &hook.Secret, hook.SecretFile)
		if encoded, standard := strings.CutPrefix(hook.Secret, "whsec_"); standard {
			if key, err := base64.StdEncoding.DecodeString(encoded); err != nil || len(key) == 0 {
				d.fail(from, "what follows whsec_ must be base64; a part of it may be missing")
			}
		}
		hook.Name = name(path, hook.Name, "webhook", hook.URL)
	}
	for i := range c.PagerDuty {
		service, path := &c.PagerDuty[i], fmt.Sprintf("pagerDuty[%d]", i)
		d.requireOrFile(path, "routingKey")
		from := d.readSecretOf(path, "routingKey", &service.RoutingKey, service.RoutingKeyFile)
		if strings.ContainsAny(service.RoutingKey, " \t\"'`=:") {
			d.fail(from, "expected the integration key alone, with no spaces, quotes or name before it")
		}
		service.Name = name(path, service.Name, "pagerduty", service.URL+" "+service.RoutingKey)
	}
}

func (d *decoder) requireOrFile(section, key string) {
	if !d.given(join(section, key)) && !d.given(join(section, key+"File")) {
		d.fail(section, "needs %s or %sFile", key, key)
	}
}

// readSecretOf sets a key from the file that its twin names, and returns the path of the one that gave the value.
// Its errors leave out the file's name, which may be the secret itself under the wrong key.
func (d *decoder) readSecretOf(section, key string, value *string, file string) (from string) {
	if file == "" {
		return join(section, key)
	}
	from = join(section, key+"File")
	d.exclude(section, key+"File", key)
	var err error
	if *value, err = ReadSecret(file); err != nil {
		d.fail(from, "%s", strings.ReplaceAll(err.Error(), file, "the file"))
	}
	return from
}
