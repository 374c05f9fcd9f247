package planner

import (
	"slices"
	"strings"

	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/lazy"
)

var indentedKey = lazy.Regexp(`\n[ \t]+([\pL_][\pL\pN_-]*)\??:(\s|$)`)

// refuseStrayKey reports a key that is indented too far, and would pass for more of the value
// above it. With names given, only those count as keys.
func (c *compiler) refuseStrayKey(field syntax.Field, names []string) (found bool) {
	first, _, _ := strings.Cut(field.Raw.Value, "\n")
	if first = strings.TrimSpace(first); field.Key.Value == "" || first == "" || strings.ContainsAny(first[:1], `#|>"'[{`) {
		return false
	}
	for _, m := range indentedKey().FindAllStringSubmatchIndex(field.Raw.Value, -1) {
		if key := field.Raw.Slice(m[2], m[3]); names == nil || slices.Contains(names, key.Value) {
			c.problems.Errorf(key, "%q is indented further than %q above it; line the two up, or start a value of several lines with |", key.Value, field.Key.Value)
			return true
		}
	}
	return false
}
