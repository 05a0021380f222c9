package triage

import (
	"slices"
	"strings"
	"unicode"

	configv1 "github.com/openshift/api/config/v1"
)

// Dozens of patterns are matched against a condition's message, so a flood is cut.
const (
	longestMessage = 32 << 10 // that is read whole
	keptOfFlood    = 8 << 10  // shared between its parts
	keptOfPart     = 512      // at the least
)

// shortenMessages replaces the ClusterVersion and the operators with copies whose floods are cut.
func (c *core) shortenMessages() {
	c.version = new(*c.version)
	c.version.Status.Conditions = shortened(c.version.Status.Conditions)
	c.operators = slices.Clone(c.operators)
	for i, operator := range c.operators {
		if slices.ContainsFunc(operator.Status.Conditions, floods) {
			c.operators[i] = new(*operator)
			c.operators[i].Status.Conditions = shortened(operator.Status.Conditions)
		}
	}
}

func floods(condition configv1.ClusterOperatorStatusCondition) bool {
	return len(condition.Message) > longestMessage
}

// shortened gives each controller's part of a long message its share, so that one's flood does not hide another's error.
func shortened(conditions []configv1.ClusterOperatorStatusCondition) []configv1.ClusterOperatorStatusCondition {
	conditions = slices.Clone(conditions)
	for i, condition := range conditions {
		if !floods(condition) {
			continue
		}
		// Masking comes first: a cut could part a credential from the words that give it away.
		_, parts := unionParts(Mask(condition.Message))
		share := max(keptOfFlood/len(parts), keptOfPart)
		for j, part := range parts {
			parts[j] = bothEnds(part, share)
		}
		conditions[i].Message = strings.Join(parts, "\n")
	}
	return conditions
}

// bothEnds drops the middle of a text, since an error is at the start of a flood or, more often, its end. It cuts between words,
// as half a name would be another object's.
func bothEnds(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	inWord := func(r rune) bool { return r > unicode.MaxASCII || isNameByte(byte(r)) || r == '/' }
	return strings.TrimRightFunc(text[:limit/4], inWord) + " … " + strings.TrimLeftFunc(text[len(text)-limit*3/4:], inWord)
}
