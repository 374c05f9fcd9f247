package expression_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
)

// greeting inserts text that looks like more to insert.
var greeting = expression.Placeholder{
	Find:    expression.Matches(`\$HI`),
	Replace: func(syntax.Text) expression.Formula { return expression.Constant("{{ name }} $HI") },
}

func parse(text string, scope expression.Scope) (*expression.Template, syntax.Problems) {
	var problems syntax.Problems
	var compile expression.Compiler
	if scope != nil {
		compile = func(inserted syntax.Text) *expression.Expr { return expression.Compile(inserted, scope, &problems) }
	}
	return expression.Parse(syntax.Text{Value: text}, compile, &problems, greeting), problems
}

var templates = map[string]any{
	"":                                 "",
	"{{count}}":                        4,
	"{{ 摘要 }}":                         []any{"一", "二"},
	"{{ count }} ":                     "4 ",
	"{{ count }}{{ done }}{{ nil }}":   "4falsenull",
	`<{{ {a: {b: "<&>"}} }}>`:          `<{"a":{"b":"<&>"}}>`,
	`{{{a: 1}}}!`:                      `{"a":1}!`,
	`{{ "}}" + '\'}}' }} and }}`:       `}}'}} and }}`,
	"{{ `\\` }}|{{\n  count\n  + 1 }}": `\|5`,
	`\{{ name }} {{ name }}`:           `{{ name }} Ada Byron`,
	`$HI, {{ "$HI {{ count }}" }}`:     `{{ name }} $HI, $HI {{ count }}`,
}

func TestTemplates(t *testing.T) {
	for text, want := range templates {
		template, problems := parse(text, example)
		got, err := template.Eval(example.env)
		if diff := cmp.Diff(want, got); problems != nil || err != nil || diff != "" || template.Type.Kind != shape.Of(want).Kind {
			t.Errorf("%s: %v %v, type %s\n%s", text, problems, err, template.Type, diff)
		}
	}
}

func TestBracesAreTextWithoutAScope(t *testing.T) {
	const text = `{{ nme }} \{{ {{`
	template, problems := parse(text, nil)
	if got, err := template.Render(nil); got != text || err != nil || problems != nil {
		t.Errorf("got %q, %v, %v", got, err, problems)
	}
}

func TestRenderingFails(t *testing.T) {
	template, _ := parse(strings.Repeat("{{ repeat(name, 100000) }}", 20), example)
	if _, err := template.Render(example.env); !errors.Is(err, shape.ErrTooLarge) {
		t.Errorf("past the limit: got %v", err)
	}
	if _, err := template.Render(world{}.env); !errors.Is(err, expression.ErrUnknown) {
		t.Errorf("without the value: got %v", err)
	}
}

func FuzzTemplate(f *testing.F) {
	for text := range templates {
		f.Add(text)
	}
	f.Add(`{{ groupBy(findings, .severity)?.warning[0].tags ?? my-notes }} {{ let a = 1; a < 2 < 3 ? get(top, "x") : top.f() }} {{`)
	f.Fuzz(func(t *testing.T, text string) {
		template, problems := parse(text, example)
		if len(template.Literals) != len(template.Values)+1 {
			t.Fatalf("%d literals around %d values", len(template.Literals), len(template.Values))
		}
		if problems.Failed() {
			return
		}
		first, err := template.Render(example.env)
		if again, _ := template.Render(example.env); again != first {
			t.Errorf("got %q, then %q", first, again)
		}
		if !strings.Contains(text, "{{") && !strings.Contains(text, "$HI") && first != text {
			t.Errorf("plain text became %q, %v", first, err)
		}
	})
}

func TestSplitArguments(t *testing.T) {
	for arguments, want := range map[string][]string{
		" \t":                        nil,
		"a  b\nc\u3000d":             {"a", "b", "c", "d"},
		`"a b" 'c "d"' "" --m="e f"`: {"a b", `c "d"`, "", "--m=e f"},
		`fix #12 it's Ada's`:         {"fix", "#12", "it's", "Ada's"},
		`5" disk 'open`:              {`5"`, "disk", "'open"},
		`C:\dir $HOME *`:             {`C:\dir`, "$HOME", "*"},
	} {
		if got := expression.SplitArguments(arguments); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", arguments, got, want)
		}
	}
}
