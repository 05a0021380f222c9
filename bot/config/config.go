// Package config reads the bot's config file and answers questions about it:
// where a message goes, who sees a cluster, who may approve a fix and when.
//
// The comments on the fields are also the text of config.schema.json and of
// the tables in docs/config.md; `make generate` rewrites both.
package config

import (
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

//go:generate go test -run NotStale -update

// Config is a whole config file, with defaults filled in and paths made
// absolute. It is never changed after Load, so goroutines may share it.
type Config struct {
	// The workspace, and how to reach it.
	Slack Slack `yaml:"slack" required:"true"`
	// The clusters to watch. An entry names one cluster or finds many.
	Clusters []ClusterSource `yaml:"clusters" required:"true"`
	// Slack users (U…) and user groups (S…) who may approve fixes. Nobody, if empty.
	Approvers []string `yaml:"approvers" is:"person"`
	// Which fixes are offered, to whom and when.
	Fixes Fixes `yaml:"fixes"`
	// When a cluster at rest is polled.
	Poll Schedule `yaml:"poll" default:"@every 1m"`
	// The other rates and limits of polling.
	Polling Polling `yaml:"polling"`
	// How long a finding must last before it is posted.
	Grace time.Duration `yaml:"grace" default:"5m"`
	// How long each step of an update may take before it counts as stuck.
	Patience triage.Patience `yaml:"patience"`
	// What is posted, and how often people are reminded of it.
	Incidents Incidents `yaml:"incidents"`
	// Slack users and groups mentioned when a blocker goes unacknowledged.
	OnCall []string `yaml:"onCall" is:"person"`
	// Where messages go. The first route that matches wins; the rest go to slack.channel.
	Routes []Route `yaml:"routes"`
	// URLs that are told of incidents. Every one that matches gets the event.
	Webhooks []Webhook `yaml:"webhooks"`
	// PagerDuty services that are paged for incidents. Every one that matches gets the event.
	PagerDuty []PagerDuty `yaml:"pagerDuty"`
	// Which channels see which clusters. With no rules, every channel sees all of them.
	Visibility []Visibility `yaml:"visibility"`
	// Scheduled summaries of the fleet.
	Digests []Digest `yaml:"digests"`
	// The teams that own workloads. Each is told when its own will hold up an update.
	Owners Owners `yaml:"owners"`
	// The zone of every schedule, window and freeze that names none.
	TimeZone Zone `yaml:"timeZone" default:"UTC"`
	// A folder of the site's own YAML playbooks.
	Playbooks string `yaml:"playbooks" is:"path"`
	// A SQLite file, or a postgres:// URL for several replicas.
	Store string `yaml:"store" default:"upgradebot.db"`
	// A file that holds the PostgreSQL URL, to keep its password out of the config.
	StoreURLFile string `yaml:"storeURLFile" is:"path"`
	// How long finished incidents and upgrades are kept.
	Retention time.Duration `yaml:"retention" default:"90d" min:"1"`
	// How long audit records are kept. For ever, if 0.
	AuditRetention time.Duration `yaml:"auditRetention" default:"0"`
	// The host:port that serves metrics, health and readiness. No port is opened, if empty.
	Listen string `yaml:"listen" is:"address"`
	// A URL that is pinged only while polls and delivery both work.
	DeadManURL string `yaml:"deadManURL" is:"url"`
	// A file that holds the dead-man URL, to keep it out of the config.
	DeadManURLFile string `yaml:"deadManURLFile" is:"path"`
}

// Polling holds the rates and limits beside the idle rate.
type Polling struct {
	// The time between polls of a cluster that is updating, if shorter than poll.
	Upgrading time.Duration `yaml:"upgrading" default:"20s" min:"1"`
	// The time between deep passes, which run the checks that no symptom prompts.
	Deep time.Duration `yaml:"deep" default:"1h" min:"1"`
	// The deadline of one poll of one cluster.
	Timeout time.Duration `yaml:"timeout" default:"30s" min:"1"`
	// How often the config, the kubeconfigs and a hub's Secrets are read again.
	Reload time.Duration `yaml:"reload" default:"30s" min:"1"`
}

// Incidents says what opens a thread and how it is followed up.
type Incidents struct {
	// The least severity that opens a thread.
	MinSeverity triage.Severity `yaml:"minSeverity" default:"warning" is:"severity"`
	// How long a blocker may go unacknowledged before the first reminder. No reminders, if 0.
	RemindAfter time.Duration `yaml:"remindAfter" default:"30m"`
	// The time between later reminders.
	RemindEvery time.Duration `yaml:"remindEvery" default:"2h" min:"1"`
	// The most reminders that one incident gets.
	MaxReminders int `yaml:"maxReminders" default:"3"`
	// A finding that returns within this time keeps its thread.
	FlapWindow time.Duration `yaml:"flapWindow" default:"1h"`
	// The same cause on this many clusters at once is one message.
	GroupAt int `yaml:"groupAt" default:"5" min:"2"`
}

// Digest is one scheduled summary.
type Digest struct {
	// Tells this digest from the others, across restarts. Made from the channel and schedule, if empty.
	Name string `yaml:"name"`
	// The channel that gets it; slack.channel, if empty.
	Channel string `yaml:"channel" is:"channel"`
	// When it is sent.
	Schedule Schedule `yaml:"schedule" required:"true"`
	// The zone of the schedule.
	TimeZone Zone `yaml:"timeZone"`
	// The clusters that it covers; all, if empty.
	Clusters Selector `yaml:"clusters"`
	// A release, such as 4.19.12. The digest then says which of its clusters are ready for it.
	Target string `yaml:"target" is:"release"`
}
