package describe

import (
	"slices"

	"github.com/upgradebot/upgradebot/triage"
)

// partlyRead words an unknown verdict. Where only one of the core lists is missing, the others still say much.
func partlyRead(d *triage.Diagnosis) string {
	lists := map[string]string{triage.Operators.Kind: "operators", triage.Pools.Kind: "machine config pools", triage.Nodes.Kind: "nodes"}
	unread := slices.DeleteFunc(slices.Clone(d.BlindSpots), func(spot triage.BlindSpot) bool { return !spot.Core })
	if len(unread) != 1 || lists[unread[0].Kind] == "" {
		return "too little could be read to tell"
	}
	missing := "the " + lists[unread[0].Kind] + " could not be read; "
	if d.Upgrade != nil || d.Version == "" || len(d.Progress.Nodes)+len(d.Waiting)+len(d.Findings)+len(d.Unexplained) > 0 {
		return missing + "the rest shows no blocker"
	}
	return missing + "the rest is healthy at " + d.Version
}
