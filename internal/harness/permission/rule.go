package permission

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"skillrun/internal/lang/toolname"
	"skillrun/internal/text/lazy"
	"skillrun/internal/text/suggest"
)

// Hooks is the tool of a request to run a project's hooks.
const Hooks = "Hooks"

// HooksGrant is the rule that lets a project's hooks run.
var HooksGrant = Rule{tool: Hooks}

// A Rule names a tool, or those of its uses that a pattern matches.
type Rule struct{ tool, pattern string }

// String returns the rule as [Parse] reads it.
func (r Rule) String() string {
	if r.pattern == "" {
		return r.tool
	}
	return r.tool + "(" + r.pattern + ")"
}

// Parse reads rules in Claude Code's syntax, with commas or spaces between them. It returns those that it
// understands even with an error about the others.
func Parse(text string) (rules []Rule, _ error) {
	var errs []error
	for _, item := range toolname.Separate(text) {
		parsed, err := parseRule(item)
		if err != nil {
			errs = append(errs, fmt.Errorf("the rule %q %w", item, err))
		}
		rules = append(rules, parsed...)
	}
	return rules, errors.Join(errs...)
}

var (
	mcpRule = lazy.Regexp(`^mcp__([\w.:-]+\*?|\*)$`)
	domain  = lazy.Regexp(`^domain:(\*|(\*\.)?[^\s/*:@"',]+|[0-9a-f:.]*::[0-9a-f:.]*)$`)
)

func parseRule(item string) (rules []Rule, _ error) {
	name, pattern, open := strings.Cut(item, "(")
	if open && (!strings.HasSuffix(pattern, ")") || strings.Count(item, "(") != strings.Count(item, ")")) {
		return nil, errors.New("has unmatched parentheses; write it as in Bash(git diff *)")
	}
	if open && strings.TrimSpace(strings.TrimSuffix(pattern, ")")) == "" {
		return nil, fmt.Errorf("has an empty pattern; write %s alone to mean every use", name)
	}
	name, pattern = toolname.Split(item)
	tools := toolname.Resolve(name)
	if strings.EqualFold(name, Hooks) {
		tools = []string{Hooks}
	}
	if len(tools) == 0 {
		return nil, errors.New("names no tool" + suggest.Cure(name, append(slices.Clone(toolname.Known), Hooks)))
	}
	for _, tool := range tools {
		rule, err := newRule(tool, pattern)
		if err != nil {
			return nil, err
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func newRule(tool, pattern string) (Rule, error) {
	if toolname.IsMCP(tool) {
		if !mcpRule().MatchString(tool) {
			return Rule{}, errors.New("names no MCP server; write mcp__SERVER__TOOL, or mcp__SERVER__* for all of its tools")
		}
		if strings.Count(tool, "__") == 1 && !strings.HasSuffix(tool, "*") {
			tool += "__*"
		}
	}
	if err := checkMatchable(tool, pattern); err != nil {
		return Rule{}, unmatchableError{err}
	}
	switch {
	case pattern == "" || tool == "Agent" || tool == "Skill":
	case tool == "Bash":
		if pattern == ":*" {
			return Rule{}, errors.New("names no command; write it as in Bash(git diff:*), or Bash alone to mean every use")
		}
		if prefix, ok := strings.CutSuffix(pattern, ":*"); ok {
			pattern = strings.TrimSpace(prefix) + " *"
		}
	case takesPath(tool):
		if !doublestar.ValidatePattern(pattern) {
			return Rule{}, errors.New(`has an invalid path pattern; close each [ and {, or put \ before it`)
		}
	case tool == "WebFetch":
		pattern = strings.ToLower(pattern)
		if !domain().MatchString(pattern) {
			return Rule{}, errors.New("must name a host alone, as in WebFetch(domain:example.com)")
		}
	default:
		return Rule{}, fmt.Errorf("has a pattern, which %s does not take; write the name alone", tool)
	}
	return Rule{tool, pattern}, nil
}

// covers reports whether the rule is about a tool.
func (r Rule) covers(tool string) bool {
	switch r.tool {
	case "Read":
		return toolname.Reads(tool)
	case "Edit":
		return toolname.Edits(tool)
	case "Write":
		return tool == "Write" || toolname.Edits(tool) && r.pattern != ""
	}
	return matchWildcard(r.tool, "*", tool)
}

// matchesName matches the subject of a tool that takes neither a path nor a command.
func (r Rule) matchesName(subject string) bool {
	pattern := strings.ToLower(r.pattern)
	switch r.tool {
	case "WebFetch":
		return matchWildcard(strings.TrimSuffix(strings.TrimPrefix(pattern, "domain:"), "."), "*", host(subject))
	case "Skill": // in Skill(name *) and Skill(name:*) the star may stand for arguments
		if name, ok := strings.CutSuffix(pattern, "*"); ok && strings.EqualFold(strings.TrimRight(name, " :"), subject) {
			return true
		}
	}
	return slices.ContainsFunc(strings.Split(pattern, ","), func(name string) bool {
		return matchWildcard(strings.TrimSpace(name), "*", strings.ToLower(subject))
	})
}

func host(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
}

// matchWildcard reports whether text matches a pattern in which each wildcard stands for any text.
func matchWildcard(pattern, wildcard, text string) bool {
	pieces := strings.Split(pattern, wildcard)
	rest, ok := strings.CutPrefix(text, pieces[0])
	if len(pieces) == 1 || !ok {
		return ok && rest == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if _, rest, ok = strings.Cut(rest, piece); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, pieces[len(pieces)-1])
}
