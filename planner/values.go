package planner

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/suggest"
)

// choiceKeyIs reads a key that is one of a few words, and reports whether it is the first.
func (c *compiler) choiceKeyIs(k keys, name string, words ...string) bool {
	field, ok := k[name]
	value := strings.ToLower(field.Word().Value)
	if ok && !slices.Contains(words, value) {
		c.problems.Errorf(field.Word(), "`%s` cannot be %q%s", name, value, suggest.Cure(value, words))
	}
	return value == words[0]
}

func (c *compiler) boolKey(k keys, name string) bool {
	field, ok := k[name]
	on, valid := field.Bool()
	if ok && !valid {
		c.problems.Errorf(field.Word(), "`%s` is true or false, written out", name)
	}
	return on
}

// intKey reads a key that holds a whole number.
func (c *compiler) intKey(k keys, name string, minimum int) expression.Formula {
	return c.numericKey(k, name, shape.Int, func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < minimum {
			return 0, fmt.Errorf("`%s` takes a whole number from %d up, not %q", name, minimum, text)
		}
		return n, nil
	})
}

func (c *compiler) durationKey(k keys, name string) expression.Formula {
	return c.numericKey(k, name, shape.String, func(text string) (int, error) {
		d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
		if err != nil || d <= 0 {
			return 0, fmt.Errorf("`%s` takes a duration with its unit, such as 90s or 5m, not %q", name, text)
		}
		return int(d), nil
	})
}

// numericKey parses a key now, or in the run if it inserts a value.
func (c *compiler) numericKey(k keys, name string, want *shape.Type, parse func(string) (int, error)) expression.Formula {
	field, ok := k[name]
	if !ok {
		return nil
	}
	text := wordOrTemplate(field)
	template := c.template(text)
	if len(template.Values) == 0 {
		n, err := parse(text.Value)
		if err != nil {
			c.problems.Errorf(text, "%v%s", err, c.insertionCure(text))
		}
		return expression.Constant(n)
	}
	if err := want.Accepts(template.Type); err != nil && template.Type.Kind != shape.KindString {
		c.problems.Errorf(text, "`%s`: %v", name, err)
	}
	return expression.Func(func(env expression.Env) (any, error) {
		text, err := template.Render(env)
		if err != nil {
			return nil, err
		}
		return parse(text)
	})
}

// insertionCure is for a text that would do as an expression.
func (c *compiler) insertionCure(text syntax.Text) string {
	if !c.counts.exceeded() && c.refersToAName(text) {
		return "; to insert a value, write {{ " + text.Value + " }}"
	}
	return ""
}

// wordOrTemplate reads a short value. It may end in a comment, but a # inside {{ }} starts none.
func wordOrTemplate(field syntax.Field) syntax.Text {
	text := field.Text()
	if end := strings.LastIndex(text.Value, "}}") + len("}}"); end > 1 {
		if (syntax.Field{Raw: text.From(end)}).Word().Value == "" {
			return text.Slice(0, end)
		}
		return text
	}
	return field.Word()
}

// nameKey reads a key that holds a name, which may be inserted.
func (c *compiler) nameKey(k keys, key string) *expression.Template {
	field, ok := k[key]
	if !ok {
		return nil
	}
	text := wordOrTemplate(field)
	template := c.template(text)
	err := shape.String.Accepts(template.Type)
	if text.Value == "" {
		err = errors.New("a name is missing")
	}
	if err != nil {
		c.problems.Errorf(text, "`%s`: %v", key, err)
	}
	return template
}
