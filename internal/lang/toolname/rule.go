package toolname

import (
	"slices"
	"strings"
	"unicode"
)

// Separate cuts text such as "Read, Bash(git diff *)" into rules, at the commas and spaces outside parentheses.
func Separate(text string) []string {
	var rules []string
	depth, start := 0, 0
	for i, c := range text + " " {
		switch {
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case i == len(text) || depth == 0 && (c == ',' || unicode.IsSpace(c)):
			rule := text[start:i]
			if strings.HasPrefix(rule, "(") && len(rules) > 0 { // "Bash (ls)" must not grant all of Bash
				rules[len(rules)-1] += rule
			} else if rule != "" {
				rules = append(rules, rule)
			}
			start = i + len(string(c))
		}
	}
	return rules
}

// Split takes a rule such as "Bash(git diff *)" apart. AggRoot's GitDiff and similar tools
// are not all of Bash, and so have a pattern without writing one.
func Split(rule string) (name, pattern string) {
	name, pattern, _ = strings.Cut(rule, "(")
	name, pattern = strings.TrimSpace(name), strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(pattern), ")"))
	if pattern == "*" {
		pattern = ""
	}
	verb, isGit := strings.CutPrefix(strings.ToLower(name), "git")
	if isGit && pattern == "" && slices.ContainsFunc(tools["Bash"].others(), func(other string) bool { return strings.EqualFold(other, name) }) {
		pattern = strings.TrimSpace("git "+verb) + " *"
	}
	return name, pattern
}

// WellFormed reports whether rule is a name, or a name with a whole pattern in parentheses.
func WellFormed(rule string) bool {
	name, rest, hasPattern := strings.Cut(strings.TrimSpace(rule), "(")
	pattern, closed := strings.CutSuffix(rest, ")")
	return name != "" && !strings.ContainsAny(name, `)[]{}"'（）`) && (!hasPattern || closed && strings.TrimSpace(pattern) != "")
}

// Resolve returns our names for the tools that a name or rule stands for, and
// nothing for an unknown one. A Snow CLI family such as "filesystem" stands for
// all of its members.
func Resolve(rule string) []string {
	if !WellFormed(rule) {
		return nil
	}
	name, _ := Split(rule)
	if IsMCP(name) {
		return []string{name}
	}
	if name == All {
		return append(slices.Clone(Known), "mcp__*")
	}
	family := strings.TrimSuffix(name, "-*") + "-" // in lower case only: WebSearch is not the family of websearch-fetch
	matches := func(other string) bool {
		return strings.EqualFold(other, name) || strings.HasPrefix(other, family)
	}
	var ours []string
	for _, tool := range Known {
		if matches(tool) || slices.ContainsFunc(tools[tool].others(), matches) {
			ours = append(ours, tool)
		}
	}
	return ours
}

// List turns a tool list as it was written into our names, each once, without the disallowed.
// A pattern stays with its tool, and an unknown name as it is, since an MCP server may have it. What is
// disallowed only in part, as by "Bash(rm *)" or one server out of "mcp__*", stays: that is for the permission gate.
func List(written, disallowed []string) []string {
	var list []string
	removed, listed := map[string]bool{}, map[string]bool{}
	for _, rule := range disallowed {
		if _, pattern := Split(rule); pattern == "" {
			for _, name := range resolveOrKeep(rule) {
				removed[name] = true
			}
		}
	}
	for _, rule := range written {
		_, pattern := Split(rule)
		for _, name := range resolveOrKeep(rule) {
			entry := name
			if pattern != "" {
				entry += "(" + pattern + ")"
			}
			if !isRemoved(name, removed) && !listed[entry] {
				list, listed[entry] = append(list, entry), true
			}
		}
	}
	return list
}

// IsUnknown reports whether rule is the bare name of a tool that we do not have.
func IsUnknown(rule string) bool {
	return WellFormed(rule) && !strings.Contains(rule, "(") && Resolve(rule) == nil
}

func resolveOrKeep(rule string) []string {
	if IsUnknown(rule) {
		return []string{rule}
	}
	return Resolve(rule)
}

// isRemoved also looks for the rules that name an MCP tool's whole server, or all servers.
func isRemoved(name string, removed map[string]bool) bool {
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	server, _, _ := strings.Cut(rest, "__")
	return removed[name] || removed["mcp__*"] && IsUnknown(name) ||
		isMCP && (removed["mcp__*"] || removed["mcp__"+server] || removed["mcp__"+server+"__*"])
}

// Without returns a list without the rules whose tool passes a test, such as [Edits].
func Without(list []string, test func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(list), func(rule string) bool {
		name, _ := Split(rule)
		return test(name)
	})
}
