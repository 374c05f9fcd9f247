package shape_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"skillrun/internal/lang/shape"
)

type place struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

type verdict struct {
	Verdict  string   `json:"verdict" choices:"approve|revise" doc:"what to do"`
	Score    float64  `json:"score"`
	Notes    []string `json:"notes,omitempty"`
	Mood     string   `json:"mood,omitempty" choices:"calm|cross"`
	Problems []place  `json:"problems"`
}

var verdictShape = shape.For(reflect.TypeFor[verdict]())

// outcome is a value as JSON, or its error.
func outcome(v any, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return strings.TrimSuffix(strings.TrimPrefix(shape.Text([]any{v}), "["), "]")
}

func conform(t *shape.Type, text string) string {
	v, err := shape.ParseJSON(text)
	if err == nil {
		v, err = t.Conform(v)
	}
	return outcome(v, err)
}

var answers = map[string]string{
	`{"verdict":"revise","score":2.0,"problems":[{"path":"a","line":1.0}],"extra":1}`: `{"mood":"","notes":[],"problems":[{"line":1,"path":"a"}],"score":2,"verdict":"revise"}`,
	`{"verdict":"revise","score":0.5,"problems":[],"notes":null,"mood":""}`:           `{"mood":"","notes":[],"problems":[],"score":0.5,"verdict":"revise"}`,

	`{}`: `error: verdict: missing (approve | revise); score: missing (number); problems: missing ([{path, line}])`,
	`{"verdict":"Approve","score":"9","problems":[{"path":null,"line":1.5},[]]}`: `error: verdict: "Approve" is not one of approve | revise; did you mean "approve"?; ` +
		`score: expected number, got the text "9"; problems[0].path: expected string, got null; ` +
		`problems[0].line: expected int, got 1.5; problems[1]: expected {path, line}, got a list`,
	`{"verdict":"","score":1,"problems":{}}`: `error: verdict: "" is not one of approve | revise; problems: expected [{path, line}], got an object`,
	`[]`:                                     `error: expected {verdict, score, notes, mood, problems}, got a list`,
	` `:                                      `error: it is empty`,
	`{} {}`:                                  `error: more follows the first value`,
	`1e999`:                                  `error: +Inf is not a number; was something divided by zero?`,
}

func TestConform(t *testing.T) {
	for text, want := range answers {
		if got := conform(verdictShape, text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestConformCutsALongListOfMismatches(t *testing.T) {
	got := conform(shape.ListOf(shape.Bool), "["+strings.Repeat("1,", 99)+"1]")
	if !strings.HasSuffix(got, "[9]: expected bool, got 1; and 90 more") {
		t.Error(got)
	}
}

func TestParse(t *testing.T) {
	level := shape.ChoiceOf("low", "High")
	for _, c := range []struct {
		shape      *shape.Type
		text, want string
	}{
		{shape.String, " 5 ", `" 5 "`},
		{shape.Int, " 5 ", `5`},
		{shape.Int, "5.5", `error: expected int, got 5.5`},
		{shape.Int, "", `error: expected int, got the text ""`},
		{shape.Number, "1e-1", `0.1`},
		{shape.Bool, "Yes", `true`},
		{shape.Bool, "off", `false`},
		{shape.Bool, "maybe", `error: expected bool, got the text "maybe"`},
		{level, " high", `"High"`},
		{level, "lo", `error: "lo" is not one of low | High; did you mean "low"?`},
		{shape.ListOf(shape.Int), "1, 2,", `[1,2]`},
		{shape.ListOf(shape.Int), "1,x", `error: expected int, got the text "x"`},
		{shape.ListOf(shape.String), `["a,b"]`, `["a,b"]`},
		{shape.ListOf(shape.String), "", `[]`},
		{shape.Any, "{", `"{"`},
	} {
		if got := outcome(c.shape.Parse(c.text)); got != c.want {
			t.Errorf("%q as %s: got %s, want %s", c.text, c.shape, got, c.want)
		}
	}
}

func TestSchemaKeepsTheOrderOfFields(t *testing.T) {
	const want = `{"type":"object","properties":{"verdict":{"type":"string","description":"what to do","enum":["approve","revise"]},` +
		`"score":{"type":"number"},"notes":{"type":"array","items":{"type":"string"}},"mood":{"type":"string","enum":["calm","cross"]},` +
		`"problems":{"type":"array","items":{"type":"object","properties":{"path":{"type":"string"},"line":{"type":"integer"}},"required":["path","line"]}}},` +
		`"required":["verdict","score","problems"]}`
	if got := string(verdictShape.Schema()); got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}
}

const treeSchema = `{
	"$schema": "https://json-schema.org/draft/2020-12/schema",
	"type": "array", "items": {"$ref": "#/$defs/node"},
	"$defs": {"node": {"type": "object", "required": ["size", "note"], "properties": {
		"size": {"type": "integer", "minimum": 1}, "note": {"type": ["string", "null"]}, "kind": {"enum": ["leaf", "fork"]},
		"child": {"$ref": "#/$defs/node"}}}}}`

func TestSchemaFiles(t *testing.T) {
	tree, err := shape.FromSchema(treeSchema)
	if err != nil {
		t.Fatal(err)
	}
	// As when it is the parameter of a tool, its definitions must still be found.
	wrapped, err := shape.FromSchema(string(shape.ObjectOf(shape.Field{Name: "result", Type: tree}).Schema()))
	if err != nil || tree.String() != "[{child, kind, note, size}]" {
		t.Fatal(tree, err)
	}
	for text, want := range map[string]string{
		`[{"size":1,"note":null,"more":true}]`:                 `[{"child":null,"kind":"","more":true,"note":"","size":1}]`,
		`[{"size":0,"note":""}]`:                               "minimum",
		`[{"size":1,"note":"","child":{"size":1}}]`:            `missing properties: ["note"]`,
		`[{"size":1,"note":"","kind":"root","child":"there"}]`: "error: ",
	} {
		for _, got := range []string{conform(tree, text), conform(wrapped, `{"result":`+text+`}`)} {
			if !strings.Contains(got, want) {
				t.Errorf("%s: got %s, want %s", text, got, want)
			}
		}
	}
}

var brokenSchemas = []string{
	`{`, `[]`, `{"$ref": "#/$defs/gone"}`, `{"$ref": "other.json"}`, `{"pattern": "("}`,
}

func TestBrokenSchemasAreRefused(t *testing.T) {
	for _, source := range brokenSchemas {
		if got, err := shape.FromSchema(source); err == nil {
			t.Errorf("%s was read as %s", source, got)
		}
	}
}

func TestSchemaThatDoublesIsFollowedOnlySoFar(t *testing.T) {
	definitions := []string{`"d64": {"type": "string"}`}
	for i := range 64 {
		definitions = append(definitions, fmt.Sprintf(`"d%d": {"properties": {"a": {"$ref": "#/$defs/d%d"}, "b": {"$ref": "#/$defs/d%[2]d"}}}`, i, i+1))
	}
	got, err := shape.FromSchema(`{"$ref": "#/$defs/d0", "$defs": {` + strings.Join(definitions, ",") + `}}`)
	if err != nil || got.TooLarge() {
		t.Error(got, err)
	}
}

func TestUnionAndAccepts(t *testing.T) {
	object := func(name string, t *shape.Type) *shape.Type { return shape.ObjectOf(shape.Field{Name: name, Type: t}) }
	literal := &shape.Type{Kind: shape.KindString, Literals: []string{"c"}}
	for _, c := range []struct {
		a, b           *shape.Type
		union, refusal string
	}{
		{shape.Int, shape.Number, "number", ""},
		{shape.Int, shape.Nil, "int", ""},
		{shape.Int, shape.String, "any", "expected int, got string"},
		{shape.ChoiceOf("a", "b"), shape.String, "string", ""},
		{shape.ChoiceOf("a", "b"), literal, "a | b | c", `"c" is not one of a | b`},
		{shape.ListOf(shape.Int), shape.ListOf(shape.Nil), "[int]", ""},
		{shape.ListOf(shape.Int), shape.ListOf(shape.Bool), "[any]", "its items: expected int, got bool"},
		{object("a", shape.Int), object("b", shape.Int), "{a, b}", `{b} has no field "a"`},
		{object("a", shape.Int), object("a", shape.Bool), "{a}", "field a: expected int, got bool"},
		{shape.MapOf(shape.Int), object("a", shape.Int), "map", ""},
	} {
		refusal := ""
		if err := c.a.Accepts(c.b); err != nil {
			refusal = err.Error()
		}
		if union := shape.Union(c.a, c.b).String(); union != c.union || refusal != c.refusal {
			t.Errorf("%s and %s: got %s and %q, want %s and %q", c.a, c.b, union, refusal, c.union, c.refusal)
		}
	}
}

func TestUnionOfMany(t *testing.T) {
	a, b := shape.Field{Name: "a", Type: shape.Int}, shape.Field{Name: "b", Type: shape.ChoiceOf("x")}
	first := shape.ObjectOf(a, b)
	got := shape.Union(first, shape.Nil, shape.ObjectOf(shape.Field{Name: "a", Type: shape.Number}), first, shape.ObjectOf(b, a))
	want := shape.ObjectOf(shape.Field{Name: "a", Type: shape.Number}, shape.Field{Name: "b", Type: b.Type, Optional: true})
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if got := shape.Union(first, first, shape.Nil); got != first {
		t.Errorf("a type that is repeated became %s", got)
	}
}

type record struct {
	place
	When   time.Time         `json:"when"`
	Size   uint8             `json:"size"`
	Levels []string          `json:"levels" choices:"a|b"`
	Counts map[string]*place `json:"counts"`
	Parts  []record          `json:"parts"`
	Hidden string            `json:"-"`
}

func TestGoValuesMakeTheRoundTrip(t *testing.T) {
	want := record{
		place: place{"a", 1}, When: time.Date(2024, 3, 2, 1, 0, 0, 0, time.UTC), Size: 7,
		Levels: []string{"b"}, Counts: map[string]*place{"x": {"b", 2}}, Parts: []record{},
	}
	value, err := shape.Normalize(&want)
	if err == nil {
		value, err = shape.For(reflect.TypeFor[record]()).Conform(value)
	}
	var got record
	if err == nil {
		err = shape.Decode(value, reflect.ValueOf(&got).Elem())
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(record{})); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestDecodeLosesNothingSilently(t *testing.T) {
	for _, text := range []string{`{"size":256}`, `{"size":-1}`, `{"line":1.5}`, `{"path":65}`, `{"when":"noon"}`, `{"parts":[{"counts":[]}]}`} {
		value, _ := shape.ParseJSON(text)
		if err := shape.Decode(value, reflect.ValueOf(&record{}).Elem()); err == nil {
			t.Errorf("%s was taken", text)
		}
	}
}

func TestNormalize(t *testing.T) {
	original := map[string]any{"list": []any{2.0, []int(nil)}}
	got, err := shape.Normalize(original)
	if diff := cmp.Diff(map[string]any{"list": []any{2, []any{}}}, got); err != nil || diff != "" || original["list"].([]any)[0] != 2.0 {
		t.Error(err, diff, original)
	}
	if _, err := shape.Normalize([]any{math.NaN()}); err == nil {
		t.Error("NaN was taken")
	}
	text := strings.Repeat("x", shape.MaxSize)
	if _, err := shape.Normalize(text); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	var doubled any = "x"
	for range 100 {
		doubled = []any{doubled, doubled}
	}
	for _, v := range []any{text + "x", doubled} {
		if _, err := shape.Normalize(v); !errors.Is(err, shape.ErrTooLarge) {
			t.Errorf("past the limit: %v", err)
		}
	}
}

func FuzzConform(f *testing.F) {
	for text := range answers {
		f.Add(string(verdictShape.Schema()), text)
	}
	for _, source := range append(brokenSchemas, treeSchema, `{"$ref": "#"}`) {
		f.Add(source, `[{"size":1,"note":null}]`)
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		want, err := shape.FromSchema(source)
		value, valueErr := shape.ParseJSON(text)
		if err != nil || valueErr != nil {
			return
		}
		before := shape.Text(value)
		got, err := want.Conform(value)
		if after := shape.Text(value); after != before {
			t.Errorf("%s was changed to %s", before, after)
		}
		if kind := shape.Of(got).Kind; err == nil && !want.Unknown() && kind != shape.Of(want.Empty()).Kind && !want.Numeric() {
			t.Errorf("%s passed as %s", shape.Text(got), want)
		}
	})
}
