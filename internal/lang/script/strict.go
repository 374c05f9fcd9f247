package script

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillrun/internal/text/lazy"
)

var (
	withErrexit     = lazy.Regexp(`\bset\s+(-\w*e|.*-o errexit)`)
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
	r := &rewriter{script: script, bash: bash, onlyForOutput: map[string]bool{}, defined: map[string]bool{}}
	for node := range syntax.Preorder(file) {
		if f, ok := node.(*syntax.FuncDecl); ok && f.Name != nil {
			r.defined[f.Name.Value] = true
		}
	}
	r.pipefail = !withoutPipefail().MatchString(script)
	r.allowsCodeChecks = !withErrexit().MatchString(script)
	r.list(file.Stmts, codeUse{})
	for len(r.functions) > 0 { // from the last, as callers usually stand below what they call
		f := r.functions[len(r.functions)-1]
		r.functions = r.functions[:len(r.functions)-1]
		r.stmt(f.Body, codeUse{forOutput: r.onlyForOutput[f.Name.Value]})
	}
	switch {
	case !bash:
		prelude = shPrelude
	case withoutErrexit().MatchString(script):
		prelude = "__skillrun_inherit=" + bashPrelude
	default:
		prelude = "__skillrun_inherit=yes" + bashPrelude
	}
	return commonPrelude + prelude + "set -e\n", applyEdits(script, r.edits), nil
}

// BeforeLastCommand reports whether a line of a script stands before the start of its last command.
func BeforeLastCommand(script string, line int) bool {
	file, err := parse(script)
	return err == nil && len(file.Stmts) > 0 && line < int(file.Stmts[len(file.Stmts)-1].Pos().Line())
}

// A rewriter finds where a script needs checks.
type rewriter struct {
	script           string
	bash             bool
	pipefail         bool            // a failure anywhere in a pipe counts, as the script has not turned that off
	allowsCodeChecks bool            // a $? after a command deals with its failure, as the script has no set -e of its own
	defined          map[string]bool // the names of the script's functions
	expansions       int             // how many ${…} are around the current command
	edits            []edit
	functions        []*syntax.FuncDecl // left for last, when it is known how they are called
	onlyForOutput    map[string]bool    // by a command's name: every call of it is there for its output
}

// A codeUse says what becomes of a command's exit code.
type codeUse struct {
	tested      bool // the script itself looks at it
	inCondition bool // the script tests it in the condition of an if or a loop
	forOutput   bool // the command is there for its output, so that finding nothing is no failure
}

func ignoreCode(code int) string { return fmt.Sprint(" || __skillrun_excuse $? ", code) }

func (r *rewriter) insert(offset uint, text string) {
	r.edits = append(r.edits, edit{int(offset), int(offset), text})
}

// wrap puts a statement in braces, with more commands after it, and calls inside for what it holds.
func (r *rewriter) wrap(s *syntax.Stmt, after string, inside func()) {
	start, end := span(s)
	open, shut := "{ ", "; } " // the space keeps a # after it a comment
	if r.expansions > 0 {      // bash 3.2 would end the ${…} at our brace
		open, shut = " ( ", " )"
	}
	r.insert(start, open)
	inside()
	r.insert(end, after+shut)
}

func (r *rewriter) list(stmts []*syntax.Stmt, use codeUse) {
	for i, s := range stmts {
		switch stages := stagesOf(s); {
		case i == len(stmts)-1 || s.Background:
			r.stmt(s, use)
		case len(stages) > 1 && strings.Contains(r.text(stmts[i+1]), "PIPESTATUS"): // the script judges this pipe itself
			r.stages(stages, codeUse{tested: true}, use, "")
		case readsCode(stmts[i+1]) && r.allowsCodeChecks && !s.Negated && s.Cmd != nil:
			r.wrap(s, " && :", func() { r.stmt(s, codeUse{tested: true, inCondition: use.inCondition}) })
		case readsCode(stmts[i+1]):
			r.stmt(s, codeUse{tested: use.tested, inCondition: use.inCondition})
		case isAssignment(s):
			r.stmt(s, codeUse{use.tested, use.inCondition, true})
		default:
			r.stmt(s, use)
		}
	}
}

func (r *rewriter) stmt(s *syntax.Stmt, use codeUse) {
	if s.Negated {
		use.tested, use.inCondition = true, true
	}
	soFar, called := r.onlyForOutput[nameOf(s)]
	r.onlyForOutput[nameOf(s)] = (soFar || !called) && use.forOutput && !use.tested
	switch stages := stagesOf(s); {
	case s.Background || s.Cmd == nil: // braces would change $!, and $(<file)
	case len(stages) > 1:
		r.pipe(s, stages, use)
	case use.tested:
		r.children(s, use)
	default:
		r.substitutions(s, func() { r.stopOnFailure(s, use) })
	}
}

func (r *rewriter) pipe(s *syntax.Stmt, stages []*syntax.Stmt, use codeUse) {
	// `if go test | grep FAIL` asks what grep found, however the tests ended.
	last := stages[len(stages)-1]
	asks := use.tested && isSearch(literals(last)) && (use.inCondition || slices.ContainsFunc(literals(last), isQuiet))
	switch {
	case asks || !r.pipefail:
		r.stages(stages, codeUse{tested: true}, use, "")
	case r.bash:
		r.wrap(s, "; __skillrun_pipe", func() { r.stages(stages, codeUse{forOutput: true}, use, "") })
	default:
		id := fmt.Sprint(" ", s.Pos().Offset())
		r.wrap(s, "; __skillrun_pipe"+id, func() { r.stages(stages, codeUse{forOutput: true}, use, " || __skillrun_note"+id) })
	}
}

// stages checks the commands of a pipe. If after is set, it follows each but the last.
func (r *rewriter) stages(stages []*syntax.Stmt, earlier, last codeUse, after string) {
	for i, s := range stages[:len(stages)-1] {
		after := after
		if earlier.forOutput && slices.ContainsFunc(stages[i+1:], stopsReading) {
			if code := closedPipeCodes[nameOf(s)]; code != 0 {
				after = ignoreCode(code) + after
			} else if nameOf(s) != "" && !r.defined[nameOf(s)] && !joinsErrors().MatchString(r.script[s.Pos().Offset():stages[i+1].Pos().Offset()]) {
				// Some programs, such as Python, fail on a closed pipe, and only their message tells.
				defer r.insert(wordsOf(s)[0].Pos().Offset(), "__skillrun_writer ") // after the braces that open there
			}
		}
		if after == "" {
			r.stmt(s, earlier)
		} else {
			r.wrap(s, after, func() { r.stmt(s, earlier) })
		}
	}
	r.stmt(stages[len(stages)-1], last)
}

// stopOnFailure checks a command whose failure must stop the script.
func (r *rewriter) stopOnFailure(s *syntax.Stmt, use codeUse) {
	inside := func() { r.children(s, use) }
	list, _ := s.Cmd.(*syntax.BinaryCmd)
	and := list != nil && list.Op == syntax.AndStmt
	switch search := nestedSearch(s); {
	case exitsOneNormally(s), use.forOutput && slices.Contains(lookups, nameOf(s)) && hidesErrors().MatchString(r.text(s)):
		r.wrap(s, " || :", inside)
	case use.forOutput && isSearch(literals(s)):
		r.wrap(s, ignoreCode(1), inside)
	case use.forOutput && search != nil:
		r.insert(search.Pos().Offset(), searchWrapper)
		inside()
	case use.forOutput && and && isTest(list.X): // `[ -f x ] && cat x` may just print nothing
		start, _ := span(list.X)
		_, end := span(list.Y)
		r.insert(start, "if ")
		r.stmt(list.X, codeUse{tested: true, inCondition: true})
		r.insert(list.OpPos.Offset(), "; then : ")
		r.stmt(list.Y, use)
		r.insert(end, "; fi")
	case and && !r.isCondition(list.X) && !isFollowUp(list.Y), // set -e goes on after a failed cd in `cd x && make`
		is[*syntax.Subshell](s.Cmd), is[*syntax.TestClause](s.Cmd), is[*syntax.ArithmCmd](s.Cmd): // bash 3.2 stops only for a simple command
		r.wrap(s, "; __skillrun_return $?", inside)
	default:
		inside()
	}
}

// isCondition reports whether what stands before a && asks a question, rather than doing a part of the work.
func (r *rewriter) isCondition(s *syntax.Stmt) bool {
	if list, ok := s.Cmd.(*syntax.BinaryCmd); ok {
		return list.Op == syntax.OrStmt || s.Negated || r.isCondition(list.Y) || list.Op == syntax.AndStmt && r.isCondition(list.X)
	}
	silent := slices.ContainsFunc(literals(s), isQuiet) || hidesErrors().MatchString(r.text(s))
	unknown := r.defined[nameOf(s)] || nameOf(s) == "" && len(literals(s)) > 0 // a function, or a name in a variable
	return isTest(s) || silent || unknown || slices.Contains([]string{"false", "read", "kill"}, nameOf(s))
}

// substitutions checks each $(…) and <(…) of a command whose failure the shell would pass over, and calls inside
// for the rest. One that hides its errors with 2> expects some, and is left out.
func (r *rewriter) substitutions(s *syntax.Stmt, inside func()) {
	var firsts []*syntax.Stmt
	watch := func(n syntax.Node, stmts []*syntax.Stmt) {
		if len(stmts) > 0 && stmts[0].Cmd != nil && !hidesErrors().MatchString(r.text(n)) && !strings.Contains(r.text(n), "\\`") {
			firsts = append(firsts, stmts[0])
		}
	}
	syntax.Walk(s, func(node syntax.Node) bool {
		if n, ok := node.(*syntax.CmdSubst); ok {
			watch(n, n.Stmts)
		} else if n, ok := node.(*syntax.ProcSubst); ok && n.Op == syntax.CmdIn {
			watch(n, n.Stmts)
		}
		return node == s || !is[*syntax.Stmt](node)
	})
	if len(firsts) == 0 || r.expansions > 0 || isAssignment(s) && len(firsts) == 1 {
		inside()
		return
	}
	id := s.Pos().Offset()
	for _, first := range firsts {
		r.insert(first.Pos().Offset(), fmt.Sprintf("__skillrun_watch s%d; ", id))
	}
	// A failure of the command itself has stopped the script by then, so its code is only passed on.
	r.wrap(s, fmt.Sprintf("; __skillrun_check s%d; __skillrun_return $__skillrun_code && :", id), inside)
}

// children checks what a statement holds.
func (r *rewriter) children(s *syntax.Stmt, use codeUse) {
	condition := codeUse{tested: true, inCondition: true}
	var visit func(syntax.Node) bool
	visit = func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Stmt:
			if n == s {
				return true
			}
			r.stmt(n, use)
		case *syntax.BinaryCmd:
			r.stmt(n.X, codeUse{tested: true, inCondition: use.inCondition})
			r.stmt(n.Y, use)
		case *syntax.Block:
			r.list(n.Stmts, use)
		case *syntax.Subshell:
			r.list(n.Stmts, use)
		case *syntax.FuncDecl:
			if n.Name != nil { // the parser lets `() x` pass, and the shell will refuse it
				r.functions = append(r.functions, n)
			}
		case *syntax.IfClause:
			for ; n != nil; n = n.Else {
				r.list(n.Cond, condition)
				r.list(n.Then, use)
			}
		case *syntax.WhileClause:
			r.list(n.Cond, condition)
			r.list(n.Do, use)
		case *syntax.ForClause:
			syntax.Walk(n.Loop, visit)
			r.list(n.Do, use)
		case *syntax.CaseItem:
			r.list(n.Stmts, use)
		case *syntax.ProcSubst:
			r.list(n.Stmts, codeUse{forOutput: true})
		case *syntax.CoprocClause:
		case *syntax.ParamExp:
			if n.Exp != nil && n.Exp.Word != nil {
				r.expansions++
				syntax.Walk(n.Exp.Word, visit)
				r.expansions--
			}
		case *syntax.CmdSubst:
			if !n.Backquotes || !strings.Contains(r.text(n), "\\`") { // those inside others have no exact positions
				r.list(n.Stmts, codeUse{use.tested, use.inCondition, use.forOutput || !isAssignment(s)})
			}
		default:
			return true
		}
		return false
	}
	syntax.Walk(s, visit)
}

var (
	hidesErrors = lazy.Regexp(`[2&]> ?/dev/null|> ?/dev/null 2>&1`)
	joinsErrors = lazy.Regexp(`2>&1|\|&`)
)

func (r *rewriter) text(n syntax.Node) string { return r.script[n.Pos().Offset():n.End().Offset()] }
