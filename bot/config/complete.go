package config

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// complete fills in the defaults that depend on other keys, and checks what no
// single value shows.
func (d *decoder) complete(c *Config) {
	c.Slack.APIURL = strings.TrimSuffix(c.Slack.APIURL, "/") + "/"
	c.Poll.setZone(c.TimeZone)
	d.completeStore(c)
	d.readFileOf("deadManURL", "deadManURLFile", &c.DeadManURL, c.DeadManURLFile)
	if c.DeadManURLFile != "" && c.DeadManURL != "" {
		if err := checkFormat("url", c.DeadManURL); err != nil {
			d.fail("deadManURLFile", "%v", err)
		}
	}
	if c.Fixes.LapseAfter > 2*time.Minute {
		d.fail("fixes.lapseAfter", "must be 2m or less")
	}
	d.completeDigests(c)
	d.checkTeams(c)
	d.completeReceivers(c)
	d.completeCalendar(c)
	for i, route := range c.Routes {
		d.checkSeesSomething(c, fmt.Sprintf("routes[%d].channel", i), route.Channel)
	}
	named := map[string]string{}
	for i, source := range c.Clusters {
		path := fmt.Sprintf("clusters[%d]", i)
		d.checkSource(path, source)
		inherit(&c.Clusters[i].Patience, c.Patience)
		if first, taken := named[strings.ToLower(source.Name)]; taken && source.Name != "" {
			d.fail(path+".name", "%q is also the name of the cluster on line %d", source.Name, d.lines[first])
		}
		named[strings.ToLower(source.Name)] = path
	}
}

// inherit fills the waits that an entry leaves out from the top-level ones.
func inherit(own *triage.Patience, general triage.Patience) {
	for field, wait := range reflect.ValueOf(own).Elem().Fields() {
		if wait.IsZero() {
			wait.Set(reflect.ValueOf(general).FieldByIndex(field.Index))
		}
	}
}

func (d *decoder) completeStore(c *Config) {
	d.readFileOf("store", "storeURLFile", &c.Store, c.StoreURLFile)
	switch {
	case c.UsesPostgres():
	case c.StoreURLFile != "":
		if len(d.problems) == 0 {
			d.fail("storeURLFile", "%s does not hold a postgres:// URL", c.StoreURLFile)
		}
	case strings.Contains(c.Store, "://"):
		d.fail("store", "expected the path of a SQLite file, or a postgres:// URL")
	default:
		c.Store = d.absolute(c.Store)
	}
}

// UsesPostgres reports whether Store is a PostgreSQL URL and not a SQLite file.
func (c *Config) UsesPostgres() bool {
	return strings.HasPrefix(c.Store, "postgres://") || strings.HasPrefix(c.Store, "postgresql://")
}

// readFileOf sets a key from the file that its twin names.
func (d *decoder) readFileOf(key, fileKey string, value *string, file string) {
	if file == "" {
		return
	}
	d.exclude("", fileKey, key)
	var err error
	if *value, err = ReadSecret(file); err != nil {
		d.fail(fileKey, "%v", err)
	}
}

func (d *decoder) completeDigests(c *Config) {
	named := map[string]string{}
	for i := range c.Digests {
		digest, path := &c.Digests[i], fmt.Sprintf("digests[%d]", i)
		digest.Channel = cmp.Or(digest.Channel, c.Slack.Channel)
		digest.TimeZone = cmp.Or(digest.TimeZone, c.TimeZone)
		digest.Name = cmp.Or(digest.Name, digest.Channel+" "+digest.Schedule.String())
		digest.Schedule.setZone(digest.TimeZone)
		if first, taken := named[digest.Name]; taken {
			d.fail(path, "needs a name that tells it from the digest on line %d", d.lines[first])
		}
		named[digest.Name] = path
		d.checkSeesSomething(c, path+".channel", digest.Channel)
	}
}

func (d *decoder) completeCalendar(c *Config) {
	for i := range c.Fixes.Windows {
		window := &c.Fixes.Windows[i]
		window.TimeZone = cmp.Or(window.TimeZone, c.TimeZone)
	}
	for i := range c.Fixes.Freezes {
		freeze := &c.Fixes.Freezes[i]
		freeze.TimeZone = cmp.Or(freeze.TimeZone, c.TimeZone)
		if start, end := freeze.span(); !start.Before(end) {
			d.fail(fmt.Sprintf("fixes.freezes[%d].until", i), "the freeze ends before it starts")
		}
	}
}

func (d *decoder) checkSeesSomething(c *Config, path, channel string) {
	if len(c.Visibility) > 0 && channel != c.Slack.Channel && !c.hasRuleFor(channel) && !c.hasRuleFor(everyChannel) {
		d.fail(path, "%s may see no cluster; add it to a rule under visibility", channel)
	}
}

func (d *decoder) checkSource(path string, source ClusterSource) {
	if source.InCluster {
		d.exclude(path, "inCluster", "kubeconfig", "context", "server")
	}
	d.exclude(path, "server", "kubeconfig", "context")
	d.exclude(path, "secrets", "name", "id", "fix")
	d.exclude(path+".fix", "tokenFile", "kubeconfig", "context")
	manyContexts, manyFiles := IsGlob(source.Context), IsGlob(strings.TrimPrefix(source.Kubeconfig, d.dir))
	switch {
	case source.Name == "" && source.Secrets == nil && (source.InCluster || source.Server != ""):
		d.fail(path, `the key "name" is missing`)
	case source.Server != "" && source.TokenFile == "":
		d.fail(path+".server", "needs a tokenFile beside it")
	case (manyContexts || manyFiles) && (source.Name != "" || source.ID != "" || source.Secrets != nil):
		d.fail(path, "a glob finds many clusters, so it cannot go with name, id or secrets")
	case source.Fix != nil && *source.Fix == FixCredential{}:
		d.fail(path+".fix", "needs a kubeconfig, a context or a tokenFile")
	case source.Fix != nil && source.Fix.Kubeconfig == "" && source.Fix.Context != "" && (source.InCluster || source.Server != ""):
		d.fail(path+".fix.context", "needs a kubeconfig beside it")
	}
}

// exclude refuses any of the others beside key.
func (d *decoder) exclude(section, key string, others ...string) {
	for _, other := range others {
		if d.given(join(section, key)) && d.given(join(section, other)) {
			d.fail(join(section, other), "cannot go with %s (line %d)", key, d.lines[join(section, key)])
		}
	}
}
