package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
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

// counts reports a command such as ((n++)), whose code is 1 if n was 0.
func counts(s *syntax.Stmt) bool {
	if cmd, ok := s.Cmd.(*syntax.ArithmCmd); ok {
		switch x := cmd.X.(type) {
		case *syntax.UnaryArithm:
			return x.Op == syntax.Inc || x.Op == syntax.Dec
		case *syntax.BinaryArithm:
			return slices.Contains([]syntax.BinAritOperator{syntax.Assgn, syntax.AddAssgn, syntax.SubAssgn}, x.Op)
		}
	}
	return false
}

// isTest reports a command that only asks a question, or a list of such.
func isTest(s *syntax.Stmt) bool {
	switch cmd := s.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	case *syntax.BinaryCmd:
		return isTest(cmd.Y) && (isTest(cmd.X) || len(stagesOf(s)) > 1)
	}
	return s.Negated || harmlessCode(s) == 1 || slices.Contains([]string{"[", "test", "which", "type"}, nameOf(s)) ||
		nameOf(s) == "command" && slices.Contains(literals(s), "-v")
}

// literals are the words of a simple command, as far as they are known before it runs.
func literals(s *syntax.Stmt) (words []string) {
	if call, ok := s.Cmd.(*syntax.CallExpr); ok {
		for _, word := range call.Args {
			text, _ := static(word)
			words = append(words, text)
		}
	}
	return words
}

func nameOf(s *syntax.Stmt) string {
	if call, ok := s.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return program(call.Args[0])
	}
	return ""
}

func isHead(s *syntax.Stmt) bool { return nameOf(s) == "head" }

func isQuiet(word string) bool {
	return word == "--quiet" || strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.Contains(word, "q")
}

var (
	searches    = strings.Fields("grep egrep fgrep zgrep bzgrep xzgrep ggrep pcregrep pcre2grep pgrep rg ugrep ag ack diff diff3 sdiff colordiff cmp")
	gitSearches = strings.Fields("grep diff diff-index diff-files check-ignore")
	launchers   = strings.Fields("command env nice time timeout sudo stdbuf")
	// closedPipeCodes are those of the programs that do not die of SIGPIPE when their reader has read enough.
	closedPipeCodes = map[string]int{"xargs": 125, "curl": 23}
)

// harmlessCode is the exit code with which a command says that it found nothing, or that its files differ.
// It is 0 for a command that has none.
func harmlessCode(s *syntax.Stmt) int {
	words := literals(s)
	for i, word := range words {
		name, rest := path.Base(word), words[i+1:]
		switch {
		case slices.Contains(searches, name):
			return 1
		case name == "git":
			for len(rest) > 1 && strings.HasPrefix(rest[0], "-") {
				if rest[0] == "-C" || rest[0] == "-c" {
					rest = rest[1:]
				}
				rest = rest[1:]
			}
			if len(rest) > 0 && slices.Contains(gitSearches, rest[0]) {
				return 1
			}
			return 0
		case name == "xargs" && slices.ContainsFunc(rest, func(word string) bool { return slices.Contains(searches, word) }):
			return 123
		case !slices.Contains(launchers, path.Base(words[0])):
			return 0
		}
	}
	return 0
}
