package triage

import (
	"slices"
	"strings"
)

// withoutOmissions lets a source say once what it never holds. Its own blind spot, whose reason goes on from that of
// a failed read with ", which", stands for that read, unless it bears on a finding.
func (c *core) withoutOmissions(spots []BlindSpot, unexplained []Finding) []BlindSpot {
	if len(unexplained) > 0 { // any read might have explained it
		return spots
	}
	omitted := map[string]bool{}
	for _, spot := range spots {
		if why, _, goesOn := strings.Cut(spot.Why, ", which "); goesOn && spot.Kind == "" {
			omitted[why] = true
		}
	}
	return slices.DeleteFunc(spots, func(spot BlindSpot) bool {
		_, prompted := c.reader.prompted.Load(spot.Kind)
		return omitted[spot.Why] && !spot.Core && spot.Kind != LogKind && !prompted
	})
}
