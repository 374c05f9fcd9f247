package expression

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"skillrun/internal/text/lazy"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"
)

var trailingComment = lazy.Regexp(`\s+#(\s|$)`)

// parse reads the text, or reports why not and returns nil. As in the other keys of a block, a comment may follow.
func (c *checker) parse() ast.Node {
	source := c.text.Value
	tree, added, err := parseObjects(source)
	if c.added = added; err == nil {
		return tree.Node
	}
	// A # is also the item of a closure, so a comment starts only where the text before it is whole.
	lastLine := strings.LastIndexByte(source, '\n') + 1
	for _, comment := range trailingComment().FindAllStringIndex(source[lastLine:], 8) {
		end := lastLine + comment[0]
		if tree, added, err := parseObjects(source[:end]); err == nil {
			c.text, c.added = c.text.Slice(0, end), added
			return tree.Node
		}
	}
	syntax, _ := errors.AsType[*file.Error](err)
	c.syntaxError(cmp.Or(syntax, &file.Error{Message: err.Error()}))
	return nil
}

// parseObjects puts each object that is an argument into parentheses, and says where it added them.
// Otherwise expr takes the braces of map(list, {name: .path}) for those of a closure, and refuses it.
func parseObjects(source string) (tree *parser.Tree, added []int, err error) {
	if tree, err = parser.Parse(source); err == nil || !strings.Contains(err.Error(), `":"`) {
		return tree, nil, err
	}
	tokens, _ := lexer.Lex(file.NewSource(source)) // the parser reports what it refuses
	closing, open := map[int]int{}, []int{}
	for i, token := range tokens {
		if token.Is(lexer.Bracket, "(", "[", "{") {
			open = append(open, i)
		} else if last := len(open) - 1; token.Is(lexer.Bracket) && last >= 0 {
			closing[open[last]], open = i, open[:last]
		}
	}
	insertBefore := map[int]rune{}
	for i, end := range closing {
		argument := i > 0 && (tokens[i-1].Is(lexer.Operator, ",") || tokens[i-1].Is(lexer.Bracket, "("))
		keyEnd := max(i+1, closing[i+1]) // a computed key is in brackets
		if argument && tokens[i].Value == "{" && keyEnd < end && tokens[keyEnd+1].Is(lexer.Operator, ":") {
			insertBefore[tokens[i].From], insertBefore[tokens[end].From+1] = '(', ')'
		}
	}
	var wrapped []rune
	for i, r := range []rune(source) {
		if parenthesis, ok := insertBefore[i]; ok {
			added, wrapped = append(added, len(wrapped)), append(wrapped, parenthesis)
		}
		wrapped = append(wrapped, r)
	}
	tree, err = parser.Parse(string(wrapped))
	return tree, added, err
}

var unexpectedToken = lazy.Regexp(`unexpected token \w+\((".*")\)`)

func (c *checker) syntaxError(err *file.Error) {
	at, message := c.at(err.From), unexpectedToken().ReplaceAllString(err.Message, "unexpected $1")
	first, _ := utf8.DecodeRuneInString(at.Value)
	switch {
	case c.text.Value == "":
		message = "an expression is missing here"
	case strings.HasPrefix(c.text.Value, "{{") || strings.HasPrefix(c.text.Value, "${{"):
		at, message = c.text, "this is an expression already; leave out the {{ }}"
	case strings.Contains(message, "exceeds maximum"):
		at, message = c.text, tooLarge
	case strings.Contains(message, "EOF"):
		at, message = c.text.From(len(c.text.Value)), "the expression ends too early; is a bracket or an operand missing?"
	case strings.Contains(message, "not terminated"):
		message = "this text is never closed; end it with the quote that it starts with"
	case strings.ContainsRune("“”‘’（），：！＝", first):
		message = "expressions take ASCII punctuation, and this is " + string(first)
	case strings.HasPrefix(at.Value, "=>"):
		message = "a closure names no parameter; # is the item and .field one of its fields, as in filter(list, .done)"
	case message == `unexpected "="`:
		message += "; compare with =="
	case message == `unexpected "."` || message == `unexpected "#"`:
		message += "; .field and # stand for the item only inside filter, map and the like"
	default:
		message += "; for the syntax, see expr-lang.org"
	}
	c.problems.Errorf(at, "%s", message)
}
