package engine

import (
	"fmt"
	"testing"
)

func TestGatesSayWhy(t *testing.T) {
	tr := try(t.Context(), t, compile(t, steps(
		"## n | value: 3",
		"## e | for: x in n > 2 ? [1, 2] : [] | when: x != 1 | value: x == n ? 0 : 1",
		"## r | when: len(e) == 1 | until: round == 2 | max: 2 | > A",
		"## f | until: f == '' | max: 1 | on_error: continue | > break",
	)), Options{Runner: literal})
	var got []string
	for _, e := range tr.events {
		if e.Kind == Gated {
			got = append(got, fmt.Sprintf("%s %s %s: %t, %s", e.Path, e.Title, e.Condition, e.Holds, e.Message))
		}
	}
	equal(t, "the gates", got, []string{
		"e ? n > 2: true, n = 3 > 2",
		"e[0] when x != 1: false, x = 1",
		"e[1] when x != 1: true, x = 2 != 1",
		"e[1] ? x == n: false, x = 2 != 3 (n)",
		"r when len(e) == 1: true, len(e) = 1",
		"r#1 until round == 2: false, round = 1 != 2",
		"r#2 until round == 2: true, round = 2",
		"f#1 until f == '': false, the round failed",
	})
}
