package preflight

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/upgradebot/upgradebot/internal/versions"
	"github.com/upgradebot/upgradebot/playbooks/internal/addon"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/triage"
)

// PlanReads lists what [Plan] may read.
var PlanReads = slices.Concat(addon.Kinds, updategate.Reads)

// mostHops is more than all of OpenShift 4.
const mostHops = 30

// Plan returns the steps to a target that is several minor updates away. With no such target, it returns those of
// a control-plane-only update that the channel and the paused pools show to be under way.
func Plan(c *triage.Cluster) *triage.Plan {
	pools := lists.Filter(c.Pools(), func(pool *mcfgv1.MachineConfigPool) bool {
		return !triage.RequiredForUpgrade(pool) && c.PoolProgress(pool).Total > 0
	})
	p := planner{c: c, from: c.Completed(), to: c.Target(), pools: pools, paused: lists.Filter(pools, func(pool *mcfgv1.MachineConfigPool) bool { return pool.Spec.Paused })}
	if hops := versions.Hops(p.from, p.to); hops > mostHops || hops < 2 && !p.midway() {
		return nil
	}
	onlyControlPlane := versions.ControlPlaneOnly(p.from, p.to)
	for hop := range versions.Hops(p.from, p.to) {
		minor := versions.MinorAfter(p.from, p.to, hop+1)
		p.updateAddOns(minor)
		switch {
		case !onlyControlPlane:
			p.setChannel("stable", minor)
		case hop == 0:
			p.setChannel("eus", p.to)
			p.setPaused(true, len(p.paused) == len(pools) || p.reached(p.to))
		}
		p.passGates(minor)
		p.update(minor)
	}
	if onlyControlPlane {
		p.setPaused(false, p.reached(p.to) && len(p.paused) == 0)
	}
	return &triage.Plan{To: p.to, Steps: p.steps}
}

type planner struct {
	c             *triage.Cluster
	from, to      string
	pools, paused []*mcfgv1.MachineConfigPool
	steps         []triage.PlanStep
}

// midway takes both ends from the channel, if pools are paused for the update that it leads to.
func (p *planner) midway() bool {
	to, eus := strings.CutPrefix(p.c.Version().Spec.Channel, "eus-")
	major, minor, known := triage.Minor(to)
	left := versions.Hops(p.from, to)
	if !eus || !known || len(p.paused) == 0 || left < 0 || left > 2 || left == 0 && !p.skipsTwoMinors() {
		return false
	}
	if p.from = fmt.Sprintf("%d.%d", major, minor-2); !triage.SameMinor(p.to, to) {
		p.to = to
	}
	return true
}

// skipsTwoMinors reports a paused pool that has waited since before the control plane reached its present minor.
func (p *planner) skipsTwoMinors() bool {
	history := p.c.Version().Status.History
	i := slices.IndexFunc(history, func(entry configv1.UpdateHistory) bool { return !triage.SameMinor(entry.Version, p.from) })
	return i > 0 && slices.ContainsFunc(p.paused, func(pool *mcfgv1.MachineConfigPool) bool {
		return p.c.LeftBehind(pool) && triage.PoolCondition(pool, mcfgv1.MachineConfigPoolUpdated).LastTransitionTime.Time.Before(history[i-1].StartedTime.Time)
	})
}

func (p *planner) reached(minor string) bool { return versions.Hops(p.c.Completed(), minor) <= 0 }

func (p *planner) begun(minor string) bool { return versions.Hops(current(p.c), minor) <= 0 }

func (p *planner) add(done bool, text string, command ...string) {
	p.steps = append(p.steps, triage.PlanStep{NextStep: triage.NextStep{Text: text, Command: triage.Command(command...)}, Done: done})
}

// updateAddOns comes before each hop, since an operator's next version may itself need the hop before.
func (p *planner) updateAddOns(minor string) {
	capping := lists.Filter(addon.Installed(p.c), func(o addon.Operator) bool { return !o.Allows(minor, 0) })
	switch {
	case len(capping) > 0 && !p.begun(minor):
		names := lists.Map(capping, func(o addon.Operator) string { return o.Name })
		p.add(false, "Update the add-on operators that do not allow "+minor+": "+sentence.List(names)+".", "oc", "get", "subscriptions.operators.coreos.com", "-A")
	case p.begun(minor) || addon.AllRead(p.c):
		p.add(true, "Update the add-on operators that do not allow "+minor+".")
	default:
		p.add(false, "Check that the add-on operators allow "+minor+". They could not be read.")
	}
}

// setChannel leaves a cluster with no channel, or with one that names no minor as OKD's do, as it is.
func (p *planner) setChannel(kind, release string) {
	channel := p.c.Version().Spec.Channel
	has, minor, _ := strings.Cut(channel, "-")
	if _, _, named := triage.Minor(minor); !named {
		return
	}
	if kind != "eus" && has != "eus" {
		kind = has
	}
	// A channel also has the minor before its own, and an EUS channel the two before.
	ahead := versions.Hops(release, minor)
	wanted := kind + "-" + minorOf(release)
	p.add(p.begun(release) || channel == wanted || kind != "eus" && has == "eus" && 0 <= ahead && ahead <= 1, "Set the channel to "+wanted+".", "oc", "adm", "upgrade", "channel", wanted)
}

func (p *planner) setPaused(paused, done bool) {
	if len(p.pools) == 0 {
		return
	}
	names := lists.Map(p.pools, (*mcfgv1.MachineConfigPool).GetName)
	text := "Resume " + sentence.List(names) + ". Each of those nodes reboots once."
	if paused {
		text = "Let every pool finish, then pause " + sentence.List(names) + "."
	}
	p.add(done, text, slices.Concat([]string{"oc", "patch", "machineconfigpool"}, names, []string{"--type", "merge", "-p", fmt.Sprintf(`{"spec":{"paused":%t}}`, paused)})...)
}

func (p *planner) passGates(minor string) {
	text := "Pass the gates for " + minor
	switch {
	case p.begun(minor):
		p.add(true, text+".")
	case versions.Hops(p.c.Completed(), minor) > 1 || p.c.Updating():
		p.add(false, text+". They show once the hop before has finished.")
	case !updategate.AdminGatesRead(p.c):
		p.add(false, text+". The admin gates could not be read.", "oc", "adm", "upgrade")
	default:
		closed := slices.Sorted(maps.Keys(updategate.Unacknowledged(p.c)))
		for _, gate := range updategate.Closed(p.c) {
			if gate.Operator != "" {
				closed = append(closed, "operator "+gate.Operator)
			} else if len(closed) == 0 {
				closed = append(closed, "the ClusterVersion's Upgradeable condition")
			}
		}
		p.add(len(closed) == 0, strings.TrimSuffix(text+": "+sentence.List(closed), ": ")+".", "oc", "adm", "upgrade")
	}
}

func (p *planner) update(minor string) {
	var release string
	for _, offered := range p.c.Version().Status.AvailableUpdates {
		if triage.SameMinor(offered.Version, minor) && !versions.Older(offered.Version, release) {
			release = offered.Version
		}
	}
	if triage.SameMinor(p.to, minor) && p.to != minor {
		release = p.to
	}
	switch {
	case p.reached(minor):
		p.add(true, "Update to "+minor+".")
	case p.begun(minor):
		p.add(false, "Wait until the update to "+current(p.c)+" has finished.")
	case release == "":
		p.add(false, "Update to a release of "+minor+" that is recommended then.", "oc", "adm", "upgrade")
	default:
		p.add(false, "Update to "+release+".", "oc", "adm", "upgrade", "--to", release)
	}
}
