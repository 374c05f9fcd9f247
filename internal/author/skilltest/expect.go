package skilltest

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/lazy"
	"skillrun/planner"
)

// An expectation is a condition on a run. It is the scope of its own expression.
type expectation struct {
	text      syntax.Text
	condition *expression.Expr
	plan      *planner.Plan
	probes    map[string]probe // by the name that the expression knows it by
}

var (
	// probeCall finds a call whose argument is a path, and passes over quoted text.
	probeCall = lazy.Regexp(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|` + "`[^`]*`" +
		`|\b(status|result|runs|prompt|error|failures|patches|file)\(\s*(?:"([^"]*)"|'([^']*)'|([^()"']*?))\s*\)`)
	keyAndValue = lazy.Regexp(`^[\pL_][^\s"'(]*:(\s|$)`)
)

// conditionsIn returns the items under `expect`, or its one line.
func conditionsIn(section syntax.Text) (conditions []syntax.Text) {
	whole := syntax.Field{Raw: section}
	items, isList := whole.Items()
	if !isList && whole.Word().Value != "" {
		items = []syntax.Field{whole}
	}
	for _, item := range items {
		conditions = append(conditions, item.Text())
	}
	return conditions
}

func readExpectation(text syntax.Text, plan *planner.Plan, problems *syntax.Problems) expectation {
	e := expectation{text: text, plan: plan, probes: map[string]probe{}}
	if keyAndValue().MatchString(e.text.Value) {
		problems.Errorf(e.text, "`expect` lists conditions, not keys; write a line such as `- result == \"done\"`")
		return e
	}
	before := len(*problems)
	e.condition = expression.Compile(e.withProbes(), e, problems)
	if problem := expression.NotACondition(e.condition.Type); problem != "" {
		problems.Errorf(e.text, "%s", problem)
	} else if len(*problems) == before && e.condition.Refs == nil {
		problems.Errorf(e.text, "this asks nothing about the run; use `result` or a step's id in it")
	}
	return e
}

// withProbes replaces each call such as runs(fix#2.check) with a name. A path is no expression, and
// the name gets the type of that very step. It is as long as the call, so that all places stay right.
func (e expectation) withProbes() syntax.Text {
	text := e.text
	text.Value = probeCall().ReplaceAllStringFunc(text.Value, func(call string) string {
		m := probeCall().FindStringSubmatch(call)
		if m[1] == "" {
			return call
		}
		name := "_" + strconv.Itoa(len(e.probes))
		name += strings.Repeat("_", max(1, len(call)-len(name)))
		p := probeOfCall(m[1], m[2]+m[3]+m[4], e.plan)
		p.source = call
		e.probes[name] = p
		return name
	})
	return text
}

// Functions makes an expectation an expression.Scope.
func (e expectation) Functions() []expression.Function { return nil }

// Resolve makes an expectation an expression.Scope.
func (e expectation) Resolve(ref expression.Ref) (*shape.Type, error) {
	if ref.Kind != expression.Value {
		return nil, errors.New("a case asks only about the run: a step's id, status(PATH), error(PATH), failures(PATH), patches(PATH), result(PATH), runs(PATH) and prompt(PATH)")
	}
	p, known := e.probes[ref.Name]
	if !known {
		p = probeOfName(ref.Name, e.plan)
		p.source = ref.Name
		e.probes[ref.Name] = p
	}
	return p.t, p.err
}

// check returns the failure of an expectation that does not hold.
func (e expectation) check(t *trace) (f Failure, failed bool) {
	var unreadable error
	verdict, err := e.condition.Explain(func(ref expression.Ref) (any, bool) {
		p, known := e.probes[ref.Name]
		if !known { // a long evaluation asks whether to give up
			return false, true
		}
		value, err := p.read(t)
		if err != nil {
			unreadable = fmt.Errorf("%s: %w", p.source, err)
		}
		return value, err == nil
	})
	var expected, actual string
	switch {
	case unreadable != nil:
		actual = unreadable.Error()
	case err != nil:
		actual = e.restore(err.Error())
	case verdict.Holds:
		return Failure{}, false
	default:
		expected, actual = mismatch(verdict.Tests, e.restore)
	}
	return failureAt(e.text, e.text.Value, expected, actual), true
}

// restore puts the calls back into a part of the expression.
func (e expectation) restore(source string) string {
	for name, p := range e.probes {
		source = strings.ReplaceAll(source, name, p.source)
	}
	return source
}
