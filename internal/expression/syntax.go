package expression

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"skillrun/internal/lazy"

	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"
)

const tooLarge = "an expression may have at most 10,000 parts, and this one is too long or too deep; split it into `value` steps"

// maxSize is the parser's limit again, for a tree that uses a node twice.
var maxSize = int(conf.DefaultMaxNodes)

var trailingComment = lazy.Regexp(`\s+#(\s|$)`)

// parse reads the text, which loses a comment at its end, as the other keys of a block do.
func (c *checker) parse() *parser.Tree {
	source := c.text.Value
	tree, err := c.parseObjects(source)
	if err == nil {
		return tree
	}
	lastLine := strings.LastIndexByte(source, '\n') + 1
	for _, comment := range trailingComment().FindAllStringIndex(source[lastLine:], 8) {
		end := lastLine + comment[0]
		if tree, err := c.parseObjects(source[:end]); err == nil {
			c.text = c.text.Slice(0, end)
			return tree
		}
	}
	_, err = c.parseObjects(source) // for its places
	syntax, _ := errors.AsType[*file.Error](err)
	c.syntaxError(cmp.Or(syntax, &file.Error{Message: err.Error()}))
	return nil
}

// parseObjects puts each object that is an argument into parentheses. Otherwise expr
// takes the braces of map(list, {name: .path}) for those of a closure, and refuses it.
func (c *checker) parseObjects(source string) (*parser.Tree, error) {
	c.added = nil
	if tree, err := parser.Parse(source); err == nil || !strings.Contains(err.Error(), `":"`) {
		return tree, err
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
	before, after := map[int]bool{}, map[int]bool{}
	for i, end := range closing {
		argument := i > 0 && (tokens[i-1].Is(lexer.Operator, ",") || tokens[i-1].Is(lexer.Bracket, "("))
		if keyEnd := max(i+1, closing[i+1]); argument && tokens[i].Value == "{" && keyEnd < end && tokens[keyEnd+1].Is(lexer.Operator, ":") {
			before[tokens[i].From], after[tokens[end].From] = true, true
		}
	}
	var wrapped []rune
	for i, r := range []rune(source) {
		if before[i] {
			c.added, wrapped = append(c.added, len(wrapped)), append(wrapped, '(')
		}
		if wrapped = append(wrapped, r); after[i] {
			c.added, wrapped = append(c.added, len(wrapped)), append(wrapped, ')')
		}
	}
	return parser.Parse(string(wrapped))
}

var unexpectedToken = lazy.Regexp(`unexpected token \w+\((".*")\)`)

func (c *checker) syntaxError(err *file.Error) {
	at, message := c.at(err.From), unexpectedToken().ReplaceAllString(err.Message, "unexpected $1")
	first, _ := utf8.DecodeRuneInString(at.Value)
	switch {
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
