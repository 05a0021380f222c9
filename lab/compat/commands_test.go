package compat

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage/report"
)

const exitOK, exitBlocked, exitUnknown = 0, 1, 2

func TestCommandsAndFlagsAreKept(t *testing.T) {
	eachRelease(t, func(t *testing.T, old, current version) {
		keeps(t, commandLines(t, old), commandLines(t, current), "upgradebot fix --wait defaults to 15s")
	})
}

var (
	flagHelp    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( \S+)?  .*?(?:\(default ("[^"]*"|\S+)\))?$`)
	commandHelp = regexp.MustCompile(`(?m)^  ([a-z][\w-]*) `)
)

// commandLines reads a command's flags from its help, and those of the commands below it.
func commandLines(t *testing.T, v version, command ...string) []string {
	name := strings.Join(append([]string{"upgradebot"}, command...), " ")
	_, help, _ := strings.Cut(v.run(t, exitOK, slices.Concat(command, []string{"--help"})...), "Usage:")
	promises := []string{name}
	for _, match := range flagHelp.FindAllStringSubmatch(help, -1) {
		short, flag, takesValue, byDefault := match[1], name+" "+match[2], match[3] != "", match[4]
		if takesValue {
			promises = append(promises, flag+" VALUE")
		} else {
			promises = append(promises, flag)
		}
		if short != "" {
			promises = append(promises, flag+" is also "+short)
		}
		if byDefault != "" {
			promises = append(promises, flag+" defaults to "+byDefault)
		}
		if match[2] == "--output" {
			formats, _, _ := strings.Cut(v.run(t, exitOK, slices.Concat([]string{"__complete"}, command, []string{"--output", ""})...), ":")
			for format := range strings.FieldsSeq(formats) {
				promises = append(promises, flag+" "+format)
			}
		}
	}
	_, below, _ := strings.Cut(help, "Available Commands:\n")
	below, _, _ = strings.Cut(below, "\n\n")
	for _, match := range commandHelp.FindAllStringSubmatch(below, -1) {
		promises = append(promises, commandLines(t, v, slices.Concat(command, match[1:])...)...)
	}
	return promises
}

func catalogue(t *testing.T, v version) (playbookIDs, fixIDs []string) {
	for _, entry := range decode[[]report.PlaybookEntry](t, v.run(t, exitOK, "playbooks", "-o", "json")) {
		playbookIDs = append(playbookIDs, entry.ID)
		for _, fix := range entry.Fixes {
			fixIDs = append(fixIDs, fix.ID)
		}
	}
	return playbookIDs, slices.Compact(slices.Sorted(slices.Values(fixIDs)))
}

func TestPlaybookIDsAreKept(t *testing.T) {
	eachRelease(t, func(t *testing.T, old, current version) {
		before, _ := catalogue(t, old)
		after, _ := catalogue(t, current)
		keeps(t, before, after, "paused-pool")
	})
}

// A withdrawn fix leaves the catalogue, but its id is still refused as a fix and not as bad usage.
func TestFixIDsAreKept(t *testing.T) {
	eachRelease(t, func(t *testing.T, old, current version) {
		kubeconfig := kube.Kubeconfig(t, kube.Serving(t, scenario.Healthy(time.Now())).Config())
		flags := []string{"--dry-run", "--kubeconfig", kubeconfig, "--journal", t.TempDir() + "/fixes.jsonl"}
		current.run(t, exitUnknown, append([]string{"fix", "no-such-fix"}, flags...)...)
		_, ids := catalogue(t, old)
		for _, id := range ids {
			current.run(t, exitBlocked, append([]string{"fix", id}, flags...)...)
		}
	})
}

func TestTheFieldsOfVersionAreKept(t *testing.T) {
	eachRelease(t, func(t *testing.T, old, current version) {
		fields := func(v version) []string {
			return slices.Collect(maps.Keys(decode[map[string]any](t, v.run(t, exitOK, "version", "-o", "json"))))
		}
		keeps(t, fields(old), fields(current), "version")
	})
}
