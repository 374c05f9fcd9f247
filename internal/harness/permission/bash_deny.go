package permission

import (
	"slices"
	"strings"

	"skillrun/internal/lang/script"
)

var execs = strings.Fields("-exec -execdir -ok -okdir")

// deniedBy holds a Bash rule against every command of the line, and a rule for files against those that it names.
func (l *line) deniedBy(r Rule) bool {
	switch {
	case r.tool == "Bash":
		if r.pattern == "" || l.isLine(r) || fits(r.pattern, "*", strings.TrimSpace(l.text)) {
			return true
		}
		p, ok := l.pattern(r)
		return ok && len(p.args) > 0 && slices.ContainsFunc(l.everything(0), p.mayMatch)
	case r.covers("Write"):
		return l.unread || l.touches(r, "Write", l.writes)
	case r.tool == "Read" && r.pattern != "":
		return l.unread || l.touches(r, "Read", l.filesRead())
	}
	return false
}

var anyCommand = command{args: []word{anything}}

// everything lists the line's commands, and those that they run in turn.
func (l *line) everything(depth int) (all []command) {
	if l.unread {
		all = append(all, anyCommand)
	}
	for _, c := range l.commands {
		all = append(all, l.within(c, depth)...)
	}
	return all
}

// within returns a command and what it runs.
func (l *line) within(c command, depth int) []command {
	if len(c.args) == 0 {
		return nil
	}
	if depth > deepestWrapping {
		return []command{anyCommand}
	}
	all, args := []command{c}, c.args[1:]
	asScript := func(words ...word) []command {
		text := strings.ReplaceAll(joined(words), separator, " ")
		return append(all, parseLine(l.places, l.expander, text).everything(depth+1)...)
	}
	switch name := c.program(); {
	case name == "eval" || name == "watch" || name == "trap":
		return asScript(slices.DeleteFunc(slices.Clone(args), func(w word) bool { return name == "watch" && w.isFlag() })...)
	case script.IsShell(name) || name == "su":
		inline := slices.IndexFunc(args, func(w word) bool { return w.sets("-c") })
		operand := slices.IndexFunc(args[inline+1:], func(w word) bool { return !w.isFlag() })
		if operand < 0 { // the script is its input
			return append(all, anyCommand)
		}
		if inline >= 0 {
			return asScript(args[inline+1+operand])
		}
	case name == "find":
		for _, inner := range executed(args) {
			all = append(all, l.within(inner, depth+1)...)
		}
	}
	switch inner, wraps := c.unwrap(); {
	case !wraps:
		return all
	case inner.args == nil:
		return append(all, anyCommand)
	default:
		return append(all, l.within(inner, depth+1)...)
	}
}

// executed returns the commands among the arguments of find. Any -exec may start one, even within another.
func executed(args []word) (commands []command) {
	var open *command
	for _, arg := range args {
		switch {
		case slices.Contains(execs, arg.text):
			if open != nil {
				open.args = append(open.args, anything)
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
