package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A stepSpec is a generated step, or a whole skill. Its result is text, or under `for` a list
// of texts, so the reference needs no types to know its empty value.
type stepSpec struct {
	id, kind string // fork, turn, run, value, uses, ask, confirm, stop, fail, group or skill
	reads    []term // in its text, or in its result
	steps    []*stepSpec
	callee   *stepSpec

	list        []term // of a `for`; one term that is a list stands for itself
	each        bool
	chained     bool
	concurrency int
	switched    bool // by inputs.fix
	when, until *condition
	max, retry  int
	acceptsLast bool
	arguments   *term

	edits, readonly, continues, hasResult, hasText, quotesArguments bool
}

// A term is an expression that gives text.
type term struct {
	form string // literal, variable, round, value, status or failures
	name string
	of   *stepSpec
}

func (t term) isList() bool { return t.form == "value" && t.of != nil && t.of.each }

func (t term) String() string {
	switch {
	case t.form == "literal":
		return `"` + t.name + `"`
	case t.form == "round":
		return "string(round)"
	case t.form == "status":
		return "status(" + t.name + ")"
	case t.form == "failures":
		return `join(map(failures(` + t.name + `), "!" + .item))`
	case t.isList():
		return `join(` + t.name + `, ",")`
	}
	return t.name
}

// A condition holds unless its term's length is a multiple of three. A fragile one then fails.
type condition struct {
	term
	fragile bool
}

func (c condition) String() string {
	if c.fragile {
		return fmt.Sprintf("6 %% (len(%s) %% 3) == 0", c.term)
	}
	return fmt.Sprintf("len(%s) %% 3 != 0", c.term)
}

func list(terms []term) string {
	var parts []string
	for _, t := range terms {
		parts = append(parts, t.String())
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// digestOf is an expression that differs with each of its terms, and stays short.
func digestOf(terms []term) string { return "digest(" + list(terms) + ")" }

func (s *stepSpec) repeats() bool { return s.each || s.until != nil }
func (s *stepSpec) silent() bool  { return s.kind == "stop" || s.kind == "fail" || s.kind == "confirm" }

// holds reports whether the step, or one inside it, passes a test.
func (s *stepSpec) holds(test func(*stepSpec) bool) bool {
	return test(s) || slices.ContainsFunc(s.steps, func(inner *stepSpec) bool { return inner.holds(test) })
}

// shown lists the step and those inside it that the steps below can see.
func (s *stepSpec) shown() []*stepSpec {
	all := []*stepSpec{s}
	for _, inner := range s.steps {
		if !s.repeats() {
			all = append(all, inner.shown()...)
		}
	}
	return all
}

type generator struct {
	*rand.Rand
	ids   int
	files map[string]string // by the skill's name
}

// A visible is what the next step may use.
type visible struct {
	terms            []term
	depth            int
	forked, readonly bool
}

func (v visible) with(terms ...term) visible {
	v.terms = slices.Concat(v.terms, terms)
	return v
}

func (v visible) without(name string) visible {
	v.terms = slices.DeleteFunc(slices.Clone(v.terms), func(t term) bool { return t.name == name })
	return v
}

func (v visible) below(steps ...*stepSpec) visible {
	for _, step := range steps {
		for _, s := range step.shown() {
			if v = v.with(term{"status", s.id, s}); !s.silent() {
				v = v.with(term{"value", s.id, s}, term{"value", s.id, s})
			}
			if s.continues {
				v = v.with(term{"failures", s.id, s})
			}
		}
	}
	return v
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) literal() term { return term{form: "literal", name: "abc"[:1+g.IntN(3)]} }

func (g *generator) term(v visible) term {
	if len(v.terms) == 0 || g.chance(15) {
		return g.literal()
	}
	return v.terms[max(g.IntN(len(v.terms)), g.IntN(len(v.terms)))] // the nearer, the likelier
}

func (g *generator) terms(v visible, limit int) []term {
	terms := make([]term, g.IntN(limit+1))
	for i := range terms {
		terms[i] = g.term(v)
	}
	return terms
}

func (g *generator) skill(name string, depth int) *stepSpec {
	s := &stepSpec{id: name, kind: "group"}
	g.fill(s, visible{depth: depth}, 5-depth)
	text := "---\ndescription: generated\ninputs:\n  fix: false\n"
	if s.hasResult {
		text += "result: " + digestOf(s.reads) + "\n"
	}
	g.files[name] = text + "---\nPreamble of " + name + ".\n" + sections(s.steps, 2)
	return s
}

func (g *generator) fill(s *stepSpec, v visible, limit int) {
	for n := 1 + g.IntN(limit); n > 0 || s.steps[len(s.steps)-1].silent(); n-- {
		s.steps = append(s.steps, g.step(v.below(s.steps...)))
	}
	if s.hasResult = g.chance(40) || slices.ContainsFunc(s.steps, func(s *stepSpec) bool { return s.each }); s.hasResult {
		s.reads = g.terms(v.below(s.steps...), 3)
	}
}

func (g *generator) id() string {
	g.ids++
	return fmt.Sprint("s", g.ids)
}

func (g *generator) step(v visible) *stepSpec {
	kinds := strings.Fields("fork fork fork turn turn turn run run value uses ask confirm stop fail group group group group group skill")
	if v.depth >= 3 {
		kinds = kinds[:slices.Index(kinds, "group")]
	}
	s := &stepSpec{id: g.id(), kind: kinds[g.IntN(len(kinds))], continues: g.chance(30), readonly: g.chance(15)}
	v.readonly, s.edits = v.readonly || s.readonly, g.chance(15)
	if g.chance(25) {
		s.retry = 1 + g.IntN(2)
	}
	if s.each = g.chance(22); s.each {
		s.list, v.forked = append(g.terms(v, 2), g.term(v))[g.IntN(8)/7:], true
		v = v.without("previous").with(term{form: "variable", name: "x" + s.id})
		if s.chained = !v.readonly && (s.kind == "run" || s.kind == "group") && g.chance(40); s.chained {
			v = v.with(term{form: "variable", name: "previous"})
		} else if g.chance(30) {
			s.concurrency = 1
		}
	}
	if g.chance(25) || s.silent() && g.chance(70) {
		if s.when = (&condition{g.term(v), g.chance(10)}); s.when.form == "literal" {
			s.when.name = "a" // one that is false would switch the step off as an input does
		}
	}
	repeats := !s.chained && !s.silent() && g.chance(18)
	if repeats {
		v = v.with(term{form: "round"}, term{form: "variable", name: "previous"})
	}
	if g.chance(10) {
		s.arguments = new(g.term(v))
	}
	g.body(s, v)
	if repeats {
		s.max, s.until = 1+g.IntN(3), &condition{g.term(visibleToUntil(s, v)), g.chance(10)}
		s.acceptsLast = g.chance(50)
	}
	s.switched = g.chance(12)
	return s
}

func (g *generator) body(s *stepSpec, v visible) {
	v.depth++
	previous := []term{{form: "variable", name: "previous"}}
	switch s.kind {
	case "group":
		if s.hasText = g.chance(40); s.chained {
			s.steps = []*stepSpec{{id: g.id(), kind: "run", reads: previous, switched: g.chance(50)}}
		}
		g.fill(s, v, 3)
	case "skill":
		s.callee = g.skill("callee-"+s.id, v.depth)
	default:
		if s.reads, s.quotesArguments = g.terms(v, 2), g.chance(20); s.chained {
			s.reads = append(s.reads, previous...)
		}
		if s.kind == "turn" && v.forked {
			s.kind = "fork"
		}
	}
}

// visibleToUntil offers an `until` only what it rests on directly, with no value or group between.
func visibleToUntil(s *stepSpec, v visible) visible {
	v = v.with(slices.DeleteFunc(visible{}.below(s.steps...).terms, func(t term) bool {
		return t.of.kind == "value" || t.of.kind == "group"
	})...)
	if !slices.ContainsFunc(s.steps, func(s *stepSpec) bool { return s.holds(func(s *stepSpec) bool { return s.continues }) }) {
		v = v.with(term{form: "variable", name: s.id}, term{form: "variable", name: s.id})
	}
	return v
}

func (s *stepSpec) markdown(level int) string {
	var b strings.Builder
	key := func(set bool, format string, args ...any) {
		if set {
			fmt.Fprintf(&b, format+"\n", args...)
		}
	}
	prompt, text := s.kind == "fork" || s.kind == "turn", "Do {{ "+digestOf(s.reads)+" }}"
	key(true, "\n%s %s\n```yaml step\nid: %[2]s", strings.Repeat("#", level), s.id)
	if len(s.list) == 1 && s.list[0].isList() {
		key(true, "for: x%s in %s", s.id, s.list[0].name)
	} else {
		key(s.each, "for: x%s in %s", s.id, list(s.list))
	}
	key(s.concurrency > 0, "concurrency: %d", s.concurrency)
	key(s.switched && s.when == nil, "when: inputs.fix")
	key(s.switched && s.when != nil, "when: inputs.fix && %s", s.when)
	key(!s.switched && s.when != nil, "when: %s", s.when)
	key(s.until != nil, "until: %s\nmax: %d", s.until, s.max)
	key(s.acceptsLast, "on_max: continue")
	key(s.retry > 0, "retry: %d", s.retry)
	key(s.continues, "on_error: continue")
	key(s.readonly, "readonly: true")
	key(s.arguments != nil, "arguments: <{{ %s }}>", s.arguments)
	key(s.kind == "fork", "context: fork")
	key(prompt && s.edits, "tools: Edit")
	key(s.kind == "run", "run: echo {{ %s }}", digestOf(s.reads))
	key(s.kind == "value", "value: %s", digestOf(s.reads))
	key(s.kind == "uses", "uses: echo\nwith:\n  text: %s", text)
	key(s.kind == "ask", "ask: %s\noutput: string", text)
	key(s.kind == "confirm", "ask: %s", text)
	key(s.kind == "stop" || s.kind == "fail", "%s: %s", s.kind, text)
	key(s.kind == "skill", "skill: callee-%s\nwith:\n  fix: {{ inputs.fix }}", s.id)
	key(s.hasResult, "result: %s", digestOf(s.reads))
	key(true, "```")
	key(s.hasText, "About %s.", s.id)
	key(prompt, "%s", text)
	key(prompt && s.quotesArguments, "with ($ARGUMENTS)")
	return b.String() + sections(s.steps, level+1)
}

func sections(steps []*stepSpec, level int) string {
	var b strings.Builder
	for _, s := range steps {
		b.WriteString(s.markdown(level))
	}
	return b.String()
}
