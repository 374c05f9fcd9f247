// Package script compiles the commands of skills into shell scripts, and makes scripts stop at their first failure.
// It runs nothing.
//
// An inserted value never becomes part of a script's text. [Compile] puts a reference to a shell
// variable in its place, quoted to suit, and whoever runs the script sets that variable. So a value is always data: one
// word, byte for byte. Where a shell would read the expanded word again, Compile reports a problem.
//
// That check guards an author against mistakes; it is no sandbox. It does not follow a value through a
// file, nor know what a program such as awk or python makes of its arguments.
package script

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Problem is a reason why a command cannot be compiled. That of an insertion stands at the end of the
// literal before it.
type Problem struct {
	Literal int // index of the literal
	Offset  int // in bytes, within that literal
	Message string
}

// Compile returns the script of the command literals[0], a value, literals[1], a value, and so on.
// The script takes its values from the variables that [Variable] names. It is empty if there are problems, which come in order.
func Compile(literals []string) (script string, problems []Problem) {
	src := join(literals)
	file, err := parse(src.text)
	if err != nil {
		return "", []Problem{src.syntaxProblem(err)}
	}
	if at := misspelledEnd(src.text, file); at >= 0 {
		return "", []Problem{src.problemAt(at, "this line does not end its here-document, as it has spaces around the word; remove them")}
	}
	if len(src.holes) == 0 {
		return src.text, nil
	}
	refused := refusals{}
	script, commented := fill(src, file, refused)
	if len(refused) == 0 {
		verify(script, commented, refused)
	}
	for i, literal := range literals {
		if message, ok := refused[i]; ok {
			problems = append(problems, Problem{i, len(literal), message})
		}
	}
	if problems != nil {
		return "", problems
	}
	return script, nil
}

// refusals holds the first message about each insertion.
type refusals map[int]string

func (r refusals) add(insertion int, message string) {
	r[insertion] = cmp.Or(r[insertion], message)
}

// verify reads the finished script: each insertion outside a comment must have become an expansion
// that no shell reads again.
func verify(script string, commented []bool, refused refusals) {
	expanded := map[string]bool{}
	if file, err := parse(script); err == nil {
		for node := range syntax.Preorder(file) {
			if p, ok := node.(*syntax.ParamExp); ok && p.Param != nil {
				expanded[p.Param.Value] = true
			}
		}
		findRereading(file, len(commented), refused)
	}
	for i := range commented {
		if !commented[i] && !expanded[Variable(i)] {
			refused.add(i, cannotQuote)
		}
	}
}

// Filled puts the values of a script in their places. That is for people to read: it is not quoted for a shell.
func Filled(script string, values []string) string {
	var pairs []string
	for i, value := range values {
		pairs = append(pairs, "${"+Variable(i)+"}", value)
	}
	return strings.NewReplacer(pairs...).Replace(script)
}

// Variable names the shell variable that holds an insertion's value.
func Variable(insertion int) string { return "__skillrun_" + strconv.Itoa(insertion) }

func parse(script string) (*syntax.File, error) {
	return syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(script), "")
}

// hole stands for an insertion while its surroundings are parsed. It is plain text to the parser, and
// cannot lengthen the name of a variable before it.
const hole = "\uE000"

// A source is a command with a hole for each insertion.
type source struct {
	literals []string
	text     string
	holes    []int // offsets in text
}

func join(literals []string) source {
	src := source{literals: literals, text: strings.Join(literals, hole)}
	offset := 0
	for i := range len(literals) - 1 {
		offset += len(literals[i])
		src.holes = append(src.holes, offset)
		offset += len(hole)
	}
	return src
}

// next is the first insertion at or after an offset, and so also the literal that holds the offset.
func (s source) next(offset int) int {
	i, _ := slices.BinarySearch(s.holes, offset)
	return i
}

func (s source) syntaxProblem(err error) Problem {
	offset, text := 0, err.Error()
	if e, ok := errors.AsType[syntax.ParseError](err); ok {
		offset, text = int(e.Pos.Offset()), e.Text
	} else if e, ok := errors.AsType[syntax.LangError](err); ok {
		offset, text = int(e.Pos.Offset()), "bash has no "+e.Feature
	}
	if _, err := parse(strings.Join(s.literals, "name")); err == nil {
		i := min(s.next(offset), len(s.holes)-1)
		return Problem{i, len(s.literals[i]), asName.message("")}
	}
	text = strings.ReplaceAll(text, hole, "{{ … }}")
	return s.problemAt(offset, "this is not valid bash: "+text+"; correct it, or quote what is meant as text")
}

func (s source) problemAt(offset int, message string) Problem {
	i := s.next(offset)
	if i > 0 {
		offset = max(0, offset-s.holes[i-1]-len(hole))
	}
	return Problem{i, offset, message}
}

// misspelledEnd returns the offset of a line that was meant to end a here-document, or -1. A shell would
// take the commands after it for text, and succeed without running them.
func misspelledEnd(text string, file *syntax.File) int {
	for node := range syntax.Preorder(file) {
		if doc, ok := node.(*syntax.Redirect); ok && doc.Hdoc != nil && !doc.ClosePos.IsValid() {
			at := offset(doc.Hdoc.Pos())
			for line := range strings.Lines(text[at:]) {
				if strings.TrimSpace(line) == prefix(doc.Word) {
					return at
				}
				at += len(line)
			}
		}
	}
	return -1
}
