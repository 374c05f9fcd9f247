package permit

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"skillrun/internal/lazy"
	"skillrun/internal/term"
)

// A Refusal is a request that may not go ahead.
type Refusal struct {
	Request
	rules []Rule // that would permit it; none if it is denied or past a limit
	why   string
}

// Error is for the model.
func (r *Refusal) Error() string {
	return brief(r.String()) + " is not permitted: " + r.why + "; go on with what is permitted, or say what you could not do"
}

// Notice is for the person.
func (r *Refusal) Notice() string {
	notice := "refused " + brief(r.String()) + ": " + r.why
	if flag := r.flag(); flag != "" {
		notice += "; to permit it, add " + flag
	}
	return notice
}

func brief(text string) string {
	const longest = 200
	return term.Cut(text, longest)
}

// flag returns the flag that would permit the request, quoted for a shell, or "" if none would.
func (r *Refusal) flag() string {
	if len(r.rules) == 0 {
		return ""
	}
	return "--allow '" + strings.ReplaceAll(join(r.rules), "'", `'\''`) + "'"
}

var insertion = lazy.Regexp(`\$\{__skillrun_(\d+)\}`)

// String shows the request as in Bash(git diff), with its values in their places. It is a model's text, to be
// cleaned before a terminal gets it.
func (r Request) String() string {
	return Rule{r.Tool, insertion().ReplaceAllStringFunc(r.Subject, func(ref string) string {
		if i, err := strconv.Atoi(insertion().FindStringSubmatch(ref)[1]); err == nil && i < len(r.Values) {
			return r.Values[i]
		}
		return ref
	})}.String()
}

// A gap is what grants lack to permit an action.
type gap struct {
	rules []Rule // that would close it
	note  string // what of a command line is not covered
}

// explain adds the note, unless it would only repeat the request.
func (g *gap) explain(why string, request Request) string {
	if g.note == "" || g.note == uncovered+request.Subject {
		return why
	}
	return why + " (" + g.note + ")"
}

// spelled returns a rule if a person can type it, and otherwise the rule for all of its tool.
func spelled(rule Rule) Rule {
	text := rule.String()
	if parsed, err := Parse(text); err != nil || !slices.Equal(parsed, []Rule{rule}) ||
		len(text) > 300 || !utf8.ValidString(text) || strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsPrint(c) }) {
		return Rule{tool: rule.tool}
	}
	return rule
}

func join(rules []Rule) string {
	texts := make([]string, len(rules))
	for i, rule := range rules {
		texts[i] = rule.String()
	}
	return strings.Join(texts, ", ")
}
