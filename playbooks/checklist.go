package playbooks

import (
	"github.com/upgradebot/upgradebot/playbooks/internal/preflight"
	"github.com/upgradebot/upgradebot/playbooks/internal/rehearsal"
	"github.com/upgradebot/upgradebot/triage"
)

// Checklist returns what to check before an update, for [triage.Options.Checklist].
func Checklist() []*triage.Precheck {
	return []*triage.Precheck{
		preflight.Operators,
		rehearsal.Precheck,
	}
}
