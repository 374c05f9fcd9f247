package expression

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"skillrun/internal/shape"
)

// replacements stand in for those of expr's built-ins that have no fixed order, take quadratic time,
// count bytes, escape HTML or overflow.
var replacements = map[string]func(args ...any) (any, error){
	"keys":    inKeyOrder("keys", func(key string, _ any) any { return key }),
	"values":  inKeyOrder("values", func(_ string, value any) any { return value }),
	"toPairs": inKeyOrder("toPairs", func(key string, value any) any { return []any{key, value} }),
	"toJSON":  toJSON,
	"uniq":    NewFunction("uniq", uniq).call,
	"sum":     sum,
	"abs":     abs,
	"int":     toInt,

	"indexOf":     inCharacters("indexOf", strings.Index),
	"lastIndexOf": inCharacters("lastIndexOf", strings.LastIndex),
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

func toJSON(args ...any) (any, error) {
	value, err := shape.Normalize(args[0])
	if err != nil {
		return nil, err
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(value)
	return strings.TrimSuffix(b.String(), "\n"), err
}

func uniq(list []any) []any {
	seen := make(map[string]bool, len(list))
	return slices.DeleteFunc(slices.Clone(list), func(item any) bool {
		key := shape.Text([]any{item}) // in a list, so that "1" and 1 differ
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
