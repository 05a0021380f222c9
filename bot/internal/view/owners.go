package view

import (
	"slices"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/internal/rollup"
	"github.com/upgradebot/upgradebot/triage"
)

// Notice is what a team is told about one cluster.
type Notice struct {
	Cluster string
	Team    config.Team
	// Release is the update's target or, unless Updating is set, the release that the cluster stays at.
	Release  string
	Updating bool
	// Holding tells a drain that is held now from an update that will be.
	Holding  bool
	Problems []triage.Problem
}

// mostWithCommands is how many problems a notice may have and still give each its commands.
const mostWithCommands = 3

// OwnerNotice says what a team has to change, and where.
func OwnerNotice(n Notice) *Document {
	icon, holds := "🟡 ", "may hold up"
	if n.Holding {
		icon, holds = "🔴 ", "holds up"
	} else if slices.ContainsFunc(n.Problems, func(p triage.Problem) bool { return p.Result == triage.Fail }) {
		holds = "will hold up"
	}
	what := "a config rollout"
	if n.Updating {
		what = "the update to " + name(n.Release)
	}
	d := &Document{title: icon + name(n.Cluster) + ": your workload " + holds + " " + what}
	d.add(chat.Para(append(chat.Line{chat.Text("For " + name(n.Team.Name))}, mentions(": ", n.Team.Mention...)...)...))
	for _, p := range n.Problems {
		text, commands := sentence(p.Summary), []chat.Block{}
		for _, step := range p.NextSteps {
			text += "\n" + sentence(step.Text)
			commands = append(commands, commandBlock(oc.Context(n.Cluster).AddTo(step.Command)))
		}
		if len(n.Problems) <= mostWithCommands {
			d.add(append([]chat.Block{chat.Para(chat.Text(text))}, commands...)...)
		} else {
			d.list("What to change", []chat.Line{{chat.Text(text)}})
		}
	}
	return d
}

// WithOwners adds to the first page of a cluster's check the teams that own its problems. It mentions nobody.
func (d *Document) WithOwners(problems []rollup.Problem) *Document {
	var owners Document
	owners.addSection(rollup.Fleet{Clusters: []rollup.Cluster{{Problems: problems}}}.Owners(false))
	end := slices.IndexFunc(d.rows, func(r row) bool { return r.startsPage })
	if end < 0 {
		end = len(d.rows)
	}
	d.rows = slices.Insert(d.rows, end, owners.rows...)
	return d
}
