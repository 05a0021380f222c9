package view

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	mostRisks = 5
	// A longer address is shortened, and so cannot be a link.
	maxAddress = 200
)

// HappenedBefore is the reply that names the known risks of a cluster's update, and the other clusters that had the cause.
// It mentions nobody, and has no blocks if there is nothing to say.
func HappenedBefore(cluster string, risks []triage.UpdateRisk, precedents []store.Precedent) chat.Message {
	var known, elsewhere []chat.Line
	for _, exposure := range []struct{ is, words string }{{triage.Exposed, "was exposed"}, {triage.ExposureUnknown, "may have been exposed"}} {
		for _, risk := range risks {
			if risk.Exposure == exposure.is {
				known = append(known, chat.Line{
					chat.Bold(name(risk.Name)), chat.Textf(" (%s %s). %s ", name(cluster), exposure.words, sentence(risk.Message)), riskAddress(risk.URL),
				})
			}
		}
	}
	for _, p := range precedents {
		elsewhere = append(elsewhere, precedentLine(p))
	}
	const title = "It has happened before"
	var blocks []chat.Block
	if len(known) > 0 {
		blocks = append(blocks, chat.Para(chat.Text("Known risks when this update began. They may have nothing to do with this cause.")), chat.List(firstLines(known, mostRisks)...))
	}
	if len(elsewhere) > 0 {
		blocks = append(blocks, chat.Para(chat.Text("The same cause on other clusters, newest first:")), chat.List(elsewhere...))
	}
	if len(blocks) == 0 {
		return chat.Message{}
	}
	return chat.New(title, chat.Para(chat.Bold(title))).With(blocks...)
}

// riskAddress is a link only if it leads to Red Hat, since it comes from the cluster.
func riskAddress(address string) chat.Span {
	u, err := url.Parse(address)
	if err == nil && len(address) <= maxAddress && u.Scheme == "https" && u.User == nil && redHatHost.MatchString(u.Host) {
		return chat.Link(u.String(), u.String())
	}
	return chat.Text(shorten(address, maxAddress))
}

var redHatHost = regexp.MustCompile(`^(([a-z0-9-]+\.)*redhat\.com|redhat\.atlassian\.net)$`)

func precedentLine(p store.Precedent) chat.Line {
	end := "resolved after " + triage.Age(p.ResolvedAt.Sub(p.Began()))
	switch {
	case !p.Resolved():
		end = "still open when this was posted"
	case p.Fix == "":
		end += ", with no fix by the bot"
	case p.InTerminal:
		end += ", by the fix “" + name(p.Fix) + "” from a terminal"
	default:
		end += ", by the fix “" + name(p.Fix) + "”"
	}
	line := slices.Concat(chat.Line{chat.Bold(name(p.Cluster)), chat.Text(", "), chat.Time(p.Began()), chat.Text(": " + end + ".")}, threadLink(p.Link))
	if p.Note.Summary != "" {
		line = append(line, chat.Textf("\nLast note, by %s: %s", name(cmp.Or(p.Note.UserName, p.Note.User)), sentence(p.Note.Summary)))
	}
	return line
}
