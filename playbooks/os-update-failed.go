package playbooks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/configsource"
	"github.com/upgradebot/upgradebot/playbooks/internal/daemon"
	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/imagepull"
	"github.com/upgradebot/upgradebot/playbooks/internal/nodehealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var osUpdateFailed = &triage.Playbook{
	ID:    "os-update-failed",
	Title: "A node cannot move to the new OS",
	Doc: `Fires when a node's daemon cannot pull or rebase to the OS image, or the node booted back into the old OS. It tells a layered package and a full disk from a failed pull, and behind a mirror or a proxy it names that. Where the daemon's reason states no cause, it takes the cause from the daemon's log or, in a must-gather, from rpm-ostree's journal. It names the MachineConfig that sets the extension, kernel argument or image in the error.

An error in its first minutes is a note, since the daemon retries.

Each finding says what to mend. The daemon then goes on by itself.`,
	Reads: slices.Concat(daemon.Reads, imagepull.Reads, configsource.Reads),
	Run: func(c *triage.Cluster) []triage.Finding {
		return daemon.Report(c, daemon.Degraded(c, daemon.OSUpdateFailed), osUpdateKey, func(f *triage.Finding, who string, lead daemon.DegradedNode) {
			describeOSUpdate(f, c, who, lead)
			daemon.BlameConfig(f, c, lead)
		})
	},
}

func osUpdateKey(n daemon.DegradedNode) string {
	switch {
	case n.Error.Kind != nil:
		return n.Error.Kind.ID
	case wording.OldOS.In(n.Reason):
		return "old-os"
	}
	return n.Key()
}

func describeOSUpdate(f *triage.Finding, c *triage.Cluster, who string, n daemon.DegradedNode) {
	e := n.Error
	step := triage.NextStep{Text: "Compare the error with the node's deployments.", Command: nodehealth.Command(n.Node, "rpm-ostree", "status")}
	switch {
	case e.Is(errtext.DiskFull):
		f.Summary, step.Text = e.After(who+" ran out of disk space for the new OS")+".", "Free space in /sysroot and /boot."
		step.Command = nodehealth.Command(n.Node, "df", "-h", "/sysroot", "/boot")
	case e.Is(errtext.PackageConflict):
		f.Summary, step.Text = e.After(who+" cannot rebase to the new OS, since a layered package cannot be resolved")+".", e.Advice()
	case wording.OldOS.In(n.Reason):
		f.Summary, step.Text = who+" booted back into the old OS.", "Read the journal of ostree-finalize-staged from the boot before, to see why the new deployment was dropped."
		if step.Command = nodehealth.Command(n.Node, "journalctl", "--no-pager", "-b", "-1", "-u", "ostree-finalize-staged"); e.Kind != nil {
			f.Summary = n.After(who + " booted back into the old OS")
		}
	case wording.Image.In(n.Text()) && slices.Contains([]errtext.Class{errtext.Answered, errtext.Certificate, errtext.Unreachable}, e.Class()):
		pull := imagepull.Explain(c, wording.Image.First(n.Text()), cmp.Or(n.Logged.Value, n.Reason))
		f.Summary, f.Evidence, step = who+" cannot pull the OS image: "+pull.Why, append(f.Evidence, pull.Evidence...), triage.NextStep{Text: pull.Advice}
		// Behind a mirror the loudest error may be the upstream registry's, which nobody expects to reach.
		if !strings.Contains(pull.Why, e.Clause) && !wording.ViaMirror.In(n.Text()) {
			f.Summary += " (" + e.Clause + ")"
		}
		f.Summary += "."
	default:
		if f.Summary = n.After(who + " failed to rebase to the new OS"); e.Kind != nil {
			step.Text = e.Advice()
		}
	}
	f.NextSteps = []triage.NextStep{step, daemon.LogStep(n.Node)}
	if e.Kind == nil {
		quoteOSTree(f, c, n)
	}
}

// quoteOSTree adds the error that the daemon's reason leaves out, from the node's journal.
func quoteOSTree(f *triage.Finding, c *triage.Cluster, n daemon.DegradedNode) {
	// An error of an earlier update says nothing of this one.
	if n.Since.IsZero() {
		return
	}
	unit, since := "rpm-ostreed", n.Since.Add(-c.Patience().Retry)
	if wording.OldOS.In(n.Reason) {
		// The new OS is put in place as the node shuts down, a reboot before the daemon can notice.
		unit, since = "ostree-finalize-staged", n.Since.Add(-c.Patience().Reboot)
	}
	line, found := nodehealth.LastInJournal(c, n.Node, unit, since, wording.OSTreeError.In)
	if !found {
		return
	}
	f.Evidence = append(f.Evidence, line)
	f.Summary = strings.TrimSpace(f.Summary + " " + nodehealth.JournalSays(c, line))
	if e := errtext.ReadLog(c, line.Value); e.Kind != nil {
		f.NextSteps[0].Text = e.Advice()
	}
}
