package hook

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"skillrun/internal/lazy"
)

// snowMatcher reads alternatives between commas. FIELD:PATTERN matches the whole of one field of the hook's
// input, in any case and with * for any text. Anything else is looked for in all of the input.
func snowMatcher(matcher string) func(Launch) bool {
	return func(l Launch) bool {
		fields := snowFields(l)
		return slices.ContainsFunc(strings.Split(matcher, ","), func(alternative string) bool {
			alternative = strings.TrimSpace(alternative)
			field, pattern, ok := strings.Cut(alternative, ":")
			if !ok {
				return alternative == "*" || strings.Contains(encode(fields), alternative)
			}
			value, ok := fields[field]
			pattern = strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(pattern)), `\*`, ".*")
			matched, _ := regexp.MatchString("(?is)^"+pattern+"$", value) // quoted text always compiles
			return ok && matched
		})
	}
}

var nameList = lazy.Regexp(`^[\w |,-]+$`)

// claudeMatcher reads a list of agents' names, in any case, or else a regular expression to look for in them.
func claudeMatcher(matcher string) (func(Launch) bool, error) {
	pattern := strings.TrimSpace(matcher)
	switch {
	case pattern == "*":
		pattern = ""
	case nameList().MatchString(pattern):
		names := strings.FieldsFunc(pattern, func(r rune) bool { return r == '|' || r == ',' })
		for i, name := range names {
			names[i] = strings.TrimSpace(name)
		}
		pattern = "(?i)^(" + strings.Join(names, "|") + ")$"
	}
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("the matcher %q is neither a list of names nor a regular expression in RE2 syntax", matcher)
	}
	return func(l Launch) bool {
		return expression.MatchString(l.AgentID) || l.AgentName != "" && expression.MatchString(l.AgentName)
	}, nil
}
