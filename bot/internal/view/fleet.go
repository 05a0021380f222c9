package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// StaleAfter is the age from which a cluster's line says when it was polled.
const StaleAfter = 15 * time.Minute

const noClusters = "No cluster that may be shown here has been polled yet."

// Fleet is the clusters that a reader asked for and may see.
type Fleet struct {
	Clusters []store.Cluster
	// Threads holds the address of each cluster's most pressing thread.
	Threads map[string]string
	// Incidents are those that are open, the most pressing first. Other clusters' are ignored.
	Incidents []store.Incident
	// saysWho is off for a digest, which would ping each person that it names.
	saysWho bool
}

// harmful stands in for the verdict of an update that nothing holds up, but that breaks workloads as it goes.
const harmful triage.Verdict = "harmful"

func shownVerdict(c *store.Cluster) triage.Verdict {
	if c.Verdict == triage.Stuck && c.Moving {
		return harmful
	}
	return c.Verdict
}

func verdictLook(verdict triage.Verdict) (icon, words string) {
	if verdict == harmful {
		return verdictLooks[triage.Stuck].icon, "updating and breaking workloads"
	}
	return verdictLooks[verdict].icon, verdictLooks[verdict].word
}

// Status lists a fleet, worst first. scope is the selector that picked it, if any.
func Status(fleet Fleet, scope string, now time.Time) *Document {
	d := &Document{title: triage.Count(len(fleet.Clusters), "cluster")}
	if scope != "" {
		d.title += " matching " + name(scope)
	}
	fleet.saysWho = true
	d.addFleet(fleet, verdicts, now)
	return d
}

// addFleet counts every verdict, and lists the clusters that have one of those given.
func (d *Document) addFleet(fleet Fleet, listed []triage.Verdict, now time.Time) {
	if len(fleet.Clusters) == 0 {
		d.say(noClusters)
		return
	}
	d.footer = oldestPoll(fleet.Clusters, now)
	open := byCluster(fleet.Incidents)
	byVerdict := map[triage.Verdict][]*store.Cluster{}
	for _, c := range fleet.Clusters {
		if lead, found := leadIncident(&c, open[c.Name]); found && (lead.Severity == triage.Blocker || c.Verdict == triage.Unknown) {
			c.Since = lead.Began()
		}
		byVerdict[shownVerdict(&c)] = append(byVerdict[shownVerdict(&c)], &c)
	}

	var counts []string
	for _, verdict := range slices.Concat([]triage.Verdict{harmful}, verdicts) {
		if icon, words := verdictLook(verdict); len(byVerdict[verdict]) > 0 {
			counts = append(counts, fmt.Sprintf("%s %d %s", icon, len(byVerdict[verdict]), words))
		}
	}
	d.say(strings.Join(counts, " · "))
	for _, verdict := range slices.Concat([]triage.Verdict{harmful}, listed) {
		clusters := byVerdict[verdict]
		slices.SortFunc(clusters, worstFirst)
		lines := make([]chat.Line, len(clusters))
		for i, c := range clusters {
			lines[i] = append(clusterLine(c, now), threadLink(fleet.Threads[c.Name])...)
			if fleet.saysWho {
				lines[i] = append(lines[i], attention(c, open[c.Name], now)...)
			}
		}
		icon, words := verdictLook(verdict)
		d.list(icon+" "+strings.ToUpper(words[:1])+words[1:], lines)
	}
}

func oldestPoll(clusters []store.Cluster, now time.Time) chat.Line {
	oldest := slices.MinFunc(clusters, func(a, b store.Cluster) int { return a.PolledAt.Compare(b.PolledAt) })
	return freshness("The oldest poll is from ", oldest.PolledAt, now)
}

func byCluster(incidents []store.Incident) map[string][]store.Incident {
	open := map[string][]store.Incident{}
	for _, inc := range incidents {
		open[inc.Cluster] = append(open[inc.Cluster], inc)
	}
	return open
}

// leadIncident is the one that a cluster's line is about: why it cannot be read, or else its worst cause that is still seen.
func leadIncident(c *store.Cluster, open []store.Incident) (store.Incident, bool) {
	for _, inc := range open {
		if inc.ClearSince.IsZero() && (inc.Kind == store.IncidentBlind) == (c.Verdict == triage.Unknown) {
			return inc, true
		}
	}
	return store.Incident{}, false
}

// attention says who has seen to a cluster's lead incident, and does not let that hide a blocker that nobody has.
func attention(c *store.Cluster, open []store.Incident, now time.Time) chat.Line {
	lead, _ := leadIncident(c, open)
	line := slices.Concat(holder(lead), silence(lead, now))
	if len(line) == 0 {
		return nil
	}
	line[0].Text = "\n" + strings.TrimPrefix(line[0].Text, " · ")
	unattended := slices.DeleteFunc(slices.Clone(open), func(inc store.Incident) bool {
		return inc.Severity != triage.Blocker || !inc.ClearSince.IsZero() || len(holder(inc))+len(silence(inc, now)) > 0
	})
	if len(unattended) > 0 {
		line = append(line, chat.Text(" · nobody has "+triage.Count(len(unattended), "other blocker")))
	}
	return line
}

// holder says who has an incident, or is empty.
func holder(inc store.Incident) chat.Line {
	if inc.TakenBy != "" {
		return mentions(" · taken by ", inc.TakenBy)
	}
	return mentions(" · acknowledged by ", inc.AckedBy)
}

// silence says until when an incident is snoozed or planned, and by whom, or is empty.
func silence(inc store.Incident, now time.Time) (line chat.Line) {
	if inc.Snoozed(now) {
		line = slices.Concat(chat.Line{chat.Text(" · snoozed until "), chat.Time(inc.SnoozedUntil)}, mentions(" by ", inc.SnoozedBy))
	}
	if inc.Planned(now) {
		line = slices.Concat(line, chat.Line{chat.Text(" · planned until "), chat.Time(inc.PlannedUntil)}, mentions(" by ", inc.PlannedBy))
	}
	return line
}

// worstFirst orders clusters of one verdict: the longest in trouble, or the healthy with most warnings.
func worstFirst(a, b *store.Cluster) int {
	if a.Verdict == triage.Healthy {
		return cmp.Or(cmp.Compare(b.Warnings, a.Warnings), cmp.Compare(a.Name, b.Name))
	}
	return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Name, b.Name))
}

func clusterLine(c *store.Cluster, now time.Time) chat.Line {
	var facts []string
	if c.Target != "" {
		facts = append(facts, move(c.Version, c.Target), fmt.Sprintf("%d%%", c.Percent))
	} else if c.Version != "" {
		facts = append(facts, name(c.Version))
	}
	if c.Verdict != triage.Healthy {
		facts = append(facts, "for "+triage.Age(now.Sub(c.Since)))
	}
	if c.Warnings > 0 {
		facts = append(facts, triage.Count(c.Warnings, "warning"))
	}
	if age := now.Sub(c.PolledAt); age > StaleAfter {
		facts = append(facts, "last polled "+triage.Age(age)+" ago")
	}
	text := " " + strings.Join(facts, " · ")
	if c.Headline != "" {
		text += "\n" + sentence(c.Headline)
	}
	return chat.Line{chat.Bold(name(c.Name)), chat.Text(text)}
}
