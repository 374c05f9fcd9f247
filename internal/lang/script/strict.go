package script

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillrun/internal/text/lazy"
)

// strictHelpers are what a strict script calls. 141 is the code of a command whose reader had read enough.
const strictHelpers = `
__skillrun_return() { return "$1"; }
__skillrun_excuse() { [ "$1" = "$2" ] || return "$1"; }
__skillrun_first() {
	while [ $# -gt 1 ]; do
		case $1 in 0 | 141) shift ;; *) break ;; esac
	done
	return "$1"
}
`

// Before 4.4, bash drops -e in a $(…), and there the trap stands in for it.
const bashHelpers = `
__skillrun_pipe() { __skillrun_first "${PIPESTATUS[@]}"; }
__skillrun_failed=0 __skillrun_nothing=() __skillrun_line=$1-line
__skillrun_check() {
	__skillrun_code=$?
	set -- "$__skillrun_failed"
	__skillrun_failed=0
	case $- in *e*) return "$1" ;; esac
}
__skillrun_stop() {
	case $- in *e*) ;; *) [ "$BASH_SUBSHELL" -gt 0 ] && [ -n "$__skillrun_inherit" ] || return 0 ;; esac
	[ "$BASH_SUBSHELL" -gt 0 ] || echo "${BASH_LINENO[${#BASH_LINENO[@]} - 1]}" 2>/dev/null >"$__skillrun_line" || :
	[ "$1" = "${!#}" ] || exit "$1"
	shift
	__skillrun_first "$@" || exit
}
shopt -s inherit_errexit 2>/dev/null && __skillrun_inherit=
trap '__skillrun_stop $? "${PIPESTATUS[@]}"' ERR
set -E
`

// Plain sh has no PIPESTATUS, so a stage that fails leaves its code in a file.
const shHelpers = `
__skillrun_codes=$1-codes
__skillrun_note() { echo $? >>"$__skillrun_codes$1"; }
__skillrun_pipe() {
	set -- $? "$__skillrun_codes$1"
	[ -f "$2" ] || return "$1"
	__skillrun_first $(cat "$2"; rm -f "$2") "$1"
}
`

// noteFailure follows a $(…). It expands to nothing, and keeps the first code that is not 0 for __skillrun_check.
const noteFailure = `${__skillrun_nothing[__skillrun_failed=__skillrun_failed?__skillrun_failed:$?]-}`

var (
	withoutErrexit  = lazy.Regexp(`\bset\s.*\+(\w*e|o errexit)`)
	withoutPipefail = lazy.Regexp(`\bset\s.*\+\w*o pipefail`)
)

// Strict returns a script that stops at its first failure, and the prelude that it needs. The prelude takes a
// path as $1 and keeps files beside it. In bash, the line in which the script stopped is written to "$1-line".
//
// set -e alone misses failures in pipes and in most $(…), and pipefail takes `yes | head -1` for one. So checks
// are inserted around such commands. They add no line, and the shell's messages keep their line numbers.
func Strict(script string, bash bool) (prelude, checked string, err error) {
	file, err := parse(script)
	if err != nil {
		return "", "", fmt.Errorf("this is not valid bash: %w", err)
	}
	r := &rewriter{script: script, bash: bash, pipes: !withoutPipefail().MatchString(script), onlyFeeds: map[string]bool{}}
	r.list(file.Stmts, usage{})
	for len(r.functions) > 0 { // from the last, as callers usually stand below what they call
		f := r.functions[len(r.functions)-1]
		r.functions = r.functions[:len(r.functions)-1]
		r.stmt(f.Body, usage{feeds: r.onlyFeeds[f.Name.Value]})
	}
	slices.SortStableFunc(r.additions, func(a, b addition) int { return cmp.Compare(a.offset, b.offset) })
	var b strings.Builder
	done := uint(0)
	for _, i := range r.additions {
		b.WriteString(script[done:i.offset] + i.text)
		done = i.offset
	}
	switch {
	case !bash:
		prelude = shHelpers
	case withoutErrexit().MatchString(script):
		prelude = "__skillrun_inherit=" + bashHelpers
	default:
		prelude = "__skillrun_inherit=yes" + bashHelpers
	}
	return strictHelpers + prelude + "set -e\n", b.String() + script[done:], nil
}

// BeforeLastCommand reports whether a line of a script stands before the start of its last command.
func BeforeLastCommand(script string, line int) bool {
	file, err := parse(script)
	return err == nil && len(file.Stmts) > 0 && line < int(file.Stmts[len(file.Stmts)-1].Pos().Line())
}

// A rewriter finds where a script needs checks.
type rewriter struct {
	script      string
	bash, pipes bool
	expansions  int                // how many ${…} are around the command at hand
	additions   []addition         // those at one offset are in their order
	functions   []*syntax.FuncDecl // left for last, when it is known how they are called
	onlyFeeds   map[string]bool    // by a command's name
}

type addition struct {
	offset uint
	text   string
}

// A usage says what becomes of a command's exit code.
type usage struct {
	tested bool // the script itself looks at it
	asked  bool // it does so in the condition of an if or a loop
	feeds  bool // the command is there for its output, so that finding nothing is no failure
}

func excuse(code int) string { return fmt.Sprint(" || __skillrun_excuse $? ", code) }

func (r *rewriter) insert(offset uint, text string) {
	r.additions = append(r.additions, addition{offset, text})
}

// wrap puts a statement in braces, with more commands after it, and calls inside for what it holds.
func (r *rewriter) wrap(s *syntax.Stmt, after string, inside func()) {
	start, end := span(s)
	open, shut := "{ ", "; }"
	if r.expansions > 0 { // bash 3.2 would end the ${…} at our brace
		open, shut = " ( ", " )"
	}
	r.insert(start, open)
	inside()
	r.insert(end, after+shut)
}

func (r *rewriter) list(stmts []*syntax.Stmt, at usage) {
	for i, s := range stmts {
		next := ""
		if i+1 < len(stmts) {
			next = r.text(stmts[i+1])
		}
		switch stages := stagesOf(s); {
		case len(stages) > 1 && strings.Contains(next, "PIPESTATUS"): // the script judges this pipe itself
			r.stages(stages, usage{tested: true}, at, "")
		case strings.Contains(next, "$?"):
			r.stmt(s, usage{tested: at.tested, asked: at.asked})
		default:
			r.stmt(s, at)
		}
	}
}

func (r *rewriter) stmt(s *syntax.Stmt, at usage) {
	if s.Negated {
		at.tested, at.asked = true, true
	}
	feeds, called := r.onlyFeeds[nameOf(s)]
	r.onlyFeeds[nameOf(s)] = (feeds || !called) && at.feeds && !at.tested
	inside := func() { r.inside(s, at) }
	stages, code := stagesOf(s), harmlessCode(s)
	switch {
	case s.Background || s.Cmd == nil: // braces would change $!, and $(<file)
	case len(stages) > 1:
		r.pipe(s, stages, at)
	case at.tested:
		inside()
	case at.feeds && code != 0:
		r.wrap(s, excuse(code), inside)
	case counts(s):
		r.wrap(s, " || :", inside)
	default:
		r.untested(s, at)
	}
}

func (r *rewriter) pipe(s *syntax.Stmt, stages []*syntax.Stmt, at usage) {
	// `if go test | grep FAIL` asks what grep found, however the tests ended.
	last := stages[len(stages)-1]
	asks := at.tested && harmlessCode(last) == 1 && (at.asked || slices.ContainsFunc(literals(last), isQuiet))
	id := ""
	if !r.bash {
		id = fmt.Sprint(" ", s.Pos().Offset())
	}
	switch {
	case asks || !r.pipes:
		r.stages(stages, usage{tested: true}, at, "")
	case r.bash:
		r.wrap(s, "; __skillrun_pipe", func() { r.stages(stages, usage{feeds: true}, at, "") })
	default:
		r.wrap(s, "; __skillrun_pipe"+id, func() { r.stages(stages, usage{feeds: true}, at, " || __skillrun_note"+id) })
	}
}

// stages checks the commands of a pipe. If after is set, it follows each but the last.
func (r *rewriter) stages(stages []*syntax.Stmt, earlier, last usage, after string) {
	for i, s := range stages[:len(stages)-1] {
		after := after
		if code := closedPipeCodes[nameOf(s)]; code != 0 && earlier.feeds && slices.ContainsFunc(stages[i:], isHead) {
			after = excuse(code) + after
		}
		if after == "" {
			r.stmt(s, earlier)
		} else {
			r.wrap(s, after, func() { r.stmt(s, earlier) })
		}
	}
	r.stmt(stages[len(stages)-1], last)
}

// untested checks a command whose failure must stop the script.
func (r *rewriter) untested(s *syntax.Stmt, at usage) {
	inside := func() { r.inside(s, at) }
	const check = "; __skillrun_check; __skillrun_return $__skillrun_code"
	switch cmd := s.Cmd.(type) {
	case *syntax.Subshell, *syntax.TestClause, *syntax.ArithmCmd: // bash 3.2 stops only for a simple command
		r.wrap(s, "; __skillrun_return $?", inside)
	case *syntax.BinaryCmd:
		if at.feeds && cmd.Op == syntax.AndStmt && isTest(cmd.X) { // `[ -f x ] && cat x` may just print nothing
			start, _ := span(cmd.X)
			_, end := span(cmd.Y)
			r.insert(start, "if ")
			r.stmt(cmd.X, usage{tested: true, asked: true})
			r.insert(cmd.OpPos.Offset(), "; then : ")
			r.stmt(cmd.Y, at)
			r.insert(end, "; fi")
		} else {
			inside()
		}
	default:
		switch {
		case len(r.masked(s)) == 0:
			inside()
		case is[*syntax.ForClause](cmd) || is[*syntax.CaseClause](cmd): // their own code is no failure if it is that of a test
			r.wrap(s, check+" && :", inside)
		default:
			r.wrap(s, check, inside)
		}
	}
}

// inside checks what a statement holds.
func (r *rewriter) inside(s *syntax.Stmt, at usage) {
	var masked []*syntax.CmdSubst
	if !at.tested && (!at.feeds || harmlessCode(s) == 0) && !counts(s) {
		masked = r.masked(s)
	}
	condition := usage{tested: true, asked: true}
	var visit func(syntax.Node) bool
	visit = func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Stmt:
			if n == s {
				return true
			}
			r.stmt(n, at)
		case *syntax.BinaryCmd:
			r.stmt(n.X, usage{tested: true, asked: at.asked})
			r.stmt(n.Y, at)
		case *syntax.Block:
			r.list(n.Stmts, at)
		case *syntax.Subshell:
			r.list(n.Stmts, at)
		case *syntax.FuncDecl:
			r.functions = append(r.functions, n)
		case *syntax.IfClause:
			for ; n != nil; n = n.Else {
				r.list(n.Cond, condition)
				r.list(n.Then, at)
			}
		case *syntax.WhileClause:
			r.list(n.Cond, condition)
			r.list(n.Do, at)
		case *syntax.ForClause:
			syntax.Walk(n.Loop, visit)
			r.list(n.Do, at)
		case *syntax.CaseItem:
			r.list(n.Stmts, at)
		case *syntax.ProcSubst:
			r.list(n.Stmts, usage{feeds: true})
		case *syntax.CoprocClause:
		case *syntax.ParamExp:
			if n.Exp != nil && n.Exp.Word != nil {
				r.expansions++
				syntax.Walk(n.Exp.Word, visit)
				r.expansions--
			}
		case *syntax.CmdSubst:
			if !n.Backquotes || !strings.Contains(r.text(n), "\\`") { // those inside others have no exact positions
				r.list(n.Stmts, usage{at.tested, at.asked, at.feeds || !isAssignment(s)})
			}
			if slices.Contains(masked, n) {
				r.insert(n.End().Offset(), noteFailure)
			}
		default:
			return true
		}
		return false
	}
	syntax.Walk(s, visit)
}

// masked returns the $(…) of a command whose failure the shell would pass over. One that hides its errors
// with 2> expects some, and is left out.
func (r *rewriter) masked(s *syntax.Stmt) (found []*syntax.CmdSubst) {
	switch s.Cmd.(type) {
	case *syntax.CallExpr, *syntax.DeclClause, *syntax.ForClause, *syntax.CaseClause:
	default:
		return nil
	}
	syntax.Walk(s.Cmd, func(node syntax.Node) bool {
		if n, ok := node.(*syntax.CmdSubst); ok && !hidesErrors().MatchString(r.text(n)) {
			found = append(found, n)
		}
		return !is[*syntax.Stmt](node)
	})
	if !r.bash || r.expansions > 0 || isAssignment(s) && len(found) == 1 {
		return nil
	}
	return found
}

var hidesErrors = lazy.Regexp(`[2&]> ?/dev/null`)

func (r *rewriter) text(n syntax.Node) string { return r.script[n.Pos().Offset():n.End().Offset()] }
