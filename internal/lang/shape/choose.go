package shape

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
)

// Choose returns the choice that a model's word stands for. The word may be in another letter case, have other separators
// between its letters, or be decorated, as in **Critical**. One that could stand for two choices stands for none.
func Choose(word string, choices []string) (choice string, ok bool) {
	const maxDecorations = 12
	for range maxDecorations {
		if slices.Contains(choices, word) {
			return word, true
		}
		folded := fold(word)
		if alike := slices.DeleteFunc(slices.Clone(choices), func(c string) bool { return fold(c) != folded }); len(alike) == 1 {
			return alike[0], true
		}
		bare := undecorate(word)
		if bare == word {
			break
		}
		word = bare
	}
	return "", false
}

// undecorate takes one layer off a word: spaces, a pair of marks or a full stop. A mark on one side only, as in A*, may mean something.
func undecorate(word string) string {
	if bare := strings.TrimSpace(word); bare != word {
		return bare
	}
	var quoted string
	if strings.HasPrefix(word, `"`) && json.Unmarshal([]byte(word), &quoted) == nil {
		return quoted
	}
	for _, pair := range []string{"**", "__", "``", "''", "[]"} {
		if len(word) > 2 && word[0] == pair[0] && word[len(word)-1] == pair[1] {
			return word[1 : len(word)-1]
		}
	}
	return strings.TrimSuffix(word, ".")
}

// fold spells in_progress, In Progress and inProgress alike.
func fold(word string) string {
	runes := []rune(strings.ToLower(word))
	var folded strings.Builder
	for i, r := range runes {
		betweenLetters := i > 0 && i < len(runes)-1 && unicode.IsLetter(runes[i-1]) && unicode.IsLetter(runes[i+1])
		if !betweenLetters || !strings.ContainsRune("_- ", r) {
			folded.WriteRune(r)
		}
	}
	return folded.String()
}
