package triage

import (
	"cmp"
	"slices"
)

// longestValue keeps a flood of text from one cluster out of stores and messages.
const longestValue = 2000

// tidy is the one place where a diagnosis is made fit to show: credentials masked, times in UTC, no nil lists.
func (d *Diagnosis) tidy() {
	d.Findings = tidyFindings(d.Findings)
	d.Unexplained = tidyFindings(d.Unexplained)
	d.Waiting = slices.Clone(d.Waiting)
	for i := range d.Waiting {
		d.Waiting[i].Message = tidyText(d.Waiting[i].Message)
	}
	d.BlindSpots = orEmpty(d.BlindSpots)
	for i := range d.BlindSpots {
		d.BlindSpots[i].Why = tidyText(d.BlindSpots[i].Why)
	}
}

func tidyFindings(findings []Finding) []Finding {
	findings = slices.Clone(findings) // a precheck that was left behind may still read them
	for i := range findings {
		f := &findings[i]
		f.Summary, f.Since = tidyText(f.Summary), f.Since.UTC()
		f.Details, f.NextSteps, f.Evidence = unique(f.Details), unique(f.NextSteps), unique(f.Evidence)
		for j := range f.Details {
			f.Details[j] = tidyText(f.Details[j])
		}
		for j := range f.NextSteps {
			f.NextSteps[j].Text = tidyText(f.NextSteps[j].Text)
		}
		for j := range f.Evidence {
			e := &f.Evidence[j]
			e.Value, e.Since = tidyText(e.Value), e.Since.UTC()
			if e.Command == "" && e.Manager != "" {
				e.Command = e.Object.OC("get", "-o", "yaml", "--show-managed-fields")
			}
			e.Command = cmp.Or(e.Command, e.Object.OC("get", "-o", "yaml"))
		}
		f.AlsoAffects = slices.DeleteFunc(unique(f.AlsoAffects), func(r Ref) bool { return r == f.Subject })
		f.Explains, f.Chain = unique(f.Explains), orEmpty(f.Chain)
		f.Fixes, f.Withheld = sortOut(f.Fixes)
		f.Consequences = tidyFindings(f.Consequences)
	}
	return orEmpty(findings)
}

func sortOut(fixes []Fix) (offered, withheld []Fix) {
	seen := map[[2]string]bool{}
	for _, fix := range fixes {
		key := [2]string{fix.ID, fix.Command}
		switch {
		case seen[key]:
		case fix.Withheld == "":
			offered = append(offered, fix)
		default:
			withheld = append(withheld, fix)
		}
		seen[key] = true
	}
	return orEmpty(offered), withheld
}

func tidyText(text string) string { return Clip(Mask(text), longestValue) }

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func unique[T comparable](list []T) []T {
	kept := make([]T, 0, len(list))
	seen := make(map[T]bool, len(list))
	for _, item := range list {
		if !seen[item] {
			seen[item] = true
			kept = append(kept, item)
		}
	}
	return kept
}
