package expression

import (
	"fmt"
	"slices"

	"skillrun/internal/lang/shape"
)

// Explain evaluates a condition, once, and says why it holds or does not.
func (e *Expr) Explain(env Env) (Verdict, error) {
	records := make([]any, len(e.outline.recorded))
	value, err := e.run(env, records)
	if err != nil {
		return Verdict{}, err
	}
	holds, ok := value.(bool)
	if !ok || e.outline.whole == nil {
		return Verdict{}, fmt.Errorf("the condition `%s` gave %s, not true or false", e.Source, shape.Of(value))
	}
	v, _ := e.outline.whole.verdict(records, nil)
	v.Condition, v.Holds = e.Source, holds
	return v, nil
}

// Decide evaluates a condition from what env knows, if that settles it:
// `inputs.fix && len(problems) > 0` is false without fix, whatever the problems are.
func (e *Expr) Decide(env Env) (v Verdict, decided bool) {
	if e.outline.independent == nil {
		v, err := e.Explain(env)
		return v, err == nil
	}
	if v, decided = e.outline.whole.verdict(make([]any, len(e.outline.recorded)), env); !decided {
		return Verdict{}, false
	}
	v.Condition = e.Source
	return v, true
}

// Trace is Eval, and also returns the verdict on each `a ? b : c` or `if` that was reached outside a closure.
func (e *Expr) Trace(env Env) (any, []Verdict, error) {
	records := make([]any, len(e.outline.recorded))
	value, err := e.run(env, records)
	if err != nil {
		return nil, nil, err
	}
	var verdicts []Verdict
	for _, condition := range e.outline.conditionals {
		if v, reached := condition.verdict(records, nil); reached {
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

// verdict finds the tests that decide a condition, from the records of an evaluation.
// Given an env, it makes those records itself, by evaluating each test that it comes to.
func (c *condition) verdict(records []any, env Env) (v Verdict, decided bool) {
	switch c.connective {
	case "":
		if env != nil {
			_, _ = c.standalone.run(env, records) // a test that cannot be evaluated records no outcome
		}
		return c.testVerdict(records)
	case "not":
		v, decided = c.parts[0].verdict(records, env)
		v.Holds = !v.Holds
		return v, decided
	}
	decisive := c.connective == "or"
	v.Holds, decided = !decisive, true
	for _, part := range c.parts {
		partial, known := part.verdict(records, env)
		if known && partial.Holds == decisive {
			return partial, true
		}
		v.Tests, decided = append(v.Tests, partial.Tests...), decided && known
	}
	return v, decided
}

// testVerdict is the verdict on one test, if its outcome was recorded.
func (c *condition) testVerdict(records []any) (v Verdict, reached bool) {
	v.Holds, reached = records[c.record].(bool)
	operands := slices.Clone(c.operands)
	for i := range operands {
		operands[i].value = records[c.record+1+i]
	}
	v.Tests = []Test{{Source: c.source, Holds: v.Holds, Operator: c.operator, Operands: operands}}
	return v, reached
}
