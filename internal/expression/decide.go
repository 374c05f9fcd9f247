package expression

import (
	"fmt"

	"skillrun/internal/shape"
)

// Explain evaluates a condition, once, and says why it holds or does not.
func (e *Expr) Explain(env Env) (Verdict, error) {
	value, notes, err := e.run(env)
	if err != nil {
		return Verdict{}, err
	}
	holds, ok := value.(bool)
	if !ok || e.whole == nil {
		return Verdict{}, fmt.Errorf("the condition `%s` gave %s, not true or false", e.Source, shape.Of(value))
	}
	v, _ := e.whole.judge(func(test *logic) (Test, bool) { return test.read(notes) })
	v.Condition, v.Holds = e.Source, holds
	return v, nil
}

// Trace is Eval, and also says how each `a ? b : c` or `if` fell that was reached outside a closure.
func (e *Expr) Trace(env Env) (any, []Verdict, error) {
	value, notes, err := e.run(env)
	if err != nil {
		return nil, nil, err
	}
	var verdicts []Verdict
	for _, condition := range e.conditionals {
		if v, reached := condition.judge(func(test *logic) (Test, bool) { return test.read(notes) }); reached {
			v.Condition = condition.source
			verdicts = append(verdicts, v)
		}
	}
	return value, verdicts, nil
}

// Conditionals are the conditions that Trace can report on, in reading order.
func (e *Expr) Conditionals() []string {
	var sources []string
	for _, condition := range e.conditionals {
		sources = append(sources, condition.source)
	}
	return sources
}

// Decide evaluates a condition from what env knows, if that settles it:
// `inputs.fix && len(problems) > 0` is false without fix, whatever the problems are.
func (e *Expr) Decide(env Env) (v Verdict, decided bool) {
	if !e.separable {
		v, err := e.Explain(env)
		return v, err == nil
	}
	v, decided = e.whole.judge(func(test *logic) (Test, bool) {
		_, notes, err := test.alone.run(env)
		if err != nil {
			return Test{}, false
		}
		return test.read(notes)
	})
	if !decided {
		return Verdict{}, false
	}
	v.Condition = e.Source
	return v, true
}
