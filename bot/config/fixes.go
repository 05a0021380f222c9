package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// Fixes is the policy for everything that writes to a cluster.
type Fixes struct {
	// Offers no buttons and writes nothing. Commands are still printed.
	ReadOnly bool `yaml:"readOnly"`
	// How long a button stays valid.
	OfferExpiry time.Duration `yaml:"offerExpiry" default:"4h" min:"1"`
	// How long an approval may wait to be applied; 2m at most.
	LapseAfter time.Duration `yaml:"lapseAfter" default:"2m" min:"1"`
	// The most fixes applied to one cluster in an hour.
	MaxPerHour int `yaml:"maxPerHour" default:"6" min:"1"`
	// Offers a button even where Argo CD, Flux or an ACM policy governs the field.
	AllowGitOps bool `yaml:"allowGitOps"`
	// The dangerous fixes to offer, by id. Each is off until it is named here.
	AllowDangerous []string `yaml:"allowDangerous" is:"fix"`
	// Fixes that let through what somebody already asked for.
	Routine Tier `yaml:"routine" default:"{approvals: 1, confirm: false}"`
	// Fixes that start reboots or an update that were being held. Takes the keys of routine.
	Disruptive Tier `yaml:"disruptive" default:"{approvals: 1, confirm: true}"`
	// Fixes that touch etcd's CRD or a leader lock. Takes the keys of routine.
	Dangerous Tier `yaml:"dangerous" default:"{approvals: 2, confirm: true}"`
	// Exceptions by cluster, label or fix. For each setting, the first matching rule that gives it wins.
	Rules []FixRule `yaml:"rules"`
	// Maintenance windows. A fix that any window covers is applied only while one of them is open.
	Windows []Window `yaml:"windows"`
	// Spans in which no fix is applied, whatever the windows say.
	Freezes []Freeze `yaml:"freezes"`
}

// Tier is what it takes to apply a fix of one risk.
type Tier struct {
	// How many different approvers must click.
	Approvals int `yaml:"approvals" min:"1"`
	// Asks for confirmation in a dialog.
	Confirm bool `yaml:"confirm"`
}

// FixRule changes the policy for some fixes on some clusters.
type FixRule struct {
	// The clusters that it covers; all, if empty.
	Clusters Selector `yaml:"clusters"`
	// The fixes that it covers, by id; all, if empty.
	Fixes []string `yaml:"fixes" is:"fix"`
	// The risks that it covers; all, if empty.
	Risks []triage.Risk `yaml:"risks" is:"risk"`
	// Replaces the top-level approvers. [] is nobody.
	Approvers []string `yaml:"approvers" is:"person"`
	// Replaces the number of approvers that the risk asks for.
	Approvals *int `yaml:"approvals" min:"1"`
	// Replaces the risk's confirm setting.
	Confirm *bool `yaml:"confirm"`
	// Turns these fixes off.
	Disabled *bool `yaml:"disabled"`
}

// Policy is what it takes to apply one fix to one cluster.
type Policy struct {
	Off           string   // why the fix is not offered; empty if it is
	Users, Groups []string // who may approve; nobody if both are empty
	Approvals     int      // how many different people must
	Confirm       bool     // whether a dialog asks first
}

// FixPolicy returns the policy for a fix on a cluster. FixesClosed says
// whether it may be applied at a given time.
func (c *Config) FixPolicy(name string, labels map[string]string, fix string, risk triage.Risk) Policy {
	tier, needsNaming := c.Fixes.tier(risk)
	approvers, disabled := c.Approvers, false
	for _, rule := range slices.Backward(c.Fixes.Rules) {
		if !rule.Clusters.Matches(name, labels) || !emptyOrHas(rule.Fixes, fix) || !emptyOrHas(rule.Risks, risk) {
			continue
		}
		if rule.Approvers != nil {
			approvers = rule.Approvers
		}
		override(&tier.Approvals, rule.Approvals)
		override(&tier.Confirm, rule.Confirm)
		override(&disabled, rule.Disabled)
	}
	policy := Policy{Approvals: tier.Approvals, Confirm: tier.Confirm}
	policy.Users, policy.Groups = SplitPeople(approvers)
	switch {
	case c.Fixes.ReadOnly:
		policy.Off = "the bot is in read-only mode"
	case disabled:
		policy.Off = fmt.Sprintf("the config turns off %s for %s", fix, name)
	case needsNaming && !slices.Contains(c.Fixes.AllowDangerous, fix):
		policy.Off = fmt.Sprintf("%s is dangerous, and off until fixes.allowDangerous names it", fix)
	}
	return policy
}

// tier treats a risk that it does not know as dangerous.
func (f *Fixes) tier(risk triage.Risk) (tier Tier, needsNaming bool) {
	switch risk {
	case triage.Routine:
		return f.Routine, false
	case triage.Disruptive:
		return f.Disruptive, false
	default:
		return f.Dangerous, true
	}
}

func override[T any](setting, with *T) {
	if with != nil {
		*setting = *with
	}
}

// SplitPeople tells the user ids in a list from the user group ids.
func SplitPeople(ids []string) (users, groups []string) {
	for _, id := range ids {
		if strings.HasPrefix(id, "S") {
			groups = append(groups, id)
		} else {
			users = append(users, id)
		}
	}
	return users, groups
}
