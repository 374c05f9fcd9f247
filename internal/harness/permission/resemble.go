package permission

import (
	"slices"
	"strings"
)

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
	if fitsWords(joined(want), joined(got), open) {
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

// mayRun compares programs. A rule for all of those in a folder is not about the ones on the PATH.
func (p pattern) mayRun(c command) bool {
	if wanted := p.args[0].text; strings.HasSuffix(wanted, "/"+star) && !strings.ContainsAny(c.args[0].text, "/"+unknown) {
		return false
	}
	return mayEqual(p.program(), word{text: c.program()})
}

func mayEqual(want string, w word) bool {
	if w.known() {
		return fits(want, star, w.text)
	}
	if start, _, open := strings.Cut(want, star); open {
		known, _, _ := strings.Cut(w.text, unknown)
		return strings.HasPrefix(start, known) || strings.HasPrefix(known, start)
	}
	return w.mayBe(want)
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
