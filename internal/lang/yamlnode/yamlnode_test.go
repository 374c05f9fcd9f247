package yamlnode

import (
	"fmt"
	"strings"
	"testing"
)

func TestEntries(t *testing.T) {
	documents, problem := Documents([]byte("- &one {a: 1, b: 1}\n- &two {<<: *one, b: 2, c: 2}\n- {<<: [*two, {c: 3, d: 3}], A: 4, e: 4, E: 5}"))
	if problem != nil {
		t.Fatal(problem)
	}
	own, merged := Entries(documents[0].Content[0].Content[2], strings.ToLower)
	var got []string
	for _, e := range append(own, merged...) {
		got = append(got, fmt.Sprint(e.Key.Value, e.Value.Value, e.Repeats != nil))
	}
	if want := "A4false e4false E5true b2false c2false d3false"; strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestProblems(t *testing.T) {
	for content, want := range map[string]Problem{
		"a: 1\nb: c: d":  {2, "mapping values are not allowed in this context"},
		"a: 1\na: 2":     {2, `mapping key "a" already defined at line 1`},
		"a: &a {<<: *a}": {0, "anchor 'a' value contains itself"},
		"<<: 1":          {0, "map merge requires map or sequence of maps as the value"},
	} {
		if _, got := Documents([]byte(content)); got == nil || *got != want {
			t.Errorf("%q gives %v, want %v", content, got, want)
		}
	}
}
