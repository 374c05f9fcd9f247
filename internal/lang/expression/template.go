package expression

import (
	"slices"
	"strings"

	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/lazy"
)

// A Template is text with values to insert. They are inserted once, and what they
// hold is never looked at again.
type Template struct {
	// Literals has one more element than Values: value i stands after literal i.
	Literals []syntax.Text
	Values   []Formula
	// Type is that of the value when the template is one {{ }} and nothing else, and otherwise text.
	Type *shape.Type
}

// A Placeholder is something other than {{ }} that a template replaces, such as $ARGUMENTS.
type Placeholder struct {
	// Find returns the start and end of each of its places in a text.
	Find func(text string) [][]int
	// Replace returns what stands for a match, or nil to leave it as it is.
	// It is called in order, and not for a match inside an earlier replacement.
	Replace func(match syntax.Text) Formula
}

// Matches is the Find of a pattern.
func Matches(pattern string) func(string) [][]int {
	compiled := lazy.Regexp(pattern)
	return func(text string) [][]int { return compiled().FindAllStringIndex(text, -1) }
}

var insertion = Placeholder{Find: Matches(`\\?\{\{`)}

// A Compiler compiles what stands between {{ and }}.
type Compiler func(syntax.Text) *Expr

// Parse compiles a template. Without a compiler, {{ is only text.
func Parse(text syntax.Text, compile Compiler, problems *syntax.Problems, placeholders ...Placeholder) *Template {
	if compile != nil {
		placeholders = append(slices.Clip(placeholders), insertion)
	}
	type match struct {
		from, to int
		*Placeholder
	}
	var matches []match
	for i, p := range placeholders {
		for _, m := range p.Find(text.Value) {
			matches = append(matches, match{m[0], m[1], &placeholders[i]})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return a.from - b.from })

	t, done := &Template{Type: shape.String}, 0
	for _, m := range matches {
		var value Formula
		switch {
		case m.from < done:
			continue
		case m.Replace != nil:
			value = m.Replace(text.Slice(m.from, m.to))
		case text.Value[m.from] == '\\':
			value = Verbatim("{{")
		default:
			length := expressionLength(text.Value[m.to:])
			if length < 0 {
				problems.Errorf(text.From(m.from), `this {{ is never closed; end it with }} outside all quotes, or write \{{ for the braces themselves`)
				return &Template{Literals: []syntax.Text{text.Slice(0, 0), text.Slice(0, 0)}, Values: []Formula{Constant("")}, Type: shape.Any}
			}
			value = compile(text.Slice(m.to, m.to+length))
			m.to += length + len("}}")
		}
		if value != nil {
			t.Literals = append(t.Literals, text.Slice(done, m.from))
			t.Values = append(t.Values, value)
			done = m.to
		}
	}
	t.Literals = append(t.Literals, text.From(done))
	if e, ok := t.whole().(*Expr); ok {
		t.Type = e.Type
	} else if len(t.Values) == 0 {
		t.Type = &shape.Type{Kind: shape.KindString, Literals: []string{text.Value}}
	}
	return t
}

// expressionLength finds the }} that ends an insertion, past any in strings and objects.
func expressionLength(s string) int {
	depth, quote := 0, byte(0)
	for i := 0; i < len(s); i++ {
		switch ch := s[i]; {
		case quote != 0 && quote != '`' && ch == '\\':
			i++
		case quote != 0:
			if ch == quote {
				quote = 0
			} else if ch == '\n' && quote != '`' {
				return -1
			}
		case ch == '"' || ch == '\'' || ch == '`':
			quote = ch
		case depth == 0 && strings.HasPrefix(s[i:], "}}"):
			return i
		case ch == '{':
			depth++
		case ch == '}' && depth > 0:
			depth--
		}
	}
	return -1
}

func (t *Template) whole() Formula {
	if len(t.Values) == 1 && t.Literals[0].Value == "" && t.Literals[1].Value == "" {
		return t.Values[0]
	}
	return nil
}

// Eval keeps the type of a value that is the whole template, and otherwise gives text.
func (t *Template) Eval(env Env) (any, error) {
	if value := t.whole(); value != nil {
		return value.Eval(env)
	}
	return t.Render(env)
}

// Render gives the text. A nil template is empty.
func (t *Template) Render(env Env) (string, error) { return t.Trace(env, func(int, int) {}) }

// Trace is Render, but also reports where each value stands in the text, as soon as it is computed.
func (t *Template) Trace(env Env, report func(start, end int)) (string, error) {
	if t == nil {
		return "", nil
	}
	parts, size := []string{t.Literals[0].Value}, 0
	literals := 0 // their length so far
	for i, formula := range t.Values {
		value, err := formula.Eval(env)
		if err != nil {
			return "", err
		}
		inserted := shape.Text(value)
		literals += len(t.Literals[i].Value)
		report(literals+size, literals+size+len(inserted))
		size += len(inserted)
		if size > shape.MaxSize {
			return "", shape.ErrTooLarge
		}
		parts = append(parts, inserted, t.Literals[i+1].Value)
	}
	return strings.Join(parts, ""), nil
}
