package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Owners says whom to tell when a workload holds up an update.
type Owners struct {
	// The label or annotation of a Namespace whose value names its team.
	Key string `yaml:"key" required:"true"`
	// The teams that can be reached. Any other value is ignored.
	Teams []Team `yaml:"teams" required:"true"`
}

// Team is the owner of some namespaces.
type Team struct {
	// The value of the label or annotation.
	Name string `yaml:"name" required:"true"`
	// The channel where it is told; the cluster's own, if empty.
	Channel string `yaml:"channel" is:"channel"`
	// Slack user groups and users that its messages mention.
	Mention []string `yaml:"mention" is:"person"`
}

// Team finds a team by its name, in any letter case.
func (o Owners) Team(name string) (Team, bool) {
	if i := slices.IndexFunc(o.Teams, func(t Team) bool { return strings.EqualFold(t.Name, strings.TrimSpace(name)) }); i >= 0 {
		return o.Teams[i], true
	}
	return Team{}, false
}

// TeamOf returns the name of the listed team that a Namespace names, or "". A label goes before an annotation.
func (o Owners) TeamOf(labels, annotations map[string]string) string {
	team, _ := o.Team(cmp.Or(labels[o.Key], annotations[o.Key]))
	return team.Name
}

// TeamChannel says where a team is told about a cluster, or "" if it cannot be. Where its own channel
// may not see the cluster, only a mention in the cluster's channel is left.
func (c *Config) TeamChannel(team Team, name string, labels map[string]string) string {
	switch {
	case team.Channel != "" && c.Visible(team.Channel, name, labels):
		return team.Channel
	case len(team.Mention) > 0:
		return c.Route(name, labels, "").Channel
	}
	return ""
}

func (d *decoder) checkTeams(c *Config) {
	for i, team := range c.Owners.Teams {
		path := fmt.Sprintf("owners.teams[%d]", i)
		if _, taken := (Owners{Teams: c.Owners.Teams[:i]}).Team(team.Name); taken {
			d.fail(path+".name", "%q is listed twice", team.Name)
		}
		if team.Channel != "" {
			d.checkSeesSomething(c, path+".channel", team.Channel)
		} else if len(team.Mention) == 0 {
			d.fail(path, "needs a channel, or somebody to mention")
		}
	}
}
