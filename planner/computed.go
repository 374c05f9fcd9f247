package planner

import (
	"regexp"
	"strings"

	"skillrun/internal/expression"
	"skillrun/internal/shape"
	"skillrun/skill"
)

var (
	yamlList   = regexp.MustCompile(`^- .*\n\s*- `)
	yamlObject = regexp.MustCompile(`^[\pL\pN_]+:\s`)
)

// computed compiles a `value` or a `result`. Each is an expression, although it stands among
// YAML, and some of YAML's habits would compile to something else than was meant.
func (c *compiler) computed(field skill.Field) *expression.Expr {
	key, source := field.Key.Value, field.Literal()
	switch {
	case yamlList.MatchString(source.Value):
		c.problems.Errorf(source, "`%s` is an expression, not YAML; write a list as [1, \"two\"]", key)
		return &expression.Expr{Type: shape.Any}
	case yamlObject.MatchString(source.Value):
		c.problems.Errorf(source, "`%s` is an expression, not YAML; write an object as {a: 1, b: \"two\"}", key)
		return &expression.Expr{Type: shape.Any}
	}
	e := c.expression(source)
	switch unquoted := field.Text(); {
	case unquoted.Value == source.Value:
	case strings.Contains(unquoted.Value, "{{"):
		c.problems.Warnf(source, "`%s` is an expression, so {{ }} inserts nothing here; join text with +, as in \"total: \" + string(n)", key)
	case c.readsAName(unquoted):
		c.problems.Warnf(source, "in quotes, this `%s` is just that text; to compute it, leave the quotes out", key)
	}
	return e
}

// readsAName reports whether a text would do as an expression that refers to something.
func (c *compiler) readsAName(text skill.Text) (reads bool) {
	c.collect(func() { reads = expression.Compile(text, c, new(skill.Diagnostics)).Refs != nil })
	return reads
}
