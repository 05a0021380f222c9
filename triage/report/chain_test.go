package report_test

import (
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/report"
)

func TestTheChainIsOneLineInTextAndMarkdown(t *testing.T) {
	d := pausedMaster()
	f := &d.Findings[0]
	f.Chain = []triage.Link{{Object: f.Subject}, {Object: f.Explains[0]}, {Object: triage.VersionRef}}
	r := report.Triage(d, report.Options{})
	for _, got := range []string{text(t, r, report.Terminal{}), markdown(t, r)} {
		if !strings.Contains(got, "MachineConfigPool → operator machine-config → the update waits\n") {
			t.Errorf("no chain in\n%s", got)
		}
	}
}
