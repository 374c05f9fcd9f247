package planner

import (
	"strings"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/lazy"
)

var (
	yamlList   = lazy.Regexp(`^- .*\n\s*- `)
	yamlObject = lazy.Regexp(`^[\pL\pN_]+:\s`)
)

// computed compiles a `value` or a `result`. Each is an expression, although it stands among
// YAML, and YAML written by habit would compile to something other than was meant.
func (c *compiler) computed(field syntax.Field) *expression.Expr {
	key, written := field.Key.Value, field.Literal()
	switch {
	case yamlList().MatchString(written.Value):
		c.problems.Errorf(written, "`%s` is an expression, not YAML; write a list as [1, \"two\"]", key)
		return &expression.Expr{Type: shape.Any}
	case yamlObject().MatchString(written.Value):
		c.problems.Errorf(written, "`%s` is an expression, not YAML; write an object as {a: 1, b: \"two\"}", key)
		return &expression.Expr{Type: shape.Any}
	}
	e := c.expression(written)
	switch unquoted := field.Text(); {
	case unquoted.Value == written.Value || c.counts.exceeded():
	case strings.Contains(unquoted.Value, "{{"):
		c.problems.Warnf(written, "`%s` is an expression, so {{ }} inserts nothing here; join text with +, as in \"total: \" + string(n)", key)
	case c.refersToAName(unquoted):
		c.problems.Warnf(written, "in quotes, this `%s` is just that text; to compute it, leave the quotes out", key)
	}
	return e
}

// refersToAName reports whether a text would do as an expression that refers to something.
func (c *compiler) refersToAName(text syntax.Text) (reads bool) {
	c.collect(func() { reads = c.compileCounted(text, new(syntax.Problems)).Refs != nil })
	return reads
}
