package standing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// Headline returns the verdict, to follow the cluster's name. It claims no more than was checked.
func Headline(d *triage.Diagnosis) string {
	r := cmp.Or(d.Readiness, &triage.Readiness{})
	update := "the next update"
	if r.Target != "" {
		update = "the update to " + r.Target
	}
	switch Of(d, false) {
	case Unknown:
		return "too little could be read to tell about " + update
	case Blocked:
		if r.Target == "" && len(r.Patch) == 0 {
			update = "the next minor update"
		}
		return update + " would be blocked"
	}
	verdict := "nothing blocks " + update
	unchecked, warnings := Checks(d, triage.Unchecked), len(Checks(d, triage.Warn))
	if len(unchecked) > 0 || len(d.BlindSpots) > 0 {
		verdict = "in what was checked, " + verdict
	}
	var caveats []string
	if warnings > 0 {
		caveats = append(caveats, triage.Count(warnings, "warning"))
	}
	if len(unchecked) > 0 {
		caveats = append(caveats, "unchecked: "+describe.Names(Titles(unchecked), 2))
	}
	if len(caveats) > 0 {
		verdict += " (" + strings.Join(caveats, "; ") + ")"
	}
	return verdict
}

// Worst returns the result by which to colour the headline.
func Worst(d *triage.Diagnosis) triage.CheckResult {
	switch standing := Of(d, false); {
	case standing == Unknown:
		return triage.Unchecked
	case standing == Blocked && (d.Readiness.Target != "" || len(d.Readiness.Patch) > 0):
		return triage.Fail
	case Of(d, true) != Ready || len(d.BlindSpots) > 0:
		return triage.Warn
	}
	return triage.Pass
}

// Titles returns the checks' titles.
func Titles(checks []triage.ReadinessCheck) (titles []string) {
	for _, check := range checks {
		titles = append(titles, check.Title)
	}
	return titles
}

// Cost says what the update will take, or returns "".
func Cost(r *triage.Readiness) string {
	if r.Estimate == nil {
		return ""
	}
	// The times that it comes from are no finer than this.
	took, step := time.Duration(r.Estimate.Minutes)*time.Minute, 30*time.Minute
	if took > 8*step {
		step *= 2
	}
	return fmt.Sprintf("%s, about %s (%s).", triage.Count(r.Estimate.Reboots, "reboot"), triage.Age(max(took.Round(step), step)), r.Estimate.Basis)
}

// Offers names the releases of each minor, the newest first, and which of them is the newest without a risk.
func Offers(r *triage.Readiness, most int) (lines []string) {
	for rest := r.Releases; len(rest) > 0; {
		n := slices.IndexFunc(rest[1:], func(other triage.OfferedRelease) bool { return !triage.SameMinor(other.Version, rest[0].Version) }) + 1
		if n == 0 {
			n = len(rest)
		}
		lines, rest = append(lines, offer(rest[:n], most)), rest[n:]
	}
	return lines
}

func offer(releases []triage.OfferedRelease, most int) string {
	var names []string
	var safe string
	for _, release := range releases {
		name := release.Version
		if len(release.Risks) > 0 || !release.Recommended {
			name += " (risk)"
		} else if safe == "" {
			safe = name
		}
		names = append(names, name)
	}
	switch {
	case safe == "":
		return describe.Names(names, most) + ". None is without a risk."
	case len(names) == 1:
		return safe + ", without a risk."
	}
	return describe.Names(names, most) + ". The newest without a risk is " + safe + "."
}

// Exposure says whether a risk applies.
func Exposure(risk triage.UpdateRisk) string {
	words := map[string]string{triage.Exposed: "applies to this cluster", triage.NotExposed: "does not apply", triage.ExposureUnknown: "may apply"}[risk.Exposure]
	if risk.Accepted && risk.Exposure != triage.NotExposed {
		return words + ", and is accepted"
	}
	return words
}

// NextStep says which step of a far update is next, or returns the zero step.
func NextStep(d *triage.Diagnosis) triage.NextStep {
	if d.Readiness == nil || d.Readiness.Plan == nil || d.Readiness.Plan.Next() < 0 {
		return triage.NextStep{}
	}
	plan := d.Readiness.Plan
	step := plan.Steps[plan.Next()].NextStep
	step.Text = fmt.Sprintf("On the way to %s, step %d of %d is next. %s", plan.To, plan.Next()+1, len(plan.Steps), step.Text)
	return step
}
