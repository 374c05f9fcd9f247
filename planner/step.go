package planner

import (
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
)

// step compiles one step and binds its id. The modifiers nest as they run: for, when, until.
func (c *compiler) step(section *syntax.Step, outer inherited) *ir.Step {
	k, kind := c.readKeys(section)
	s := &ir.Step{ID: c.id(section), Title: section.Heading.Value, Kind: kind}
	s.Continue = c.choiceKeyIs(k, "on_error", "continue", "fail")
	s.Readonly = c.boolKey(k, "readonly") || outer.readonly

	outer.readonly = s.Readonly
	outer.at = outer.at || k.has("at")
	outer.fork = c.choiceKeyIs(k, "context", "fork") || outer.fork || k.has("agent") || k.has("for")

	c.enclosing = append(c.enclosing, s.ID)
	reads := c.collect(func() {
		c.isolation(s, k)
		s.Type = c.loop(s, section, k, func() *shape.Type {
			if field, ok := k["when"]; ok {
				s.When = c.condition(field)
			}
			s.Each = c.repeat(s, section, k, func() *shape.Type { return c.body(s, section, k, outer) })
			c.completeIsolation(s, k)
			return s.Each
		})
	})
	c.enclosing = c.enclosing[:len(c.enclosing)-1]
	s.After = waitsFor(reads)

	if s.For != nil {
		s.Traits &^= ir.Interrupts | ir.Asks // each item does so on its own
		if s.Traits&ir.MayHaveResult != 0 {
			s.Traits |= ir.HasResult
		}
	} else if s.When != nil {
		s.Traits &^= ir.HasResult
	}
	c.bind(s, reads)
	return s
}

// bind makes a finished step visible to those below it.
func (c *compiler) bind(s *ir.Step, reads []*binding) {
	for _, child := range s.Steps {
		for inner := range child.All() {
			if s.Repeats() {
				c.hidden[inner.ID] = s.ID
			} else if b := c.scope.names[inner.ID]; b != nil && b.step == inner {
				reads = append(reads, b)
				if s.Continue || s.Retry != nil {
					b.waitFor = s.ID // until the group has ended, a failure inside it is not final
				}
			}
		}
	}
	c.scope.names[s.ID] = &binding{Type: s.Type, step: s, waitFor: s.ID, reads: reads}
}

// completeTraits applies a step's inline commands and `readonly` to its traits, before those of any steps inside are added.
func completeTraits(s *ir.Step) {
	if s.Inline != nil {
		s.Traits |= ir.Writes | ir.RunsCommands
	}
	if s.Readonly {
		s.Traits &^= ir.Writes
	}
}
