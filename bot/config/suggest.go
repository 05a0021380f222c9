package config

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Suggest returns the candidate that a mistyped word most likely stands for,
// or "" if none is close.
func Suggest(word string, candidates []string) string {
	word = strings.ToLower(word)
	length := utf8.RuneCountInString(word)
	best, limit := "", min(length, max(2, length/3)+1)
	for _, candidate := range candidates {
		if length >= len(candidate)+limit { // spares a very long word the comparison
			continue
		}
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); distance < limit {
			best, limit = candidate, distance
		}
	}
	return best
}

// choices ends the error about a word that is none of the candidates.
func choices(word string, candidates []string) string {
	if closest := Suggest(word, candidates); closest != "" {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	return "the choices are " + strings.Join(candidates, ", ")
}
