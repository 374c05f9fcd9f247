// Package suggest writes the end of a message about a name that does not exist.
package suggest

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const maxListed = 12

// Nearest returns the known name that name is most likely a misspelling of, or "".
func Nearest(name string, known []string) string {
	name = strings.ToLower(name)
	best, limit := "", min(utf8.RuneCountInString(name)/3+2, 5)
	for _, candidate := range slices.Sorted(slices.Values(known)) {
		if max(len(name)-len(candidate), len(candidate)-len(name)) > limit*utf8.UTFMax {
			continue // too different in length, and a long name is slow to compare
		}
		distance := levenshtein.ComputeDistance(name, strings.ToLower(candidate))
		if distance == 2 && sortedLetters(name) == sortedLetters(strings.ToLower(candidate)) {
			distance = 1 // two letters have changed places
		}
		if distance < limit && distance < utf8.RuneCountInString(candidate) {
			best, limit = candidate, distance
		}
	}
	return best
}

func sortedLetters(name string) string { return string(slices.Sorted(slices.Values([]rune(name)))) }

// Cure offers the nearest known name, or else lists them. It starts with its own
// punctuation, and is empty when nothing is known.
func Cure(name string, known []string) string {
	if nearest := Nearest(name, known); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	if len(known) == 0 {
		return ""
	}
	if len(known) > maxListed {
		// Names that hold the word go first, so that one who typed `review` is shown `code-review`.
		var first, rest []string
		for _, candidate := range known {
			if len(name) > 2 && strings.Contains(strings.ToLower(candidate), strings.ToLower(name)) {
				first = append(first, candidate)
			} else {
				rest = append(rest, candidate)
			}
		}
		known = slices.Concat(first, rest)
		known = append(known[:maxListed], "…")
	}
	return "; choose from " + strings.Join(known, ", ")
}
