package permission

import (
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/lang/script"
	"skillrun/internal/sys/paths"
)

var (
	execs      = strings.Fields("-exec -execdir -ok -okdir")
	searchers  = strings.Fields("grep egrep fgrep rg sed awk jq yq") // their first operand is no file
	gitReaders = strings.Fields("show diff blame cat-file")
	readers    = append(strings.Fields("cat bat head tail less more nl tac od xxd hexdump strings base64 sort uniq cut diff cp source ."), searchers...)
)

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

// filesRead lists the words of a line that name a file to read, without a search's pattern and a copy's target.
func (l *line) filesRead() []word {
	files := slices.Clone(l.reads)
	for _, c := range l.everything(0) {
		operands := slices.DeleteFunc(slices.Clone(c.args[1:]), word.isFlag)
		switch {
		case c.program() == "git" && len(operands) > 0 && slices.Contains(gitReaders, operands[0].text):
			operands = operands[1:]
			for i, w := range operands {
				operands[i].text = w.text[strings.IndexByte(w.text, ':')+1:] // as in HEAD:file
			}
		case !slices.Contains(readers, c.program()):
			continue
		case len(operands) < 2:
		case slices.ContainsFunc(c.args, func(w word) bool { return w.sets("-f") || w.sets("-e") || w.sets("-t") }): // they change the order
		case c.program() == "cp":
			operands = operands[:len(operands)-1]
		case slices.Contains(searchers, c.program()):
			operands = operands[1:]
		}
		files = append(files, operands...)
	}
	return files
}

// touches reports whether a rule denies one of the files, by its name or by where it leads.
func (l *line) touches(r Rule, tool string, files []word) bool {
	return slices.ContainsFunc(files, func(w word) bool {
		abs := l.destination(w)
		if _, ok := paths.Below(l.scratch, abs); ok {
			return false
		}
		return l.file(tool, filepath.FromSlash(w.text)).deniedBy(r) || abs != "" && l.access(tool, abs).deniedBy(r)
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
