package planner

import (
	"cmp"
	"slices"
	"strings"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/suggest"
)

// A listFormula is the formula of a list.
type listFormula []expression.Formula

func (l listFormula) Eval(env expression.Env) (any, error) {
	list := make([]any, len(l))
	for i, item := range l {
		var err error
		if list[i], err = item.Eval(env); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// with compiles what a step passes to the action or skill that it names.
func (c *compiler) with(k keys, callee syntax.Text, parameters *shape.Type) ir.Record {
	with, given := k["with"]
	fields, ok := with.Fields()
	if given && !ok {
		c.problems.Errorf(with.Key, "`with` holds `name: value` lines, indented under it")
		return ir.Record{}
	}
	return c.record(fields, callee, parameters, 0)
}

func (c *compiler) record(fields syntax.Fields, owner syntax.Text, want *shape.Type, depth int) ir.Record {
	who := cmp.Or(owner.Value, "this item")
	r, names, misspelled := ir.Record{}, want.FieldNames(), map[string]bool{}
	for _, field := range fields {
		name, t := field.Key.Value, want.Values()
		if want.Kind == shape.KindObject {
			i := slices.IndexFunc(names, field.Is)
			if i < 0 {
				c.problems.Errorf(field.Key, "%s takes no %q%s", who, name, cmp.Or(suggest.Cure(name, names), "; it has no inputs"))
				if len(c.problems) >= expression.MaxProblems {
					return r
				}
				misspelled[suggest.Nearest(name, names)] = true
				continue
			}
			name, t = want.Fields[i].Name, want.Fields[i].Type
		}
		if r[name] != nil {
			c.problems.Errorf(field.Key, "%q is set twice; remove one", name)
		}
		c.refuseStrayKey(field, names)
		r[name] = c.argument(field, t, depth)
	}
	for _, f := range want.Fields {
		if !f.Optional && r[f.Name] == nil && !misspelled[f.Name] {
			c.problems.Errorf(owner, "%s needs %q (%s); set it under `with`", who, f.Name, f.Type)
		}
	}
	return r
}

// meantAsMapping reports whether a value that reads as a mapping can only be one: "note: see below" on the key's own line is text.
func meantAsMapping(field syntax.Field) bool {
	line, _, _ := strings.Cut(field.Raw.Value, "\n")
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '{' || line[0] == '#' || field.Key.Value == ""
}

// argument reads a value according to the type that it must have: for a string, 5 and [x] are text.
func (c *compiler) argument(field syntax.Field, want *shape.Type, depth int) expression.Formula {
	if !c.countPiece(field.Raw, 0) {
		return expression.Constant(nil)
	}
	text := field.Text()
	if depth > maxDepth {
		c.problems.Errorf(text, "a value may be nested at most %d deep", maxDepth)
		return expression.Constant(nil)
	}
	if want.Kind != shape.KindString || want.Choices != nil {
		text = wordOrTemplate(field)
	}
	if want.Kind != shape.KindString && !strings.HasPrefix(text.Value, "{{") {
		if items, ok := field.Items(); ok && (want.Kind == shape.KindList || want.Unknown()) {
			list := make(listFormula, len(items))
			for i, item := range items {
				list[i] = c.argument(item, want.Values(), depth+1)
			}
			return list
		}
		if fields, ok := field.Fields(); ok && (want.Kind == shape.KindObject || want.Kind == shape.KindMap || want.Unknown() && meantAsMapping(field)) {
			return c.record(fields, field.Key, want, depth+1)
		}
		if scalar, _ := shape.Normalize(field.Scalar()); shape.Of(scalar) != shape.String {
			if _, err := want.Conform(scalar); err != nil {
				c.problems.Errorf(text, "%v", err)
			}
			return expression.Constant(scalar)
		}
	}
	template := c.template(text)
	if err := want.Accepts(template.Type); err != nil {
		c.problems.Errorf(text, "%v", err)
	}
	return template
}
