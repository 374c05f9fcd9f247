package expression_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/syntax"
)

func TestExplainStatesTheFactsThatDecided(t *testing.T) {
	for _, c := range [][2]string{
		{`len(findings) > 2`, `true: len(findings) = 3 > 2`},
		{`len(findings) > inputs.split_above`, `false: len(findings) = 3 <= 15 (inputs.split_above)`},
		{`9 < count`, `false: 9 >= 4 (count)`},
		{`top.severity == "critical"`, `true: top.severity = "critical"`},
		{`top.severity == 'warning'`, `false: top.severity = "critical" != "warning"`},
		{`top.severity != "critical"`, `false: top.severity = "critical"`},
		{`done`, `false: done = false`},
		{`!done`, `true: done = false`},
		{`true`, `true: true`},
		{`inputs.deep && count > 9 && done`, `false: count = 4 <= 9`},
		{`inputs.deep and not done`, `true: inputs.deep = true and done = false`},
		{`done || count > 3 || findings[9].line > 1`, `true: count = 4 > 3`},
		{`!(done || count < -1)`, `true: done = false and count = 4 >= -1`},
		{`fromJSON("4.0") == count`, `true: fromJSON("4.0") = 4 == 4 (count)`},
		{`fromJSON("null") == "a"`, `false: fromJSON("null") = nil != "a"`},
		{`fromJSON("1") in ["a", 1]`, `true: fromJSON("1") = 1 in ["a", 1]`},
		{`1 < count < 3`, `false: count = 4 >= 3`},
		{`done || done || done || done || done || done`, `false: done = false and done = false and done = false and done = false and 2 more`},
		{`name not in ["a", "b"]`, `true: name = "Ada Byron" not in ["a", "b"]`},
		{`"一" in 摘要`, `true: "一" in ["一", "二"] (摘要)`},
		{`count in 1..100`, `true: count = 4 in [100 items] (1..100)`},
		{`name[:3] matches "^B"`, `false: name[:3] = "Ada" not matches "^B"`},
		{`hasPrefix(name, "A")`, `true: hasPrefix(name, "A") = true, with name = "Ada Byron"`},
		{`any(findings, .line > 8)`, `true: any(findings, .line > 8) = true, with findings = [3 items]`},
		{`sizes == {a: 1}`, `false: sizes = {a: 1, b: 2, c: 3} != {a: 1} ({a: 1})`},
		{`first(nothing)?.path == nil`, `true: first(nothing)?.path = nil`},
		{`status(status) == "ok"`, `true: status(status) = "ok"`},
		{`let n = count * 2; n > 7`, `true: n = 8 > 7`},
		{`repeat("长\n", 99) == ""`, `false: repeat("长\n", 99) = "` + strings.Repeat(`长\n`, 20) + `…" != ""`},
		{`duration("1h") > duration("1m")`, `true: duration("1h") = 1h0m0s > 1m0s (duration("1m"))`},
	} {
		e, problems := compile(c[0])
		if problems != nil {
			t.Fatal(problems)
		}
		v, err := e.Explain(example.env)
		if got := fmt.Sprint(v.Holds, ": ", v.Why()); err != nil || got != c[1] {
			t.Errorf("%s\n got %s, %v\nwant %s", c[0], got, err, c[1])
		}
	}
}

func TestAFailedComparisonHasBothValuesInFull(t *testing.T) {
	e, _ := compile(`count == 4 && map(findings, .line) == 1..2`)
	v, err := e.Explain(example.env)
	if err != nil || len(v.Tests) != 1 {
		t.Fatal(v, err)
	}
	sides := v.Tests[0].Operands
	if got := []any{sides[0].Value(), sides[1].Value()}; !reflect.DeepEqual(got, []any{[]any{3, 9, 5}, []any{1, 2}}) {
		t.Errorf("got %v", got)
	}
}

func TestTraceReportsTheConditionalsThatWereReached(t *testing.T) {
	e, _ := compile(`[count > 9 ? (done ? 1 : 2) : inputs.deep ? 3 : 4, map(findings, .line > 4 ? 1 : 0), if done { 5 } else { 6 }]`)
	value, verdicts, err := e.Trace(example.env)
	var got []string
	for _, v := range verdicts {
		got = append(got, v.Condition+": "+v.Why())
	}
	want := []string{"count > 9: count = 4 <= 9", "inputs.deep: inputs.deep = true", "done: done = false"}
	if err != nil || fmt.Sprint(value) != "[3 [0 1 1] 6]" || !slices.Equal(got, want) {
		t.Errorf("got %v, %q, %v", value, got, err)
	}
	if all := e.Conditionals(); !slices.Equal(all, []string{"count > 9", "done", "inputs.deep", "done"}) {
		t.Errorf("the conditionals are %q", all)
	}
}

type counting struct {
	world
	calls *int
}

func (c counting) Functions() []expression.Function {
	return []expression.Function{expression.NewFunction("costly", func() int { *c.calls++; return 7 })}
}

func TestExplainEvaluatesOnce(t *testing.T) {
	scope := counting{example, new(int)}
	e := expression.Compile(syntax.Text{Value: `inputs.deep && costly() > 1 || costly() > 2`}, scope, new(syntax.Problems))
	if v, err := e.Explain(example.env); err != nil || v.Why() != "inputs.deep = true and costly() = 7 > 1" || *scope.calls != 1 {
		t.Errorf("got %s, %v after %d calls", v.Why(), err, *scope.calls)
	}
}

func BenchmarkExplain(b *testing.B) {
	e, _ := compile(`top.severity == "critical" && len(findings) > inputs.split_above`)
	for b.Loop() {
		if v, err := e.Explain(example.env); err != nil || v.Why() == "" {
			b.Fatal(v, err)
		}
	}
}
