package addsteps

import (
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/lazy"
	"skillrun/internal/text/term"
)

// minKeptPercent is the percentage of the author's words that a draft must still have. Steps
// replace the sentences about order and delegation, so it is well below all of them.
const minKeptPercent = 75

const maxQuoteBytes = 200

// lostFields names each key of the frontmatter that the draft drops or changes.
func lostFields(before, after *definition.Skill) (problems []string) {
	for _, field := range before.Frontmatter {
		same := func(f syntax.Field) bool {
			return f.Is(field.Key.Value) && slices.Equal(strings.Fields(f.Raw.Value), strings.Fields(field.Raw.Value))
		}
		if !slices.ContainsFunc(after.Frontmatter, same) {
			problems = append(problems, fmt.Sprintf("the draft drops or changes `%s` in the frontmatter; keep it as the author wrote it", field.Key.Value))
		}
	}
	return problems
}

// Scripts without spaces are counted by the character.
var word = lazy.Regexp(`[\p{Han}\p{Hiragana}\p{Katakana}]|[^\PL\p{Han}\p{Hiragana}\p{Katakana}]+|\pN+`)

func words(text string) []string { return word().FindAllString(strings.ToLower(text), -1) }

// lostProse returns a problem for a draft that leaves out much of the text, wherever it puts the rest.
func lostProse(before, after *definition.Skill) []string {
	const maxQuotes = 5
	drafted := map[string]int{}
	for _, w := range words(after.Preamble.Value + "\n" + textOf(after.Steps)) {
		drafted[w]++
	}
	all, kept := 0, 0
	var quotes []string
	for line := range strings.Lines(before.Preamble.Value) {
		wanted, found := words(line), 0
		for _, w := range wanted {
			if drafted[w] > 0 {
				drafted[w]--
				found++
			}
		}
		all += len(wanted)
		kept += found
		if 2*found < len(wanted) && len(quotes) < maxQuotes {
			quotes = append(quotes, "\n  "+term.Cut(strings.TrimSpace(line), maxQuoteBytes))
		}
	}
	if 100*kept >= minKeptPercent*all {
		return nil
	}
	return []string{fmt.Sprintf("the draft keeps only %d%% of the author's words, and must keep %d%%; put back what it shortens or leaves out%s",
		100*kept/all, minKeptPercent, strings.Join(quotes, ""))}
}

func textOf(steps []*syntax.Step) string {
	var parts []string
	for _, step := range steps {
		parts = append(parts, step.Heading.Value, step.Text.Value, textOf(step.Steps))
		for _, key := range step.Keys {
			parts = append(parts, key.Raw.Value)
		}
	}
	return strings.Join(parts, "\n")
}
