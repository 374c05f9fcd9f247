package permit

import (
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/paths"
)

var (
	shells  = set("sh bash dash ash ksh zsh fish su")
	execs   = set("-exec -execdir -ok -okdir")
	readers = set("cat head tail less more nl tac od xxd strings base64 grep rg sed awk sort uniq cut diff cp source .")
)

func (l *line) deniedBy(r Rule) bool {
	switch {
	case r.tool == "Bash":
		if r.pattern == "" || l.isLine(r) || wildcard(r.pattern, l.text) {
			return true
		}
		p, ok := l.pattern(r)
		return ok && len(p.args) > 0 && slices.ContainsFunc(l.everything(0), p.mayMatch)
	case r.covers("Write"):
		return l.unread || l.touches(r, "Write", l.writes)
	case r.tool == "Read" && r.pattern != "":
		files := slices.Clone(l.reads)
		for _, c := range l.everything(0) {
			if readers[c.program()] {
				files = append(files, c.args[1:]...)
			}
		}
		return l.unread || l.touches(r, "Read", files)
	}
	return false
}

// touches reports whether a rule denies one of the files, by its name or by where it leads.
func (l *line) touches(r Rule, tool string, files []word) bool {
	return slices.ContainsFunc(files, func(w word) bool {
		abs := l.destination(w)
		if _, ok := paths.Below(l.scratch, abs); ok {
			return false
		}
		return access{l.places, tool, filepath.FromSlash(w.text)}.deniedBy(r) || abs != "" && l.access(tool, abs).deniedBy(r)
	})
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
	script := func(words ...word) []command {
		text := strings.ReplaceAll(joined(words), separator, " ")
		return append(all, parseLine(l.places, l.expander, text).everything(depth+1)...)
	}
	switch name := c.program(); {
	case name == "eval" || name == "watch" || name == "trap":
		return script(slices.DeleteFunc(slices.Clone(args), func(w word) bool { return name == "watch" && w.isFlag() })...)
	case shells[name]:
		inline := slices.IndexFunc(args, func(w word) bool { return w.sets("-c") })
		operand := slices.IndexFunc(args[inline+1:], func(w word) bool { return !w.isFlag() })
		if operand < 0 { // the script is its input
			return append(all, anyCommand)
		}
		if inline >= 0 {
			return script(args[inline+1+operand])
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
		case execs[arg.text]:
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

// mayMatch reports whether a command can turn out to be of the pattern's form, whatever the path of its
// program and the order of its flags.
func (p pattern) mayMatch(c command) bool {
	if c.args[0].many {
		return true
	}
	if !p.mayRun(c) {
		return false
	}
	want, got := p.args[1:], c.args[1:]
	open := p.open || strings.HasSuffix(p.args[len(p.args)-1].text, star)
	if fits(strings.Split(joined(want), star), joined(got)) || open && fits(strings.Split(joined(want)+separator+star, star), joined(got)) {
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
		// Before the operand only flags may stand, and what may be their values.
		for afterFlag := false; len(rest) > 0 && !mayEqual(w.text, rest[0]); afterFlag, rest = rest[0].isFlag(), rest[1:] {
			if !afterFlag && !rest[0].isFlag() && !rest[0].mayHideFlag() {
				return false
			}
		}
		if len(rest) == 0 {
			return false
		}
		if !rest[0].many {
			rest = rest[1:]
		}
	}
	return true
}

// mayRun compares programs. A rule for all of those in a folder is not about the ones on the PATH.
func (p pattern) mayRun(c command) bool {
	if wanted := p.args[0].text; strings.HasSuffix(wanted, "/"+star) && !strings.ContainsAny(c.args[0].text, "/"+unknown) {
		return false
	}
	return mayEqual(p.program(), word{text: c.program()})
}

func mayEqual(want string, w word) bool {
	if w.known() {
		return fits(strings.Split(want, star), w.text)
	}
	return strings.Contains(want, star) || w.mayBe(want)
}

// hasFlag also finds the letters of -rf apart, and in any order.
func hasFlag(args []word, flag string) bool {
	if slices.ContainsFunc(args, func(w word) bool { return mayEqual(flag, w) || w.sets(flag) }) {
		return true
	}
	return !strings.HasPrefix(flag, "--") && !strings.ContainsFunc(flag[1:], func(letter rune) bool {
		return !slices.ContainsFunc(args, func(w word) bool { return w.sets("-" + string(letter)) })
	})
}
