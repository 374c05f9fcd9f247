package hook

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"skillrun/internal/text/lazy"
)

// snowMatcher reads alternatives between commas. FIELD:PATTERN matches the whole of one field of the hook's
// input, in any case and with * for any text. Anything else is a pattern for a tool's name, or is
// looked for in all of a launch's input.
func snowMatcher(matcher string) func(map[string]string) bool {
	return func(fields map[string]string) bool {
		return slices.ContainsFunc(strings.Split(matcher, ","), func(alternative string) bool {
			alternative = strings.TrimSpace(alternative)
			field, pattern, ok := strings.Cut(alternative, ":")
			if !ok && fields[toolField] != "" && alternative != "" {
				field, pattern = toolField, alternative
			} else if !ok {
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

var pluginServer = lazy.Regexp(`mcp__plugin_[A-Za-z0-9-]+_([^_])`)

// withoutPlugin names a plugin's MCP tools as we do. Claude Code puts the plugin's name before the server's.
func withoutPlugin(text string) string {
	if !strings.Contains(text, "mcp__plugin_") {
		return text
	}
	return pluginServer().ReplaceAllString(text, "mcp__$1")
}

// claudeMatcher reads a list of agents' or tools' names, in any case, or else a regular expression to look for in them.
func claudeMatcher(matcher string) (func(map[string]string) bool, error) {
	pattern := withoutPlugin(strings.TrimSpace(matcher))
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
	return func(fields map[string]string) bool {
		return slices.ContainsFunc([]string{"agentId", "agentName", toolField}, func(name string) bool {
			return fields[name] != "" && expression.MatchString(fields[name])
		})
	}, nil
}
