package expression

import (
	"unicode/utf8"

	"github.com/expr-lang/expr/vm/runtime"
)

// Places in a text are counted in characters, as len counts. expr's own are bytes, so
// its text[:200] can cut a character in two.

// slice takes a part of a text or a list.
func slice(args ...any) (any, error) {
	if text, ok := args[0].(string); ok && utf8.RuneCountInString(text) < len(text) {
		return string(runtime.Slice([]rune(text), args[1], args[2]).([]rune)), nil
	}
	return runtime.Slice(args[0], args[1], args[2]), nil
}

// inCharacters converts the place that a search finds.
func inCharacters(name string, search func(text, part string) int) func(args ...any) (any, error) {
	return NewFunction(name, func(text, part string) int {
		at := search(text, part)
		if at < 0 {
			return at
		}
		return utf8.RuneCountInString(text[:at])
	}).call
}
