package expression_test

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/expr-lang/expr/builtin"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/suggest"
)

type finding struct {
	Path     string   `json:"path"`
	Line     int      `json:"line"`
	Severity string   `json:"severity" choices:"critical|warning|suggestion"`
	Tags     []string `json:"tags,omitempty"`
}

// A world is a scope and an environment at once.
type world map[string]struct {
	shape *shape.Type
	value any
}

func (w world) with(name string, v any) world {
	entry := w[name]
	entry.shape = shape.For(reflect.TypeOf(v))
	entry.value, _ = shape.Normalize(v)
	w[name] = entry
	return w
}

func key(ref expression.Ref) string {
	return map[expression.RefKind]string{expression.Input: "inputs.", expression.Status: "status of "}[ref.Kind] + ref.Name
}

func (w world) Resolve(ref expression.Ref) (*shape.Type, error) {
	if entry, ok := w[key(ref)]; ok {
		return entry.shape, nil
	}
	return nil, fmt.Errorf("there is no %q%s", ref.Name, suggest.Cure(ref.Name, slices.Collect(maps.Keys(w))))
}

func (w world) Functions() []expression.Function {
	return []expression.Function{
		expression.NewFunction("shout", func(level, text string) (string, error) {
			if text == "" {
				return "", errors.New("nothing to shout")
			}
			return level + ": " + strings.ToUpper(text), nil
		}, []string{"critical", "warning"}),
	}
}

func (w world) env(ref expression.Ref) (any, bool) {
	entry, ok := w[key(ref)]
	return entry.value, ok
}

var example = world{}.
	with("findings", []finding{{"a.go", 3, "critical", []string{"x"}}, {"b.go", 9, "warning", nil}, {"a.go", 5, "warning", nil}}).
	with("nothing", []finding{}).
	with("top", finding{"a.go", 3, "critical", nil}).
	with("sizes", map[string]int{"b": 2, "c": 3, "a": 1}).
	with("count", 4).with("round", 2).with("status", "green").with("status of status", "ok").
	with("done", false).with("name", "Ada Byron").with("my_notes", "n").with("摘要", []string{"一", "二"}).
	with("inputs.fix", false).with("inputs.deep", true).with("inputs.split_above", 15)

func compile(text string) (*expression.Expr, syntax.Problems) {
	var problems syntax.Problems
	return expression.Compile(syntax.Text{Value: text}, example, &problems), problems
}

func TestValidExpressionsEvaluate(t *testing.T) {
	for _, c := range [][2]string{
		// Literals and operators.
		{`[0x10, 0o7, 0b11, .5, 1_000, 2.0, nil]`, `[16,7,3,0.5,1000,2,null]`},
		{"'a\\n' + `\\n` /* note */ + \"\\u4e2d\" // more", "a\n\\n中"},
		{`[7 / 2, 6 / 2, 7 % 4, 2 ** 3, 2 ^ 2, -count, +count]`, `[3.5,3,3,8,4,-4,4]`},
		{`[1 < count < 9, "a" <= "b", !done, not done and true, done or false]`, `[true,true,true,true,false]`},
		{`done ? "yes" : count > 3 ? 1 : 2`, `1`},
		{`if count > 9 { "many" } else if count > 1 { "some" } else { "few" }`, `some`},
		{`[name contains "By", name startsWith "A", name endsWith "x", name matches "^A.a", name not contains "z"]`, `[true,true,false,true,true]`},
		{`[3 in 1..count, "a" in sizes, "z" not in sizes, "path" in top, top.severity in ["critical", "warning"]]`, `[true,true,true,true,true]`},
		{`[(1..5)[1:-1], (1..3)[:1], name[4:], 摘要[-1], top["line"]]`, `[[2,3,4],[1],"Byron","二",3]`},
		{`let s = "摘要: é: x"; [s[:2], s[-4:], s[9:], indexOf(s, ":"), s[lastIndexOf(s, "é"):], indexOf(s, "?"), fromJSON('"é!"')[:1]]`, `["摘要","é: x","",2,"é: x",-1,"é"]`},
		{`name | lower() | split(" ") | last()`, `byron`},
		{`let n = count * 2; let count = 1; n + count`, `9`},
		{`let inputs = {a: 1}; inputs.a`, `1`},
		{`{1: "one", "b c": 2, (name): 3}`, `{"1":"one","Ada Byron":3,"b c":2}`},
		{`{critical: 3}[findings[1].severity] ?? 0`, `0`},
		{`count > 1   # as in the other keys`, `true`},
		{`any(findings, # == top || #.line > 8) # a comment after a closure`, `true`},
		{`[top.severity == "", top == nil, 1 == 1.0, [1] == 1..1, split("a", ",") == ["a"], {a: 1} == {a: 1}]`, `[false,false,true,true,true,true]`},

		// Steps named as functions are.
		{`count(findings, .line > count) + count`, `6`},
		{`round(round / 3)`, `1`},
		{`status + status(status) + status("status")`, `greenokok`},

		// What is missing.
		{`map([{a: 1}, {b: "x"}], [.a, .b])`, `[[1,""],[0,"x"]]`},
		{`map([{a: 1}, {b: "x"}], [.a ?? 5, .a == nil, #?.a])`, `[[1,false,1],[5,true,null]]`},
		{`find(findings, .line > 99)?.path ?? "none"`, `none`},
		{`find(findings, .line > 99)?.tags`, `null`},
		{`[first(nothing), last(nothing), get(findings, 7), get(sizes, "z"), sizes.z]`, `[null,null,null,null,null]`},
		{`[sum(nothing, .line), flatten([]) == [], concat([], []) == [], uniq(nothing), chunk(nothing, 2), keys({})]`, `[0,true,true,[],[],[]]`},

		// Text.
		{`[trim(" a "), trim("-a-", "-"), trimPrefix("ab", "a"), trimSuffix("ab", "b"), upper("a"), repeat("a", 2)]`, `["a","a","b","a","A","aa"]`},
		{`[split("a,b,c", ",", 2), splitAfter("a,b", ","), replace("aa", "a", "b"), replace("aa", "a", "b", 1)]`, `[["a","b,c"],["a,","b"],"bb","ba"]`},
		{`[indexOf(name, "a"), lastIndexOf("aba", "a"), hasPrefix(name, "A"), hasSuffix(name, "A"), len("摘要"), join(摘要), join(摘要, "、")]`, `[2,2,true,false,2,"一二","一、二"]`},
		{`[type(1), type(top), int("12"), float("1.5"), string(7), fromBase64(toBase64("é"))]`, `["int","map",12,1.5,"7","é"]`},
		{`len(toJSON("<b>"))`, `5`},
		{`fromJSON(toJSON(top)).line % 2`, `1`},

		// Numbers.
		{`[max(1, 2.5), max([5, 7], 9, [[12]]), min(map(findings, .line)), abs(-2), log2(8), mean([1, 2]), median([1, 5, 9])]`, `[2.5,12,3,2,3,1.5,5]`},
		{`take(摘要, ceil(len(摘要) / 3))`, `["一"]`},
		{`[floor(1.9) % 2, bitand(6, 3), bitor(4, 1), bitxor(3, 1), bitnand(6, 2), bitnot(0), bitshl(1, 3), bitshr(8, 2), bitushr(8, 1)]`, `[1,2,5,2,4,-1,8,2,4]`},

		// Dates that are written out or come from a step.
		{`date("2024-03-02") - date("2024-03-01") > duration("1h")`, `true`},
		{`[date("2024-03-02").Year(), duration("90m").Hours(), date("2024-03-02T23:00:00-02:00").In(timezone("UTC")).Day()]`, `[2024,1.5,3]`},
		{`date("02/03/2024", "02/01/2006") + duration("1h")`, `2024-03-02T01:00:00Z`},

		// Lists.
		{`[all(findings, .line > 1), one(findings, {.line == 9}), none(findings, .path == ""), count([true, false])]`, `[true,true,true,1]`},
		{`[findIndex(findings, .line > 3), findLastIndex(findings, .line > 3), findLast(findings, .path == "a.go").line]`, `[1,2,5]`},
		{`map(摘要, string(#index + 1) + ". " + #)`, `["1. 一","2. 二"]`},
		{`filter(findings, { let f = #; count(findings, .path == f.path) > 1 }) | map(.line)`, `[3,5]`},
		{`[reduce(1..4, #acc * #), reduce(findings, #acc + .path, ""), reduce(findings, #acc.line > .line ? #acc : #).path]`, `[24,"a.gob.goa.go","b.go"]`},
		{`reduce(findings, merge(#acc, {total: (#acc.total ?? 0) + .line}), {})`, `{"total":17}`},
		{`reduce(findings, concat(#acc, .tags), [])`, `["x"]`},
		{`[flatten([1, [2, [3]]]), concat(1..2, ["a"]), reverse(1..2), sort([2, 1]), sort(["a", "b"], "desc")]`, `[[1,2,3],[1,2,"a"],[2,1],[1,2],["b","a"]]`},
		{`uniq([1, "1", 2 / 2, {a: [1]}, {a: [1]}])`, `[1,"1",{"a":[1]}]`},
		{`len(uniq(1..100000))`, `100000`},
		{`sortBy(findings, .line, "desc") | map(.line)`, `[9,5,3]`},
		{`摘要 | map({(#): map(1..1, {"n": #, 2: {}})}) # objects, not closures`, `[{"一":[{"2":{},"n":1}]},{"二":[{"2":{},"n":1}]}]`},
		{`map(findings, {line: .line}.line + {a: 1}.a) | map({# > 5 ? "far" : "near"})`, `["near","far","far"]`},
		{`chunk(findings, 2) | map(map(#, .line))`, `[[3,9],[5]]`},

		// Objects, always in the order of their keys.
		{`[keys(sizes), values(sizes), toPairs(sizes)]`, `[["a","b","c"],[1,2,3],[["a",1],["b",2],["c",3]]]`},
		{`keys(merge(sizes, fromPairs([["d", 4]]), {e: 5}))`, `["a","b","c","d","e"]`},
		{`merge(top, {line: "three"}).line + "!"`, `three!`},
		{`groupBy(findings, .path) | values() | map(len(#))`, `[2,1]`},
		{`groupBy(findings, .severity) | toPairs() | map({level: #[0], n: len(#[1])})`, `[{"level":"critical","n":1},{"level":"warning","n":2}]`},
		{`[len(groupBy(findings, .severity).suggestion), len(groupBy(findings, .path)["z.go"])]`, `[0,0]`},
		{`let g = groupBy(1..5, # % 2); [g[1], g["0"], 1 in g, get(g, 0)]`, `[[1,3,5],[2,4],true,[2,4]]`},
		{`groupBy([1, "1", 2 / 2, true], #)`, `{"1":[1,"1",1],"true":[true]}`},

		{`shout(top.severity, name)`, `critical: ADA BYRON`},
	} {
		e, problems := compile(c[0])
		if problems != nil {
			t.Errorf("%s: %v", c[0], problems)
			continue
		}
		for range 5 { // a map's order would show
			if got, err := e.Eval(example.env); err != nil || shape.Text(got) != c[1] {
				t.Errorf("%s\n got %s, %v\nwant %s", c[0], shape.Text(got), err, c[1])
				break
			}
		}
	}
}

// Each of these lists is one that expr's own checker knows nothing about.
func TestTypesSurviveBuiltins(t *testing.T) {
	for _, list := range []string{
		`findings`, `flatten([findings, nothing])`, `concat(findings, [top])`, `uniq(findings)`, `take(findings, 1)`, `reverse(findings)`,
		`[first(findings)]`, `[last(findings)]`, `[find(findings, true)]`, `[get(findings, 0)]`, `findings[1:]`, `sortBy(findings, .line)`,
		`map(findings, merge(#, {seen: true}))`, `groupBy(findings, .path)["a.go"]`, `groupBy(findings, .severity).warning`,
		`flatten(values(groupBy(findings, .line)))`, `{all: findings}.all`, `map(findings, {severity: .severity})`, `chunk(findings, 2)[0]`,
		`(done ? [] : findings)`, `(let f = findings; f)`, `(findings | filter(.line > 0))`, `reduce(findings, concat(#acc, [#]), [])`,
	} {
		for test, want := range map[string]string{
			`.severity == "critical"`:   "",
			`#.severty == "critical"`:   `there is no field "severty"; did you mean "severity"?`,
			`.severity == "critcal"`:    `did you mean "critical"?`,
			`"critcal" != .severity`:    `did you mean "critical"?`,
			`.severity in ["warnings"]`: `did you mean "warning"?`,
			`.severity == nme`:          `did you mean "name"?`,
		} {
			source := "any(" + list + ", " + test + ")"
			_, problems := compile(source)
			if want == "" && problems != nil || want != "" && (len(problems) != 1 || !strings.Contains(problems[0].Message, want)) {
				t.Errorf("%s: got %v, want one problem with %q", source, problems, want)
			}
		}
	}
}

// A built-in that a newer expr adds needs a type here, or it is taken for one with a closure.
func TestEveryBuiltinHasAType(t *testing.T) {
	for _, name := range builtin.Names {
		for _, arguments := range []string{"", "findings", "findings, 1", "findings, 1, 2", "findings, 1, 2, 3"} {
			if e, problems := compile(name + "(" + arguments + ")"); e.Type == nil || problems != nil && e.Type != shape.Any {
				t.Errorf("%s(%s) is %v, with %v", name, arguments, e.Type, problems)
			}
		}
	}
}

func TestFailuresAtRunTime(t *testing.T) {
	for source, want := range map[string]string{
		`findings[7]`:                      "index out of range: 7 (array length is 3)",
		`first(nothing).path`:              "cannot fetch path from nil",
		`count / 0`:                        "+Inf is not a number; was something divided by zero?",
		`int(name)`:                        "invalid operation: int(Ada Byron)",
		`fromJSON("1") + "a"`:              "invalid operation: int + string",
		`fromJSON("[]") && true`:           "a value is list, not bool",
		`fromJSON('{"a": 1}') == "ok"`:     "and string are never equal; compare one of the fields",
		`"ok" != fromJSON("[1]")`:          "string and [int] are never equal",
		`fromJSON("3") == "3"`:             "int and string are never equal",
		`fromJSON("{}") in ["a", "b"]`:     "and string are never equal",
		`"a" not in fromJSON("[{}]")`:      "are never equal",
		`any([top, "a"], # == "b")`:        "and string are never equal",
		`chunk(findings, 0)`:               "chunk: the size must be at least 1",
		`keys(fromJSON("1"))`:              "argument 1 of keys: expected map, got 1",
		`shout("warning", "")`:             "shout: nothing to shout",
		`shout(name, "x")`:                 `argument 1 of shout: "Ada Byron" is not one of critical | warning`,
		`reduce(1..60, #acc + #acc, "x")`:  "at most 20,000,000 elements",
		`1..30000000`:                      "at most 20,000,000 elements",
		`map(1..20, repeat(name, 100000))`: "larger than the limit of 16 MiB",
	} {
		e, problems := compile(source)
		if problems != nil {
			t.Fatalf("%s: %v", source, problems)
		}
		if _, err := e.Eval(example.env); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), source) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestWholeNumbersNeverWrapAround(t *testing.T) {
	const limits = "let most = 9223372036854775807; let least = -most - 1; "
	for _, c := range [][3]string{ // what just fits, its value, and what does not
		{`most - 1 + 1 == most`, `true`, `most + 1 > 0`},
		{`least + most`, `-1`, `least + -1`},
		{`-1 - least == most`, `true`, `0 - least`},
		{`4294967296 * -2147483648 == least`, `true`, `4294967296 * 4294967296`},
		{`-1 * most + most * -1 / -1 < 1`, `true`, `-1 * least`},
		{`[-most == least + 1, -1.5, +2]`, `[true,-1.5,2]`, `-least`},
		{`abs(-most) == most`, `true`, `abs(least)`},
		{`[sum([most, -1, 1]) == most, sum(1..3), sum([1, 0.5])]`, `[true,6,1.5]`, `sum([most, 1])`},
		{`sum(1..2, # + #index)`, `4`, `sum(1..2, most)`},
		{`int(9e18)`, `9000000000000000000`, `int(1e19)`},
		{`len(most..most) + len(1..0) + len(3..-3)`, `1`, `0..most`},
		{`reduce(1..20, #acc * #)`, `2432902008176640000`, `reduce(1..21, #acc * #)`},
		{`fromJSON("1") + (2 + 3) * (4 - 1)`, `16`, `fromJSON("1") + most`},
	} {
		fits, _ := compile(limits + c[0])
		if got, err := fits.Eval(example.env); err != nil || shape.Text(got) != c[1] {
			t.Errorf("%s: got %v, %v, want %s", c[0], got, err, c[1])
		}
		wraps, _ := compile(limits + c[2])
		if got, err := wraps.Eval(example.env); err == nil || !strings.Contains(err.Error(), "out of range") {
			t.Errorf("%s: got %v, %v", c[2], got, err)
		}
	}
}

func TestConditionThatIsNoBoolFails(t *testing.T) {
	e, _ := compile(`fromJSON("0")`)
	if _, err := e.Explain(example.env); err == nil || !strings.Contains(err.Error(), "gave int, not true or false") {
		t.Errorf("got %v", err)
	}
}

func TestInputsDecide(t *testing.T) {
	onlyInputs := func(ref expression.Ref) (any, bool) {
		value, _ := example.env(ref)
		return value, ref.Kind == expression.Input
	}
	for source, want := range map[string]string{
		`false`: "false", `inputs.deep`: "true", `done`: "open", `!done`: "open",
		`inputs.fix && done`: "false", `done and inputs.fix`: "false", `inputs.deep && done`: "open",
		`done || inputs.deep`: "true", `inputs.fix or done`: "open", `inputs.fix || !inputs.deep`: "false",
		`not (done || inputs.deep)`: "false", `done && (inputs.fix || inputs.split_above < 3) && count > 1`: "false",
		`inputs.deep && !inputs.fix`: "true", `(inputs.fix && done) == done`: "open",
	} {
		e, _ := compile(source)
		got := "open"
		if v, decided := e.Decide(onlyInputs); decided {
			got = strconv.FormatBool(v.Holds)
		}
		if got != want {
			t.Errorf("%s is %s, want %s", source, got, want)
		}
	}
}

func TestUsesOfWideShapesAreLimited(t *testing.T) {
	wide := func(prefix string) *shape.Type {
		object := shape.ObjectOf()
		for i := range 500 {
			object.Fields = append(object.Fields, shape.Field{Name: prefix + strconv.Itoa(i), Type: shape.Int})
		}
		return object
	}
	scope := world{"x": {shape: wide("x")}, "y": {shape: wide("y")}}
	check := func(text string) (problems syntax.Problems) {
		expression.Compile(syntax.Text{Value: text}, scope, &problems)
		return problems
	}
	atTheLimit := strings.Repeat("x; y; ", 500) + "true"
	if problems := check(atTheLimit); problems != nil {
		t.Errorf("at the limit: %.200v", problems)
	}
	for _, text := range []string{
		"x; " + atTheLimit,
		"[" + strings.Repeat("x, y, ", 4000) + "]",
		"[" + strings.Repeat("true ? x : y, ", 2000) + "]",
		"let a = x; merge(" + strings.Repeat("a, y, ", 4000) + "x)",
	} {
		if problems := check(text); len(problems) != 1 || !strings.Contains(problems[0].Message, "at most 500,000 fields") {
			t.Errorf("%.30s: got %.200v", text, problems)
		}
	}
}

func TestOversizedExpressionsAreRefused(t *testing.T) {
	for name, source := range map[string]string{
		"long":       strings.Repeat("1 + ", 20_000) + "1",
		"deep":       strings.Repeat("(", 20_000) + "1" + strings.Repeat(")", 20_000),
		"conditions": strings.Repeat("(", 10) + "done" + strings.Repeat(" ? true : false)", 10),
		"doubling":   strings.Repeat("(0 < ", 80) + "1" + strings.Repeat(" < 2 ? 1 : 0)", 80),
	} {
		if _, problems := compile(source); len(problems) != 1 || !strings.Contains(problems[0].Message, "at most 10,000 parts") {
			t.Errorf("%s: got %v", name, problems)
		}
	}
}
