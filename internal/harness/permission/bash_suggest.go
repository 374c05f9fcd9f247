package permission

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"skillrun/internal/text/lazy"

	"mvdan.cc/sh/v3/syntax"
)

const maxSuggestions = 8

// A gap is what grants lack to permit an operation.
type gap struct {
	rules []Rule // that would close it
	note  string // what of a command line is not covered
}

// add suggests one more rule. It fails if there is no such rule, or if there are too many to read.
func (g *gap) add(rule Rule, note string) bool {
	g.note = cmp.Or(g.note, note)
	if !slices.Contains(g.rules, rule) {
		g.rules = append(g.rules, rule)
	}
	return rule != Rule{} && len(g.rules) <= maxSuggestions
}

// explain adds the note, unless it would only repeat the request.
func (g *gap) explain(why string, request Request) string {
	if g.note == "" || g.note == uncovered+request.Subject {
		return why
	}
	return why + " (" + g.note + ")"
}

// typeable returns a rule if a person can type it, and otherwise the rule for all of its tool.
func typeable(rule Rule) Rule {
	text := rule.String()
	if parsed, err := Parse(text); err != nil || !slices.Equal(parsed, []Rule{rule}) ||
		len(text) > 300 || !utf8.ValidString(text) || strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsPrint(c) }) {
		return Rule{tool: rule.tool}
	}
	return rule
}

// wholeLineGap is the gap that only a rule for the whole line, or for all of Bash, can close.
func (l *commandLine) wholeLineGap(note string) *gap {
	rule := typeable(Rule{"Bash", l.literal()})
	if !l.isLine(rule) || l.dir != l.workspace {
		rule.pattern = ""
	}
	return &gap{[]Rule{rule}, note}
}

// subcommandDepth is how many words after a program's name say what it does. For other programs, such as rm and python,
// all of the arguments do.
var subcommandDepth = map[string]int{
	"git": 1, "go": 1, "cargo": 1, "make": 1, "just": 1, "dotnet": 1, "mvn": 1, "gradle": 1, "kubectl": 1,
	"gh": 2, "glab": 2, "npm": 2, "pnpm": 2, "yarn": 2, "pytest": 0, "cd": 0,
}

// readOnlyPrograms change nothing, so the rule that is suggested for one permits any arguments.
var readOnlyPrograms = strings.Fields("basename cat cut diff dirname du echo file find grep head jq ls printf realpath rg sort stat tail test [ tr tree uname uniq wc which")

var subcommand = lazy.Regexp(`^[a-z][\w:-]*$`)

// ruleFor returns a rule that permits a command, or the zero Rule. Where other arguments would do the same
// kind of thing, as in `go test *`, the rule permits those too.
func (l *commandLine) ruleFor(c command) (Rule, pattern) {
	c = c.withoutPager()
	var candidates []string
	if len(c.args) > 0 {
		n, ok := subcommandDepth[c.args[0].text]
		start := 1
		for start <= n && start < len(c.args) && subcommand().MatchString(c.args[start].text) {
			start++
		}
		if ok && (n == 0 || start > 1) || slices.Contains(readOnlyPrograms, c.args[0].text) {
			candidates = append(candidates, formatPattern(c.assigns, c.args[:start])+" *")
		}
	}
	for _, text := range append(candidates, formatPattern(c.assigns, c.args)) {
		rule := Rule{"Bash", text}
		if p, ok := l.pattern(rule); ok && typeable(rule) == rule && c.whyNotGranted([]pattern{p}, 0) == "" {
			return rule, p
		}
	}
	return Rule{}, pattern{}
}

var plainWord = lazy.Regexp(`^[\w@%+=:,./^-][\w@%+=:,./^~-]*$`)

// formatPattern writes words as a rule's pattern.
func formatPattern(assigns, args []word) string {
	quote := func(w word) string {
		if quoted, err := syntax.Quote(w.text, syntax.LangBash); err == nil && !plainWord().MatchString(w.text) {
			return quoted
		}
		return w.text
	}
	return strings.ReplaceAll(join(slices.Concat(assigns, args), quote, " "), "*", `\*`)
}
