package planner

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/suggest"
)

// keys are the fields of a step block, by their proper names.
type keys map[string]syntax.Field

var (
	kindKeys = []ir.Kind{ir.Run, ir.Value, ir.Uses, ir.Skill, ir.Ask, ir.Stop, ir.Fail}

	// modifiers lists the kinds that each applies to, or nil for all.
	modifiers = map[string][]ir.Kind{
		"id": nil, "for": nil, "when": nil, "until": nil, "max": nil, "retry": nil, "arguments": nil,
		"readonly": nil, "at": nil, "concurrency": nil, "timeout": nil, "on_error": nil, "on_max": nil,
		"output":  {ir.Prompt, ir.Group, ir.Run, ir.Value, ir.Uses, ir.Skill, ir.Ask},
		"context": {ir.Prompt, ir.Group, ir.Skill},
		"agent":   {ir.Prompt, ir.Group}, "model": {ir.Prompt, ir.Group}, "tools": {ir.Prompt, ir.Group}, "max_turns": {ir.Prompt, ir.Group},
		"with":   {ir.Uses, ir.Skill},
		"result": {ir.Group},
	}

	// structuralKeys are taken as meant when they are misspelled, so that the rest of the step is not blamed too.
	structuralKeys = []string{"run", "value", "uses", "skill", "ask", "for", "until", "max", "output", "with", "result"}

	// borrowed are the keys that people bring along from other workflow languages.
	borrowed = map[string]string{
		"if": "when", "condition": "when", "foreach": "for", "for_each": "for", "loop": "for", "while": "until",
		"name": "id", "command": "run", "shell": "run", "args": "arguments", "retries": "retry", "schema": "output",
		"continue-on-error": "on_error", "parallel": "concurrency", "inputs": "with", "allowed-tools": "tools",
	}
)

func (c *compiler) readKeys(section *syntax.Step) (keys, ir.Kind) {
	known := slices.Collect(maps.Keys(modifiers))
	for _, kind := range kindKeys {
		known = append(known, string(kind))
	}
	k, kind := keys{}, ir.Prompt
	if len(section.Steps) > 0 {
		kind = ir.Group
	}
	if len(section.Keys) > 2*len(known) {
		c.problems.Errorf(section.Heading, "this block has %d keys, more than there are; is it data that belongs in a fence of its own?", len(section.Keys))
		return k, kind
	}
	for _, field := range section.Keys {
		name := ""
		if i := slices.IndexFunc(known, field.Is); i >= 0 {
			name = known[i]
		} else if name = c.unknownKey(field.Key, known); !slices.Contains(structuralKeys, name) || k.has(name) {
			continue
		}
		c.refuseStrayKey(field, known)
		_, twice := k[name]
		switch isKind := slices.Contains(kindKeys, ir.Kind(name)); {
		case twice:
			c.problems.Errorf(field.Key, "`%s` is set twice; remove one", name)
		case isKind && kind == ir.Group:
			c.problems.Errorf(field.Key, "a step with steps under it is a group and cannot have `%s`; move that into a step of its own, or make the headings below less deep", name)
		case isKind && kind != ir.Prompt:
			c.problems.Errorf(field.Key, "a step does one thing, and this one has `%s` and `%s`; make two steps of it", kind, name)
		case isKind:
			k[name], kind = field, ir.Kind(name)
		default:
			k[name] = field
		}
	}
	for name, field := range k {
		if kinds := modifiers[name]; kinds != nil && !slices.Contains(kinds, kind) {
			c.problems.Errorf(field.Key, "`%s` means nothing on this kind of step (%s); it is for: %s", name, kind, strings.ReplaceAll(strings.Trim(fmt.Sprint(kinds), "[]"), " ", ", "))
			delete(k, name)
		}
	}
	for _, pair := range []struct{ key, partner, why string }{
		{"max", "until", "for further attempts after a failure, use `retry`"},
		{"until", "max", "give the most rounds, as in `max: 3`"},
		{"on_max", "until", "to go on after a failure, use `on_error`"},
		{"concurrency", "for", "steps that can overlap do so already"},
	} {
		if field, ok := k[pair.key]; ok && !k.has(pair.partner) {
			c.problems.Errorf(field.Key, "`%s` needs `%s` beside it; %s", pair.key, pair.partner, pair.why)
		}
	}
	return k, kind
}

// unknownKey reports a key, and returns the one that was probably meant.
func (c *compiler) unknownKey(key syntax.Text, known []string) (meant string) {
	var cure string
	switch name := strings.ToLower(key.Value); name {
	case "needs", "after", "depends_on":
		cure = "a step waits for the steps that it refers to, and for any writer above it"
	case "prompt", "text", "description":
		cure = "a step's text goes below the block"
	default:
		if meant = cmp.Or(borrowed[name], suggest.Nearest(name, known)); meant != "" {
			cure = fmt.Sprintf("did you mean %q?", meant)
		} else {
			cure = "the keys are " + strings.Join(slices.Sorted(slices.Values(known)), ", ")
		}
	}
	c.problems.Errorf(key, "unknown key %q; %s", key.Value, cure)
	return meant
}

func (k keys) has(name string) bool {
	_, ok := k[name]
	return ok
}

// setting reads a key that is one of a few words, and reports whether it is the first.
func (c *compiler) setting(k keys, name string, words ...string) bool {
	field, ok := k[name]
	value := strings.ToLower(field.Word().Value)
	if ok && !slices.Contains(words, value) {
		c.problems.Errorf(field.Word(), "`%s` cannot be %q%s", name, value, suggest.Cure(value, words))
	}
	return value == words[0]
}

func (c *compiler) flag(k keys, name string) bool {
	field, ok := k[name]
	on, valid := field.Bool()
	if ok && !valid {
		c.problems.Errorf(field.Word(), "`%s` is true or false, written out", name)
	}
	return on
}

// count reads a key that holds a whole number.
func (c *compiler) count(k keys, name string, least int) expression.Formula {
	return c.quantity(k, name, shape.Int, func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least {
			return 0, fmt.Errorf("`%s` takes a whole number from %d up, not %q", name, least, text)
		}
		return n, nil
	})
}

func (c *compiler) duration(k keys, name string) expression.Formula {
	return c.quantity(k, name, shape.String, func(text string) (int, error) {
		d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
		if err != nil || d <= 0 {
			return 0, fmt.Errorf("`%s` takes a duration with its unit, such as 90s or 5m, not %q", name, text)
		}
		return int(d), nil
	})
}

// quantity parses a key now, or in the run if it inserts a value.
func (c *compiler) quantity(k keys, name string, want *shape.Type, parse func(string) (int, error)) expression.Formula {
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
	if !c.tally.exceeded() && c.readsAName(text) {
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

// name reads a key that holds a name, which may be inserted.
func (c *compiler) name(k keys, key string) *expression.Template {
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

// warnOfSlips points at a frontmatter key that is nearly one of ours. Others may be another program's, and are kept.
func (c *compiler) warnOfSlips() {
	ours := []string{"description", "inputs", "result", "cache", "allowed-tools", "disallowed-tools", "argument-hint"}
	unset := slices.DeleteFunc(slices.Clone(ours), func(name string) bool {
		_, set := c.written.Frontmatter.Get(name)
		return set
	})
	for _, field := range c.written.Frontmatter {
		nearest := suggest.Nearest(field.Key.Value, ours)
		if slices.Contains(unset, nearest) && strings.EqualFold(nearest[:1], field.Key.Value[:1]) {
			c.problems.Warnf(field.Key, "the key %q means nothing here; did you mean %q?", field.Key.Value, nearest)
		}
	}
}
