package script

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var searchers = []string{"grep", "egrep", "fgrep", "rg", "diff", "find", "test", "["}

// Searches reports whether a script's last command answers "no" with exit code 1.
func Searches(script string) bool {
	file, err := parse(script)
	if err != nil || len(file.Stmts) == 0 {
		return false
	}
	last := file.Stmts[len(file.Stmts)-1]
	for is[*syntax.BinaryCmd](last.Cmd) {
		last = last.Cmd.(*syntax.BinaryCmd).Y
	}
	words := wordsOf(last)
	if len(words) > 1 && words[0].Lit() == "git" {
		words = words[1:]
	}
	return is[*syntax.TestClause](last.Cmd) || len(words) > 0 && slices.Contains(searchers, path.Base(words[0].Lit()))
}

// BareValues returns which of the wanted values between literals are a whole word without quotes, in a command or a for loop.
func BareValues(literals []string, wanted func(i int) bool) (bare map[int]bool) {
	var marked strings.Builder
	holes := map[string]int{}
	for i := range len(literals) - 1 {
		word := hole + strconv.Itoa(i) + hole
		marked.WriteString(literals[i] + word)
		if wanted(i) {
			holes[word] = i
		}
	}
	if len(holes) == 0 {
		return nil
	}
	file, err := parse(marked.String() + literals[len(literals)-1])
	if err != nil {
		return nil // compiling it has said why
	}
	bare = map[int]bool{}
	for node := range syntax.Preorder(file) {
		var words []*syntax.Word
		switch node := node.(type) {
		case *syntax.CallExpr:
			words = node.Args[min(1, len(node.Args)):] // never the program itself
		case *syntax.WordIter:
			words = node.Items
		}
		for _, word := range words {
			if i, ok := holes[word.Lit()]; ok {
				bare[i] = true
			}
		}
	}
	return bare
}
