package config

import (
	"slices"

	"github.com/upgradebot/upgradebot/triage"
)

// Route sends some clusters' messages to a channel of their own.
type Route struct {
	// The clusters that it takes; all, if empty.
	Clusters Selector `yaml:"clusters"`
	// The severities that it takes. If empty: all, and the messages that follow an upgrade.
	Severities []triage.Severity `yaml:"severities" is:"severity"`
	// The id of the channel.
	Channel string `yaml:"channel" is:"channel" required:"true"`
	// Replaces the top-level onCall for this route.
	OnCall []string `yaml:"onCall" is:"person"`
}

// Visibility lets some channels see some clusters.
type Visibility struct {
	// Channel ids. "*" is every channel, direct messages and the App Home tab.
	Channels []string `yaml:"channels" is:"channels" required:"true"`
	// The clusters that they see.
	Clusters Selector `yaml:"clusters" required:"true"`
}

const everyChannel = "*"

// Destination is where a message goes, and whom a reminder there mentions.
type Destination struct {
	Channel string
	OnCall  []string // user ids (U…, W…) and group ids (S…)
}

// Route says where a cluster's message goes. The severity is empty for a
// message that is no finding. A route is passed over if its channel may not
// see the cluster; slack.channel takes the rest, so that nothing goes unsaid.
func (c *Config) Route(name string, labels map[string]string, severity triage.Severity) Destination {
	for _, route := range c.Routes {
		if !route.Clusters.Matches(name, labels) || !emptyOrHas(route.Severities, severity) || !c.Visible(route.Channel, name, labels) {
			continue
		}
		if route.OnCall == nil {
			return Destination{route.Channel, c.OnCall}
		}
		return Destination{route.Channel, route.OnCall}
	}
	return Destination{c.Slack.Channel, c.OnCall}
}

// Visible reports whether a channel may see a cluster. The empty channel is
// the App Home tab, which sees what every channel may. Once there are rules, a
// channel sees only what they give it; slack.channel sees all until one names it.
func (c *Config) Visible(channel, name string, labels map[string]string) bool {
	if len(c.Visibility) == 0 || channel == c.Slack.Channel && !c.hasRuleFor(channel) {
		return true
	}
	return slices.ContainsFunc(c.Visibility, func(rule Visibility) bool {
		applies := slices.Contains(rule.Channels, channel) || slices.Contains(rule.Channels, everyChannel)
		return applies && rule.Clusters.Matches(name, labels)
	})
}

func (c *Config) hasRuleFor(channel string) bool {
	return slices.ContainsFunc(c.Visibility, func(rule Visibility) bool { return slices.Contains(rule.Channels, channel) })
}

// Channels lists every channel that the bot posts to, sorted.
func (c *Config) Channels() []string {
	channels := []string{c.Slack.Channel}
	for _, route := range c.Routes {
		channels = append(channels, route.Channel)
	}
	for _, digest := range c.Digests {
		channels = append(channels, digest.Channel)
	}
	for _, team := range c.Owners.Teams {
		if team.Channel != "" {
			channels = append(channels, team.Channel)
		}
	}
	slices.Sort(channels)
	return slices.Compact(channels)
}

// emptyOrHas is the rule of every filter in the config: an empty one lets all through.
func emptyOrHas[T comparable](filter []T, value T) bool {
	return len(filter) == 0 || slices.Contains(filter, value)
}
