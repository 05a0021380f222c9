package view

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/triage"
)

// SupportCase is what a vendor asks for first about an incident.
type SupportCase struct {
	Incident store.Incident
	Cluster  store.Cluster
	// Capture is zero if none was taken. Limit is the most that is kept of one.
	Capture  store.Capture
	Limit    int
	HideLogs bool
}

// Message is the direct message that the files follow.
func (s SupportCase) Message() chat.Message {
	inc, title := s.Incident, "Support case for "+name(s.Cluster.Name)
	fact := func(label string, value chat.Span) chat.Line { return chat.Line{chat.Text(label + ": "), value} }
	version := name(inc.Version)
	if inc.Target != "" && inc.Target != inc.Version {
		version = move(inc.Version, inc.Target)
	}
	facts := []chat.Line{
		fact("Cluster ID", chat.Code(name(cmp.Or(s.Cluster.ID, "not known")))),
		fact("Version", chat.Text(cmp.Or(version, "not known"))),
		fact("Platform", chat.Text(name(cmp.Or(s.Capture.Platform, "not known")))),
		fact("Began", chat.Time(inc.Began())),
	}
	if inc.Resolved() {
		facts = append(facts, fact("Ended", chat.Time(inc.ResolvedAt)))
	}
	return chat.New(title,
		chat.Para(chat.Bold("📦 "+title)),
		chat.Para(chat.Bold("Cause: "), chat.Text(sentence(inc.Summary))),
		chat.List(facts...),
		chat.Para(chat.Text("Support will ask for a must-gather:")),
		chat.Pre(s.command("oc adm must-gather")),
		chat.Para(s.aboutCapture()...))
}

func (s SupportCase) command(words string) string {
	return words + " " + triage.Command(oc.Context(s.Cluster.Name)...)
}

func (s SupportCase) aboutCapture() chat.Line {
	instead := chat.Line{chat.Text(" For the cluster as it is now: "), chat.Code(s.command("upgradebot capture"))}
	if s.Capture.TakenAt.IsZero() {
		return append(chat.Line{chat.Text("The bot has no capture of this incident.")}, instead...)
	}
	line := chat.Line{chat.Text("The capture was taken "), chat.Time(s.Capture.TakenAt)}
	if len(s.Capture.Gzipped) == 0 {
		size := chat.Textf(", but not kept: it had %.1f MiB, and the limit is %d MiB.", float64(s.Capture.Size)/(1<<20), s.Limit>>20)
		return slices.Concat(line, chat.Line{size}, instead)
	}
	line = append(line, chat.Text(". "), chat.Code("upgradebot triage FILE"), chat.Text(" replays it. Credentials are masked, and names and addresses are not."))
	if len(s.Incident.PastCauses) > 0 {
		line = append(line, chat.Text(" The cause has changed since the incident opened."))
	}
	if s.HideLogs {
		line = append(line, chat.Text(" Logs are left out (slack.hideLogs)."))
	}
	return line
}

// CaptureName is the name of the capture's file.
func (s SupportCase) CaptureName() string {
	return "capture-" + name(unfitForFileName.ReplaceAllString(s.Cluster.Name, "-")) + s.Capture.TakenAt.UTC().Format("-20060102-1504") + ".json"
}

// FilesMissing follows a support case whose files Slack did not take.
func FilesMissing(files []chat.File, failure error) chat.Message {
	var names []string
	for _, f := range files {
		names = append(names, f.Name)
	}
	why := failure.Error() + ". Press Support case again."
	if errors.Is(failure, chat.ErrMissingScope) {
		why = "the app lacks the scope files:write. Ask a Slack admin to add it, and press Support case again."
	}
	return chat.Say(fmt.Sprintf("⚠️ I could not attach %s: %s", strings.Join(names, " and "), why))
}

// SupportCaseSent answers the click.
func SupportCaseSent(cluster string, whole bool) chat.Message {
	text := "📦 I sent you the support case for " + name(cluster) + " by direct message."
	if !whole {
		text += " Files are missing from it, and it says why."
	}
	return chat.Say(text)
}

// SupportCaseRefused answers somebody who is not among a cluster's approvers.
func SupportCaseRefused(cluster string, approvers []string) chat.Message {
	who := chat.Line{chat.Text("The config names none.")}
	if len(approvers) > 0 {
		who = mentions("Ask ", approvers...)
	}
	return chat.Say("Nothing was sent. Only full members who are approvers of " + name(cluster) + " can get its support case.").With(chat.Para(who...))
}

// SupportCaseFailed keeps an internal error in the log. What Slack wants done is no secret.
func SupportCaseFailed(err error) chat.Message {
	text := "The support case could not be sent, and the bot's log has the cause."
	if remedy := chat.Remedy(err); remedy != "" {
		text += " To mend it, " + remedy + "."
	}
	return chat.Say(text)
}
