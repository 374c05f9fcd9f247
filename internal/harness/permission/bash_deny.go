package permission

import (
	"slices"
	"strings"

	"skillrun/internal/lang/script"
)

var findExecFlags = strings.Fields("-exec -execdir -ok -okdir")

// deniedBy matches a Bash rule against every command of the line, and a rule for files against those that it names.
func (l *commandLine) deniedBy(r Rule) bool {
	switch {
	case r.tool == "Bash":
		if r.pattern == "" || l.isLine(r) || matchWildcard(r.pattern, "*", strings.TrimSpace(l.text)) {
			return true
		}
		p, ok := l.pattern(r)
		return ok && len(p.args) > 0 && slices.ContainsFunc(l.allCommands(0), func(c command) bool {
			c = l.asDeniable(c, p)
			return p.mayMatch(c) || c.dir != l.workspace && p.mayMatch(l.fromRoot(c))
		})
	case r.covers("Write"):
		return l.incomplete || l.deniesAny(r, "Write", l.writes)
	case r.tool == "Read" && r.pattern != "":
		return l.incomplete || l.deniesAny(r, "Read", l.filesRead())
	}
	return false
}

// asDeniable leaves out the words of which nothing is known, for a pattern about a flag of any program. It would otherwise
// deny each command with a variable or a glob. They stay if the line has that flag somewhere, as in an assignment.
func (l *commandLine) asDeniable(c command, p pattern) command {
	if p.args[0].text != star || len(p.args) != 2 || !p.args[1].isFlag() || strings.Contains(l.text, strings.TrimRight(p.args[1].text, star)) {
		return c
	}
	c.args = append(c.args[:1:1], slices.DeleteFunc(slices.Clone(c.args[1:]), func(w word) bool { return strings.HasPrefix(w.text, unknown) })...)
	return c
}

// anyCommand stands for a command of which nothing is known, and which every denial therefore matches.
var anyCommand = command{args: []word{anyWords}}

// allCommands lists the line's commands, and those that they run in turn.
func (l *commandLine) allCommands(depth int) (all []command) {
	if l.incomplete {
		all = append(all, anyCommand)
	}
	for _, c := range l.commands {
		all = append(all, l.withNested(c, depth)...)
	}
	return all
}

// withNested returns a command and what it runs.
func (l *commandLine) withNested(c command, depth int) []command {
	if len(c.args) == 0 {
		return nil
	}
	if depth > maxWrapping {
		return []command{anyCommand}
	}
	all, args := []command{c}, c.args[1:]
	asScript := func(words ...word) []command {
		text := strings.ReplaceAll(joinWords(words), separator, " ")
		inner := *l.places
		inner.dir = c.dir
		return append(all, parseLine(&inner, l.expander, text).allCommands(depth+1)...)
	}
	switch name := c.program(); {
	case name == "eval" || name == "watch" || name == "trap":
		return asScript(slices.DeleteFunc(slices.Clone(args), func(w word) bool { return name == "watch" && w.isFlag() })...)
	case script.IsShell(name) || name == "su":
		inline := slices.IndexFunc(args, func(w word) bool { return w.setsFlag("-c") })
		operand := slices.IndexFunc(args[inline+1:], func(w word) bool { return !w.isFlag() })
		if operand < 0 { // the script is its input
			return append(all, anyCommand)
		}
		if inline >= 0 {
			return asScript(args[inline+1+operand])
		}
	case name == "find":
		for _, inner := range findExecCommands(args) {
			all = append(all, l.withNested(inner, depth+1)...)
		}
	}
	switch inner, wraps := c.unwrap(); {
	case !wraps:
		return all
	case inner.args == nil:
		return append(all, anyCommand)
	default:
		return append(all, l.withNested(inner, depth+1)...)
	}
}

// findExecCommands returns the commands among the arguments of find. Any -exec may start one, even within another.
func findExecCommands(args []word) (commands []command) {
	var open *command
	for _, arg := range args {
		switch {
		case slices.Contains(findExecFlags, arg.text):
			if open != nil {
				open.args = append(open.args, anyWords)
			}
			commands = append(commands, command{})
			open = &commands[len(commands)-1]
		case arg.text == ";" || arg.text == "+":
			open = nil
		case open != nil:
			open.args = append(open.args, arg)
		}
	}
	return commands
}

// mayMatch reports whether a command can turn out to be of the pattern's form, whatever the path of its
// program and the order of its flags.
func (p pattern) mayMatch(c command) bool {
	if c.args[0].many || p.matches(c) {
		return true
	}
	if !p.mayRun(c) {
		return false
	}
	want, got := p.args[1:], c.args[1:]
	open := p.open || strings.HasSuffix(p.args[len(p.args)-1].text, star)
	if matchWords(joinWords(want), joinWords(got), open) {
		return true
	}
	if !open && len(got) > len(want) && !slices.ContainsFunc(got, func(w word) bool { return w.many }) {
		return false
	}
	rest := got
	for _, w := range want {
		if w.isFlag() {
			if !hasFlag(got, w.text) {
				return false
			}
			continue
		}
		rest = fromOperand(rest, w.text)
		if len(rest) == 0 {
			return false
		}
		if !rest[0].many {
			rest = rest[1:]
		}
	}
	return true
}

// fromOperand returns the arguments from one that may be the operand, if only flags and what may be their values come before it.
func fromOperand(args []word, operand string) []word {
	afterFlag := false
	for i, arg := range args {
		switch {
		case mayEqual(operand, arg):
			return args[i:]
		case !afterFlag && !arg.isFlag() && !arg.mayHideFlag():
			return nil
		}
		afterFlag = arg.isFlag()
	}
	return nil
}

// mayRun reports whether the command may run the pattern's program. A rule for a whole folder does not cover the PATH.
func (p pattern) mayRun(c command) bool {
	if wanted := p.args[0].text; strings.HasSuffix(wanted, "/"+star) && !strings.ContainsAny(c.args[0].text, "/"+unknown) {
		return false
	}
	return mayEqual(p.program(), word{text: c.program()})
}

func mayEqual(want string, w word) bool {
	if w.known() {
		return matchWildcard(want, star, w.text)
	}
	if start, _, open := strings.Cut(want, star); open {
		known, _, _ := strings.Cut(w.text, unknown)
		return strings.HasPrefix(start, known) || strings.HasPrefix(known, start)
	}
	return w.mayBe(want)
}

// hasFlag also finds the letters of -rf apart, and in any order.
func hasFlag(args []word, flag string) bool {
	if slices.ContainsFunc(args, func(w word) bool { return mayEqual(flag, w) || w.setsFlag(flag) }) {
		return true
	}
	return !strings.HasPrefix(flag, "--") && !strings.ContainsFunc(flag[1:], func(letter rune) bool {
		return !slices.ContainsFunc(args, func(w word) bool { return w.setsFlag("-" + string(letter)) })
	})
}
