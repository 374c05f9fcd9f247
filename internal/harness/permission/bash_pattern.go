package permission

import (
	"slices"
	"strings"

	"skillrun/internal/text/lazy"
)

const (
	separator   = "\x00"   // between words, as no word can hold it
	star        = "\uE000" // a rule's wildcard, which the parser takes for a letter
	escapedStar = "\uE001" // the same for \*, which means a star itself
)

// A pattern is a Bash rule, read as the command that it looks like.
type pattern struct {
	command
	open bool // it ends in " *", which is left out of args
}

// pattern reads a rule with the line's variables. One that is no single command only matches a whole line.
func (l *commandLine) pattern(r Rule) (p pattern, ok bool) {
	text := strings.NewReplacer(`\*`, escapedStar, "*", star).Replace(r.pattern)
	parsed := parseLine(&places{}, expander{l.vars, true}, text)
	if parsed.whyOpaque != "" || len(parsed.commands) != 1 || len(parsed.writes) > 0 {
		return p, false
	}
	p.command = parsed.commands[0]
	for _, words := range [][]word{p.assigns, p.args} {
		for i, w := range words {
			if !w.known() {
				return p, false
			}
			words[i].text = strings.ReplaceAll(w.text, escapedStar, "*")
		}
	}
	if last := len(p.args) - 1; last > 0 && p.args[last].text == star {
		p.args, p.open = p.args[:last], true
	}
	return p, true
}

// isLine reports whether a rule spells out the whole line.
func (l *commandLine) isLine(r Rule) bool {
	return r.pattern == l.literal() && !l.hasValues
}

func (l *commandLine) literal() string {
	return strings.ReplaceAll(strings.TrimSpace(l.text), "*", `\*`)
}

// harmlessAssignment matches the variables that only choose among what a program does anyway.
var harmlessAssignment = lazy.Regexp(`^((LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|COLUMNS|NO_COLOR|FORCE_COLOR|CI|NODE_ENV|GOOS|GOARCH|` +
	`CGO_ENABLED|RUST_BACKTRACE|RUST_LOG|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE|GIT_TERMINAL_PROMPT|GIT_OPTIONAL_LOCKS)=[\w.,=+-]*|` +
	`(GIT_)?PAGER=(cat)?)$`)

// matches reports whether a command is surely of the pattern's form. What is unknown fits only a wildcard.
func (p pattern) matches(c command) bool {
	for _, assign := range c.assigns {
		named := func(w word) bool { return matchWildcard(w.text, star, assign.text) }
		if !harmlessAssignment().MatchString(assign.text) && !slices.ContainsFunc(p.assigns, named) {
			return false
		}
	}
	for _, want := range p.assigns {
		if !slices.ContainsFunc(c.assigns, func(w word) bool { return matchWildcard(want.text, star, w.text) }) {
			return false
		}
	}
	if len(c.args) > 0 && !c.args[0].known() {
		return false
	}
	want, got := joinWords(p.args), joinWords(c.args)
	if inFolder().MatchString(want) && (strings.Contains(got, unknown) || strings.Count(got, "/..") > strings.Count(want, "/..")) {
		return false // scripts/* is not scripts/../other
	}
	return matchWords(want, got, p.open)
}

// matchWords matches words against those of a pattern, both from [joinWords]. If the pattern is open, more words may follow.
func matchWords(want, got string, open bool) bool {
	return matchWildcard(want, star, got) || open && matchWildcard(want+separator+star, star, got)
}

var inFolder = lazy.Regexp("/[^" + separator + "]*" + star)

func joinWords(words []word) string {
	return join(words, func(w word) string { return w.text }, separator)
}
