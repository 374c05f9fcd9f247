package expression

import (
	"fmt"
	"slices"

	"skillrun/internal/lang/shape"
)

// Explain evaluates a condition, once, and says why it holds or does not.
func (e *Expr) Explain(env Env) (Verdict, error) {
	notes := make([]any, len(e.outline.noted))
	value, err := e.run(env, notes)
	if err != nil {
		return Verdict{}, err
	}
	holds, ok := value.(bool)
	if !ok || e.outline.whole == nil {
		return Verdict{}, fmt.Errorf("the condition `%s` gave %s, not true or false", e.Source, shape.Of(value))
	}
	v, _ := e.outline.whole.judge(notes, nil)
	v.Condition, v.Holds = e.Source, holds
	return v, nil
}

// Decide evaluates a condition from what env knows, if that settles it:
// `inputs.fix && len(problems) > 0` is false without fix, whatever the problems are.
func (e *Expr) Decide(env Env) (v Verdict, decided bool) {
	if e.outline.separable == nil {
		v, err := e.Explain(env)
		return v, err == nil
	}
	if v, decided = e.outline.whole.judge(make([]any, len(e.outline.noted)), env); !decided {
		return Verdict{}, false
	}
	v.Condition = e.Source
	return v, true
}

// Trace is Eval, and also says how each `a ? b : c` or `if` fell that was reached outside a closure.
func (e *Expr) Trace(env Env) (any, []Verdict, error) {
	notes := make([]any, len(e.outline.noted))
	value, err := e.run(env, notes)
	if err != nil {
		return nil, nil, err
	}
	var verdicts []Verdict
	for _, condition := range e.outline.conditionals {
		if v, reached := condition.judge(notes, nil); reached {
			v.Condition = condition.source
			verdicts = append(verdicts, v)
		}
	}
	return value, verdicts, nil
}

// Conditionals are the conditions that Trace can report on, in reading order.
func (e *Expr) Conditionals() []string {
	var sources []string
	for _, condition := range e.outline.conditionals {
		sources = append(sources, condition.source)
	}
	return sources
}

// judge finds the tests that decide a condition, from the notes of an evaluation.
// Given an env, it takes those notes itself, by evaluating each test that it comes to.
func (l *logic) judge(notes []any, env Env) (v Verdict, decided bool) {
	switch l.connective {
	case "":
		if env != nil {
			_, _ = l.alone.run(env, notes) // a test that cannot be evaluated notes no outcome
		}
		return l.read(notes)
	case "not":
		v, decided = l.parts[0].judge(notes, env)
		v.Holds = !v.Holds
		return v, decided
	}
	decisive := l.connective == "or"
	v.Holds, decided = !decisive, true
	for _, part := range l.parts {
		partial, known := part.judge(notes, env)
		if known && partial.Holds == decisive {
			return partial, true
		}
		v.Tests, decided = append(v.Tests, partial.Tests...), decided && known
	}
	return v, decided
}

// read is the verdict on one test, if its outcome was noted.
func (l *logic) read(notes []any) (v Verdict, reached bool) {
	v.Holds, reached = notes[l.note].(bool)
	operands := slices.Clone(l.operands)
	for i := range operands {
		operands[i].value = notes[l.note+1+i]
	}
	v.Tests = []Test{{Source: l.source, Holds: v.Holds, Operator: l.operator, Operands: operands}}
	return v, reached
}
