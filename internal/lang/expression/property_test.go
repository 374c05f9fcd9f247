package expression_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"skillrun/internal/lang/shape"
)

// grammar gives the forms of each sort of valid expression, those without parts first.
// No form can fail when it is evaluated.
var grammar = map[string][]string{
	"Int": {
		"count", "3", "len(Findings)", "(Int + Int)", "(Int % 3)", "-(Int)", "max(Int, Int)", "ceil(Number)", "Finding.line",
		"sum(Findings, .line)", "count(Findings, Test)", "(Bool ? Int : Int)", "reduce(Findings, #acc + .line, Int)", "len(Text)",
	},
	"Number": {"1.5", "0.25", "(Int / 2)", "(Number * Int)", "abs(Number)", "mean([Int, Number])", "min(Int, Number)", "(Bool ? Int : Number)"},
	"Text": {
		"name", `"x"`, "(Text + Text)", "upper(Text)", "string(Int)", `join(Texts, ",")`, "Finding.severity", "(Bool ? Text : Text)",
		"(first(Texts) ?? Text)", "(let t = Text; t)",
	},
	"Bool": {"done", "true", "!(Bool)", "(Bool && Bool)", "(Int < Number)", "any(Findings, Test)", "(string(Text) in Texts)", "(Findings == Findings)"},
	"Test": {".line > 4", `.severity == "warning"`, "len(.tags) > Int", "Bool"},
	"Texts": {
		"摘要", "[]", "map(Findings, .path)", "keys(Finding)", `split(Text, "a")`, "concat(Texts, [Text])", "uniq(Texts)", "Finding.tags",
		"keys(groupBy(Findings, .line))", "sort(Texts)",
	},
	"Finding": {"top", "findings[1]", "merge(Finding, {line: Int})", "merge({extra: Value}, Finding)", "(Bool ? Finding : Finding)", "(last(Findings) ?? top)"},
	"Findings": {
		"findings", "nothing", "filter(Findings, Test)", "concat(Findings, [Finding])", "flatten([Findings, Findings])", "uniq(Findings)",
		"take(Findings, 2)", "reverse(Findings)", "sortBy(Findings, .path)", "groupBy(Findings, .severity).critical",
		"groupBy(Findings, .path)[Text]", "flatten(chunk(Findings, 2))", "(Findings)[1:]",
	},
	"Value": {
		"1", `"v"`, "Int", "Number", "Text", "Bool", "Texts", "Finding", "Findings", "[Value, Value]", "{a: Value, b: Value}", "{(Text): Value}",
		"(Bool ? Value : Value)", "map(Findings, Value)", "groupBy(Findings, Test)", "groupBy(Findings, .severity)", "values(Finding)",
		"toPairs(Finding)", "map([{a: Value}, {b: Value}], .a)", "merge({a: Value}, Bool ? {a: Value} : {b: 1})", "flatten([Value, [Value]])",
	},
}

var sortName = regexp.MustCompile(`\b[A-Z][a-z]+\b`)

func generate(random *rand.Rand, sort string, depth int) string {
	forms := grammar[sort]
	if depth == 0 {
		forms = forms[:2]
	}
	return sortName.ReplaceAllStringFunc(forms[random.IntN(len(forms))], func(sort string) string { return generate(random, sort, depth-1) })
}

// inhabits reports whether a type describes a value. A field of an unknown type may be nil.
func inhabits(v any, t *shape.Type) bool {
	if t.Kind == shape.KindAny {
		return true
	}
	switch v := v.(type) {
	case []any:
		return t.Kind == shape.KindList && !slices.ContainsFunc(v, func(item any) bool { return !inhabits(item, t.Elem) })
	case map[string]any:
		for name, item := range v {
			field, ok := t.Field(name)
			if t.Kind == shape.KindMap {
				field.Type, ok = t.Elem, true
			}
			if !ok || !inhabits(item, field.Type) {
				return false
			}
		}
		lacks := func(f shape.Field) bool { _, ok := v[f.Name]; return !ok && !f.Optional }
		return (t.Kind == shape.KindObject || t.Kind == shape.KindMap) && !slices.ContainsFunc(t.Fields, lacks)
	case string:
		return t.Kind == shape.KindString && (v == "" || t.Strings() == nil || slices.Contains(t.Strings(), v))
	case int:
		return t.Numeric()
	}
	return shape.Of(v).Kind == t.Kind
}

func TestEvaluationGivesTheInferredType(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 4000 {
		source := generate(random, "Value", 1+random.IntN(5))
		e, problems := compile(source)
		if problems != nil {
			t.Fatalf("%s: %v", source, problems)
		}
		value, err := e.Eval(example.env)
		if err != nil {
			t.Fatal(err)
		}
		if !inhabits(value, e.Type) {
			t.Fatalf("%s gave %s, which is no %s", source, shape.Text(value), shape.Text(e.Type))
		}
	}
}
