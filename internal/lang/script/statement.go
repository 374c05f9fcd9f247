package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillrun/internal/text/lazy"
)

// span is where a statement stands, without a ! before it, a ; after it and the text of its here-documents.
func span(s *syntax.Stmt) (start, end uint) {
	start = s.End().Offset()
	switch cmd := s.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		start, _ = span(cmd.X)
		_, end = span(cmd.Y)
	default:
		start, end = cmd.Pos().Offset(), cmd.End().Offset()
	}
	for _, redirect := range s.Redirs {
		start, end = min(start, redirect.Pos().Offset()), max(end, redirect.Word.End().Offset())
	}
	return start, end
}

func stagesOf(s *syntax.Stmt) []*syntax.Stmt {
	if cmd, ok := s.Cmd.(*syntax.BinaryCmd); ok && isPipe(cmd) {
		return append(stagesOf(cmd.X), stagesOf(cmd.Y)...)
	}
	return []*syntax.Stmt{s}
}

func isAssignment(s *syntax.Stmt) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 0
}

// exitsOneNormally reports a command whose code 1 is no failure: ((n++)) if n was 0, and a read up to the end of its input.
func exitsOneNormally(s *syntax.Stmt) bool {
	switch cmd := s.Cmd.(type) {
	case *syntax.LetClause:
		return !slices.ContainsFunc(cmd.Exprs, func(x syntax.ArithmExpr) bool { return !changesVariable(x) })
	case *syntax.ArithmCmd:
		return changesVariable(cmd.X)
	}
	words := literals(s)
	i := slices.IndexFunc(words, func(word string) bool { return word == "-d" || word == "-rd" })
	return nameOf(s) == "read" && i > 0 && i+1 < len(words) && words[i+1] == ""
}

func changesVariable(x syntax.ArithmExpr) bool {
	switch x := x.(type) {
	case *syntax.UnaryArithm:
		return x.Op == syntax.Inc || x.Op == syntax.Dec
	case *syntax.BinaryArithm:
		return x.Op == syntax.Assgn || x.Op == syntax.AddAssgn || x.Op == syntax.SubAssgn
	}
	return false
}

// readsCode reports whether a statement looks at $? before it runs any command.
func readsCode(s *syntax.Stmt) (reads bool) {
	switch cmd := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		return readsCode(cmd.X)
	case *syntax.IfClause:
		return len(cmd.Cond) > 0 && readsCode(cmd.Cond[0])
	}
	syntax.Walk(s, func(node syntax.Node) bool {
		p, ok := node.(*syntax.ParamExp)
		reads = reads || ok && p.Param != nil && p.Param.Value == "?"
		return node == s || !is[*syntax.Stmt](node)
	})
	return reads
}

// isFollowUp reports a command that only acts on the success of the one before it, as in `curl … && break`.
func isFollowUp(s *syntax.Stmt) bool {
	switch cmd := s.Cmd.(type) {
	case *syntax.Block:
		return slices.ContainsFunc(cmd.Stmts, isFollowUp)
	case *syntax.ArithmCmd:
		return true
	}
	return s.Negated || isAssignment(s) || slices.Contains([]string{"break", "continue", "return", "exit"}, nameOf(s))
}

// isTest reports a command that only asks a question, or a list of such.
func isTest(s *syntax.Stmt) bool {
	switch cmd := s.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	case *syntax.BinaryCmd:
		return isTest(cmd.Y) && (isTest(cmd.X) || len(stagesOf(s)) > 1)
	}
	return s.Negated || isSearch(literals(s)) || slices.Contains([]string{"[", "test", "which", "type"}, nameOf(s)) ||
		nameOf(s) == "command" && slices.Contains(literals(s), "-v")
}

// wordsOf returns the words of a simple command, and nil for any other.
func wordsOf(s *syntax.Stmt) []*syntax.Word {
	if call, ok := s.Cmd.(*syntax.CallExpr); ok {
		return call.Args
	}
	return nil
}

// literals are the words of a simple command, as far as they are known before it runs.
func literals(s *syntax.Stmt) (words []string) {
	for _, word := range wordsOf(s) {
		words = append(words, prefix(word))
	}
	return words
}

func nameOf(s *syntax.Stmt) string {
	if words := wordsOf(s); len(words) > 0 {
		return program(words[0])
	}
	return ""
}

// earlyExit matches the commands that may end before their input does.
var earlyExit = lazy.Regexp(`(?s)^(head\b|sed .*[\d/;] ?q\b|[gm]?awk .*\bexit\b|(e?grep|rg)\b.* -\w*[mq])`)

func stopsReading(s *syntax.Stmt) bool {
	words := literals(s)
	return len(words) > 0 && earlyExit().MatchString(nameOf(s)+" "+strings.Join(words[1:], " "))
}

func isQuiet(word string) bool {
	return word == "--quiet" || strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.Contains(word, "q")
}

var (
	searches    = strings.Fields("grep egrep fgrep zgrep bzgrep xzgrep ggrep pcregrep pcre2grep pgrep rg ugrep ag ack diff diff3 sdiff colordiff cmp")
	gitSearches = strings.Fields("grep diff diff-index diff-files check-ignore")
	launchers   = strings.Fields("command env nice time timeout sudo stdbuf")
	// lookups fail on a missing file, which a script expects if it hides their errors.
	lookups = strings.Fields("ls cat find grep")
	// closedPipeCodes are those with which programs say that their reader has read enough.
	closedPipeCodes = map[string]int{"xargs": 125, "curl": 23}
)

// isSearch reports a command that exits with 1 when it finds nothing, or when its files differ.
func isSearch(words []string) bool {
	for i, word := range words {
		name, rest := path.Base(word), words[i+1:]
		switch {
		case slices.Contains(searches, name):
			return true
		case name == "git":
			for len(rest) > 1 && strings.HasPrefix(rest[0], "-") {
				if rest[0] == "-C" || rest[0] == "-c" {
					rest = rest[1:]
				}
				rest = rest[1:]
			}
			return len(rest) > 0 && slices.Contains(gitSearches, rest[0])
		case name == "xargs" || name == "find" || !slices.Contains(launchers, path.Base(words[0])):
			return false
		}
	}
	return false
}

// nestedSearch returns the first word of the search that xargs or `find -exec … +` starts, or nil.
func nestedSearch(s *syntax.Stmt) *syntax.Word {
	words, start := literals(s), 0
	switch nameOf(s) {
	case "xargs":
		_, operands := options(wordsOf(s)[1:], "adEIJLnPRSs")
		start = len(words) - len(operands)
	case "find":
		if !slices.Contains(words, ";") { // after `-exec … ;` find takes the code as an answer, not as a failure
			start = 1 + slices.IndexFunc(words, func(word string) bool { return word == "-exec" || word == "-execdir" })
		}
	}
	if start == 0 || !isSearch(words[start:]) {
		return nil
	}
	return wordsOf(s)[start]
}
