package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/internal/describe"
	"github.com/upgradebot/upgradebot/triage"
)

// blindSpots gives each reason once, with the commands that collect what it hid.
func (r *Report) blindSpots(spots []triage.BlindSpot) {
	if len(spots) == 0 {
		return
	}
	r.section(caution, "Blind spots", "")
	shown, rest := few(r, describe.ByReason(spots), 8)
	for _, alike := range shown {
		r.hiddenBy(alike[0].Why, alike)
	}
	r.add(item, faint, rest)
}

func (r *Report) hiddenBy(why string, spots []triage.BlindSpot) {
	var things, commands []string
	for _, spot := range spots {
		things = append(things, spot.What)
		if spot.Command != "" {
			commands = append(commands, spot.Command)
		}
	}
	if len(spots) == 1 || len(commands) < len(spots) {
		r.add(item, plain, r.names("", things, 10)+": "+why)
	} else { // the commands say what is missing as well as words would
		r.add(item, plain, triage.Count(len(spots), "read")+": "+why+". To collect them:")
	}
	if !r.opts.Verbose {
		commands = mergeNamespaces(mergeNodes(commands))
	}
	shown, rest := few(r, commands, 10)
	r.nest(command, plain, strings.Join(shown, "\n"))
	r.nest(paragraph, faint, rest)
}

var (
	onOneNode      = regexp.MustCompile(` --field-selector spec\.nodeName=[\w.-]+`)
	inOneNamespace = regexp.MustCompile(`^oc (?:logs|get (?:pods|events|configmaps|[a-z]+\.(?:apps|policy|discovery\.k8s\.io))) (?:[\w./-]+ )?-n ([a-z0-9-]+) `)
)

// mergeNodes asks for all pods once, in place of those of several nodes.
func mergeNodes(commands []string) []string {
	merged := make([]string, len(commands))
	for i, command := range commands {
		merged[i] = onOneNode.ReplaceAllString(command, "")
	}
	if merged = slices.Compact(merged); len(merged) < len(commands) {
		return merged
	}
	return commands
}

// mergeNamespaces replaces several reads that "oc adm inspect" would cover with that one command.
func mergeNamespaces(commands []string) []string {
	var others, namespaces []string
	for _, command := range commands {
		if match := inOneNamespace.FindStringSubmatch(command); match != nil {
			namespaces = append(namespaces, "ns/"+match[1])
		} else {
			others = append(others, command)
		}
	}
	if len(namespaces) < 2 {
		return commands
	}
	slices.Sort(namespaces)
	return append(others, "oc adm inspect "+strings.Join(slices.Compact(namespaces), " "))
}
