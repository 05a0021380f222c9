package errtext

import (
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
)

var (
	fatal      = lazily(`(?i)^(?:\S+Z )?(?:F\d{4} |panic:|fatal\b)|level"?[=:]"?(?:fatal|panic)|"command failed"`)
	failure    = lazily(`(?i)^(?:\S+Z )?E\d{4} |\b(?:error|err|failed|fatal|cannot|unable|denied|invalid|forbidden)\b`)
	stackFrame = lazily(`^(?:\S+Z )?(?:\t|goroutine \d|created by |[\w./*()-]+\(.*\)$)`)
)

// lastErrors is how far back a log's errors still belong to its end. Programs print harmless ones as they start.
const lastErrors = 5

// ReadLog is Read for what a container printed. Where logs are hidden, it keeps only the kind of error and the names of objects.
func ReadLog(c *triage.Cluster, line string) Error {
	e := Read(line)
	if c.HidesLogs() {
		return Error{Kind: e.Kind, Name: e.Name, Objects: e.Objects, rejected: e.rejected}
	}
	return e
}

// Failure reports whether a log line tells of an error.
func Failure(line string) bool { return failure().MatchString(line) }

// Fatal reports whether a log line is marked as the last that its program will print.
func Fatal(line string) bool { return fatal().MatchString(line) }

// LastLine returns the line of a log that most likely says why the program stopped: the one marked fatal, or the
// most specific of its last errors.
func LastLine(lines []string) string {
	var last string
	var errors []string
	for _, line := range slices.Backward(lines) {
		switch {
		case strings.TrimSpace(line) == "" || stackFrame().MatchString(line) && !Fatal(line):
			continue
		case Fatal(line):
			return strings.TrimSpace(line)
		case len(errors) < lastErrors && (Failure(line) || last == "" && Read(line).Kind != nil):
			errors = append(errors, line)
		}
		if last == "" {
			last = line
		}
	}
	if len(errors) > 0 {
		last = errors[MostSpecific(errors)]
	}
	return strings.TrimSpace(last)
}

// MostSpecific returns the index of the message that says most: the first, among equals.
func MostSpecific(messages []string) (index int) {
	var best Error
	for i, message := range messages {
		if e := Read(message); e.MoreSpecific(best) {
			index, best = i, e
		}
	}
	return index
}
