package planner

import (
	"slices"
	"strings"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/lazy"
)

var (
	loopHead  = lazy.Regexp(`^(\S+)\s+in\b`)
	firstName = lazy.Regexp(`[\pL\pN_]+`)
)

// loop compiles a step's `for`, if it has one, around what item compiles.
func (c *compiler) loop(s *ir.Step, section *syntax.Step, k keys, item func() *shape.Type) *shape.Type {
	field, ok := k["for"]
	if !ok {
		return item()
	}
	text := field.Text()
	s.For = &ir.Loop{List: &expression.Expr{Type: shape.Any}, Concurrency: c.intKey(k, "concurrency", 1)}
	if head := loopHead().FindStringSubmatch(text.Value); head == nil {
		c.problems.Errorf(text, "`for` takes a name and a list, as in `for: file in files`")
		s.For.Item = firstName().FindString(text.Value) // so that its uses are not reported too
	} else {
		s.For.Item, s.For.List = head[1], c.expression(text.From(len(head[0])))
		if !isIdentifier(head[1]) || slices.Contains(reserved, head[1]) {
			c.problems.Errorf(text, "%q cannot name an item; use letters, digits and _, and no reserved word", head[1])
		}
		if list := s.For.List.Type; !list.Unknown() && list.Kind != shape.KindList {
			c.problems.Errorf(text.From(len(head[0])).Trim(), "`for` needs a list, and this is %s%s", list, listCures[list.Kind])
			s.For.List.Type = shape.Any
		}
	}
	if s.Kind == ir.Stop {
		c.problems.Warnf(field.Key, "with `for`, `stop` ends only its own item; to end the group, use `when: any(…)` instead")
	}
	chained := func() bool { return s.Traits&ir.Writes != 0 && s.For.Concurrency == nil && s.Isolation == nil }
	variable, problems := &binding{Type: s.For.List.Type.Values()}, len(c.problems)
	if field, ok := k["split"]; ok {
		s.For.Split = c.split(field, s.For.Item, variable.Type)
	}
	each, usesPrevious := c.withPrevious(repetition{section, s.For.Item}, variable, item, chained)
	s.For.Chained = usesPrevious
	// Over a range, the same work may well be meant several times, as for a vote.
	if list := s.For.List.Source; !variable.used && list != "" && !strings.Contains(list, "..") && s.For.Item != "_" && len(c.problems) == problems && !c.counts.exceeded() {
		c.problems.Warnf(text, "%q is never used, so each item does the same; insert it as {{ %[1]s }}, or call it _", s.For.Item)
	}
	return shape.ListOf(each)
}

// split compiles a step's `split`, which sees the item.
func (c *compiler) split(field syntax.Field, item string, t *shape.Type) *expression.Expr {
	outer := c.scope
	defer func() { c.scope = outer }()
	c.enter(map[string]*binding{item: {Type: t}})
	pieces := c.expression(field.Text())
	if err := shape.ListOf(t).Accepts(pieces.Type); err != nil {
		c.problems.Errorf(field.Text(), "`split` needs a list of smaller items like %s: %v", item, err)
	}
	return pieces
}

var listCures = map[shape.Kind]string{
	shape.KindString: "; a command gives a list with `output: lines`, and a prompt with `output: [string]`",
	shape.KindObject: "; name one of its fields",
	shape.KindMap:    "; use keys(…) or values(…)",
	shape.KindInt:    "; 1..n is the list of the numbers up to n",
}

// repeat compiles a step's `until`, if it has one, around what round compiles.
func (c *compiler) repeat(s *ir.Step, section *syntax.Step, k keys, round func() *shape.Type) *shape.Type {
	field, ok := k["until"]
	if !ok {
		return round()
	}
	s.Until = &ir.Repeat{Max: c.intKey(k, "max", 1), AcceptsLast: c.choiceKeyIs(k, "on_max", "continue", "fail")}
	result, _ := c.withPrevious(repetition{section, "round"}, &binding{Type: shape.Int}, func() *shape.Type {
		result := round()
		own := &binding{Type: result, step: &ir.Step{Kind: ir.Group}}
		inner := c.scope.names
		if s.Result != nil {
			own.reads = c.readsOf(s.Result)
		} else {
			sources, _ := resultSources(s.Steps)
			for _, step := range sources {
				own.reads = append(own.reads, inner[step.ID])
			}
		}
		c.enter(map[string]*binding{s.ID: own})
		reads := c.collect(func() { s.Until.Condition = c.condition(field) })
		s.Until.Evidence = evidenceOf(c.readsOf(s.Until.Condition), inner)
		c.needs = append(c.needs, slices.DeleteFunc(reads, func(b *binding) bool { return b == own || inner[b.step.ID] == b })...)
		return result
	}, func() bool { return true })
	return result
}

func (c *compiler) readsOf(e *expression.Expr) []*binding {
	var reads []*binding
	for _, ref := range e.Refs {
		if b := c.lookup(ref.Name); ref.Kind == expression.Value && b != nil && b.step != nil {
			reads = append(reads, b)
		}
	}
	return reads
}

// evidenceOf follows what a condition reads back through the steps of its round that only compute.
func evidenceOf(reads []*binding, inner map[string]*binding) []string {
	var ids []string
	for queue := slices.Clone(reads); len(queue) > 0; queue = queue[1:] {
		b := queue[0]
		if id := b.step.ID; id != "" { // the repeating step itself has none here
			if inner[id] != b || slices.Contains(ids, id) {
				continue
			}
			ids = append(ids, id)
		}
		if b.step.Kind == ir.Value || b.step.Kind == ir.Group {
			queue = append(queue, b.reads...)
		}
	}
	return ids
}

// A repetition is a step's `for` or its `until`, with the variable that it brings.
type repetition struct {
	step     *syntax.Step
	variable string
}

// withPrevious compiles what repeats, in a scope with one variable. The type of previous
// is that of the result, which may itself depend on previous. So it is first compiled with
// an unknown type and, if previous is used, again with the type that came out. That type
// is remembered, or each repetition around this one would double the work.
func (c *compiler) withPrevious(r repetition, variable *binding, compile func() *shape.Type, allowed func() bool) (result *shape.Type, used bool) {
	outer, counted := c.scope, c.counts
	problems, needs := len(c.problems), len(c.needs)
	defer func() { c.scope = outer }()
	if _, known := c.previous[r]; !known {
		previous := &binding{Type: shape.Nil}
		c.enter(map[string]*binding{r.variable: variable, "previous": previous})
		result = compile()
		if !previous.used || c.counts.exceeded() {
			return result, false
		}
		c.scope, c.counts = outer, counted
		c.problems, c.needs = c.problems[:problems], c.needs[:needs]
		c.previous[r] = nil
		if allowed() {
			c.previous[r] = result
		}
	}
	names := map[string]*binding{r.variable: variable}
	used = c.previous[r] != nil
	if used {
		names["previous"] = &binding{Type: c.previous[r]}
	}
	c.enter(names)
	return compile(), used
}
