package secret

import (
	"cmp"
	"strings"

	"skillrun/internal/text/lazy"
)

// reference matches ${NAME}, by which a file refers to a value that it should not contain.
var reference = lazy.Regexp(`\$\{(?:env:)?([A-Za-z_]\w*)(:-[^}]*)?\}`)

// Variables returns the names that text refers to as ${NAME} or ${NAME:-default}.
func Variables(text string) []string {
	var names []string
	for _, match := range reference().FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// Expand replaces each ${NAME} and ${NAME:-default}. Missing is the first name with neither a value nor a default.
func Expand(text string, getenv func(string) string) (expanded, missing string) {
	expanded = reference().ReplaceAllStringFunc(text, func(written string) string {
		match := reference().FindStringSubmatch(written)
		name, fallback := match[1], match[2]
		value := getenv(name)
		if value == "" && fallback == "" {
			missing = cmp.Or(missing, name)
		}
		return cmp.Or(value, strings.TrimPrefix(fallback, ":-"))
	})
	return expanded, missing
}
