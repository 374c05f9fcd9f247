package planner

import (
	"maps"
	"regexp"
	"slices"

	"skillrun/internal/expression"
	"skillrun/internal/shape"
	"skillrun/skill"
)

// step compiles one step and binds its id. The modifiers nest as they run: for, when, until.
func (c *compiler) step(definition *skill.Step, around surroundings) *Step {
	k, kind := c.readKeys(definition)
	s := &Step{ID: c.id(definition), Title: definition.Heading.Value, Kind: kind}
	s.Continue = c.setting(k, "on_error", "continue", "fail")
	s.Readonly = c.flag(k, "readonly") || around.readonly

	around.readonly = s.Readonly
	around.at = around.at || k.has("at")
	around.fork = c.setting(k, "context", "fork") || around.fork || k.has("agent") || k.has("for")
	inherited := keys{}
	maps.Copy(inherited, around.keys)
	for _, name := range agentKeys {
		if k.has(name) {
			inherited[name] = k[name]
		}
	}
	around.keys = inherited

	c.open = append(c.open, s.ID)
	reads := c.collect(func() {
		s.Type = c.loop(s, k, func() *shape.Type {
			if field, ok := k["when"]; ok {
				s.When = c.condition(field)
			}
			s.Each = c.repeat(s, k, func() *shape.Type { return c.body(s, definition, k, around) })
			return s.Each
		})
	})
	c.open = c.open[:len(c.open)-1]
	s.After = waitsFor(reads)

	if s.For != nil {
		s.traits &^= interrupts | asks // each item does so on its own
		if s.traits&mayHaveResult != 0 {
			s.traits |= hasResult
		}
	} else if s.When != nil {
		s.traits &^= hasResult
	}
	c.bind(s, reads)
	return s
}

// bind makes a finished step visible to those below it.
func (c *compiler) bind(s *Step, reads []*binding) {
	for _, child := range s.Steps {
		child.Walk(func(inner *Step) {
			if s.Repeats() {
				c.hidden[inner.ID] = s.ID
			} else if b := c.scope.names[inner.ID]; b != nil && b.step == inner {
				reads = append(reads, b)
				if s.Continue || s.Retry != nil {
					b.waitFor = s.ID // until the group has ended, a failure inside it is not final
				}
			}
		})
	}
	c.scope.names[s.ID] = &binding{Type: s.Type, step: s, waitFor: s.ID, reads: reads}
}

var loopHead = regexp.MustCompile(`^(\S+)\s+in\b`)

func (c *compiler) loop(s *Step, k keys, item func() *shape.Type) *shape.Type {
	field, ok := k["for"]
	if !ok {
		return item()
	}
	text := field.Text()
	s.For = &Loop{List: &expression.Expr{Type: shape.Any}, Concurrency: c.count(k, "concurrency", 1)}
	if head := loopHead.FindStringSubmatch(text.Value); head == nil {
		c.problems.Errorf(text, "`for` takes a name and a list, as in `for: file in files`")
	} else {
		s.For.Item, s.For.List = head[1], c.expression(text.From(len(head[0])))
		if !identifier.MatchString(head[1]) || slices.Contains(reserved, head[1]) {
			c.problems.Errorf(text, "%q cannot name an item; use letters, digits and _, and no reserved word", head[1])
		}
		if list := s.For.List.Type; !list.Unknown() && list.Kind != shape.KindList {
			c.problems.Errorf(text.From(len(head[0])).Trim(), "`for` needs a list, and this is %s%s", list, listCures[list.Kind])
			s.For.List.Type = shape.Any
		}
	}
	if s.Kind == Stop {
		c.problems.Warnf(field.Key, "with `for`, `stop` ends only its own item; to end the group, use `when: any(…)` instead")
	}
	chained := func() bool { return s.traits&writes != 0 && s.For.Concurrency == nil }
	each, usesPrevious := c.withPrevious(s.For.Item, s.For.List.Type.Values(), item, chained)
	s.For.Chained = usesPrevious
	return shape.ListOf(each)
}

var listCures = map[shape.Kind]string{
	shape.KindString: "; a command gives a list with `output: lines`, and a prompt with `output: [string]`",
	shape.KindObject: "; name one of its fields",
	shape.KindMap:    "; use keys(…) or values(…)",
	shape.KindInt:    "; 1..n is the list of the numbers up to n",
}

func (c *compiler) repeat(s *Step, k keys, round func() *shape.Type) *shape.Type {
	field, ok := k["until"]
	if !ok {
		return round()
	}
	s.Until = &Repeat{Max: c.count(k, "max", 1)}
	result, _ := c.withPrevious("round", shape.Int, func() *shape.Type {
		result := round()
		own := &binding{Type: result, step: &Step{}}
		inner := c.scope.names
		if s.Result != nil {
			own.reads = c.readsOf(s.Result)
		} else if last := len(s.Steps) - 1; last >= 0 {
			own.reads = []*binding{inner[s.Steps[last].ID]}
		}
		c.enter(map[string]*binding{s.ID: own})
		reads := c.collect(func() { s.Until.Condition = c.condition(field) })
		s.Until.Evidence = evidence(c.readsOf(s.Until.Condition), inner)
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

// evidence follows what a condition reads back through the steps of its round that only compute.
func evidence(reads []*binding, inner map[string]*binding) []string {
	var ids []string
	for queue := slices.Clone(reads); len(queue) > 0; queue = queue[1:] {
		b := queue[0]
		isOwn := b.step.ID == ""
		if !isOwn && (inner[b.step.ID] != b || slices.Contains(ids, b.step.ID)) {
			continue
		}
		if !isOwn {
			ids = append(ids, b.step.ID)
		}
		if isOwn || b.step.Kind == Value || b.step.Kind == Group {
			queue = append(queue, b.reads...)
		}
	}
	return ids
}

// withPrevious compiles what repeats, in a scope with one variable. The type of previous
// is that of the result, which may itself depend on previous. So it is first compiled with
// an unknown type and, if previous is used, again with the type that came out.
func (c *compiler) withPrevious(variable string, t *shape.Type, compile func() *shape.Type, allowed func() bool) (result *shape.Type, used bool) {
	outer, problems, needs := c.scope, len(c.problems), len(c.needs)
	defer func() { c.scope = outer }()
	previous := &binding{Type: shape.Nil}
	c.enter(map[string]*binding{variable: {Type: t}, "previous": previous})
	if result = compile(); !previous.used {
		return result, false
	}
	c.scope, c.problems, c.needs = outer, c.problems[:problems], c.needs[:needs]
	names := map[string]*binding{variable: {Type: t}}
	if used = allowed(); used {
		names["previous"] = &binding{Type: result}
	}
	c.enter(names)
	return compile(), used
}
