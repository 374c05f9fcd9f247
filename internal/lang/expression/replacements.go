package expression

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/vm/runtime"

	"skillrun/internal/lang/shape"
)

// replacements stand in for some of expr's built-ins.
var replacements = map[string]func(args ...any) (any, error){
	// expr's versions have no fixed order.
	"keys":    inKeyOrder("keys", func(key string, _ any) any { return key }),
	"values":  inKeyOrder("values", func(_ string, value any) any { return value }),
	"toPairs": inKeyOrder("toPairs", func(key string, value any) any { return []any{key, value} }),

	// expr's versions count bytes, although its len counts characters.
	"indexOf":     inCharacters("indexOf", strings.Index),
	"lastIndexOf": inCharacters("lastIndexOf", strings.LastIndex),

	// expr's versions can overflow.
	"sum": sum,
	"abs": abs,
	"int": toInt,

	// expr's versions lose digits, or bytes that are not UTF-8.
	"string":   func(args ...any) (any, error) { return shape.Printed(args[0]), nil },
	"fromJSON": NewFunction("fromJSON", shape.ParseJSON).call,
	"float":    toFloat,
	"ceil":     rounding(builtin.Ceil),
	"floor":    rounding(builtin.Floor),
	"round":    rounding(builtin.Round),
	"upper":    byCharacter("upper", strings.ToUpper),
	"lower":    byCharacter("lower", strings.ToLower),

	"toJSON": NewFunction("toJSON", toJSON).call, // expr's escapes HTML
	"uniq":   NewFunction("uniq", uniq).call,     // expr's takes quadratic time
}

func inKeyOrder(name string, item func(key string, value any) any) func(args ...any) (any, error) {
	return NewFunction(name, func(object map[string]any) []any {
		list := make([]any, len(object))
		for i, key := range slices.Sorted(maps.Keys(object)) {
			list[i] = item(key, object[key])
		}
		return list
	}).call
}

func inCharacters(name string, search func(text, part string) int) func(args ...any) (any, error) {
	return NewFunction(name, func(text, part string) int {
		at := search(text, part)
		if at < 0 {
			return at
		}
		return utf8.RuneCountInString(text[:at])
	}).call
}

func toFloat(args ...any) (any, error) {
	if digits, ok := args[0].(json.Number); ok {
		return digits.Float64()
	}
	return builtin.Float(args[0]), nil
}

func rounding(round func(any) any) func(args ...any) (any, error) {
	return func(args ...any) (any, error) {
		switch args[0].(type) {
		case int, json.Number:
			return args[0], nil
		}
		return shape.Normalize(round(args[0]))
	}
}

func byCharacter(name string, change func(string) string) func(args ...any) (any, error) {
	return NewFunction(name, func(text string) string {
		if utf8.ValidString(text) {
			return change(text)
		}
		characters := strings.Split(text, "")
		for i, c := range characters {
			if utf8.ValidString(c) {
				characters[i] = change(c)
			}
		}
		return strings.Join(characters, "")
	}).call
}

// slice stands in for x[from:to], with which expr can cut a character in two.
func slice(args ...any) (any, error) {
	if text, ok := args[0].(string); ok && utf8.RuneCountInString(text) < len(text) {
		if !utf8.ValidString(text) { // as runes, its stray bytes would be lost
			return strings.Join(runtime.Slice(strings.Split(text, ""), args[1], args[2]).([]string), ""), nil
		}
		return string(runtime.Slice([]rune(text), args[1], args[2]).([]rune)), nil
	}
	return runtime.Slice(args[0], args[1], args[2]), nil
}

func toJSON(value any) (string, error) {
	var indented bytes.Buffer
	err := json.Indent(&indented, []byte(shape.JSON(value)), "", "  ")
	return indented.String(), err
}

func uniq(list []any) []any {
	seen := make(map[string]bool, len(list))
	return slices.DeleteFunc(slices.Clone(list), func(item any) bool {
		key := shape.JSON(item)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
