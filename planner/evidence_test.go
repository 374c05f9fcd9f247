package planner_test

import (
	"slices"
	"strings"
	"testing"

	"skillrun/internal/lang/ir"
)

func TestUntilRestsOnEveryStepThatCanGiveTheResult(t *testing.T) {
	plan, problems := compileFile(t, workspace(t, "-- main.md --\n"+
		"## G\n```step\nuntil: g != 'bad'\nmax: 3\n```\n"+
		"### Early\n```step\nrun: true\n```\n"+
		"### A\n```step\nrun: false\non_error: continue\n```\n"+
		"### B\n```step\nrun: true\nwhen: false\n```\n"), "main.md")
	if plan == nil {
		t.Fatal(problems)
	}
	if got := ir.Root(plan).Steps[0].Until.Evidence; !slices.Equal(got, []string{"b", "a"}) {
		t.Errorf("the condition rests on %v, want b and a", got)
	}
}

func TestSlipInFrontmatterKey(t *testing.T) {
	_, problems := compileFile(t, workspace(t, "-- main.md --\n---\ninptus:\n  a: 1\nlicense: MIT\n---\n## A\n```step\nvalue: 1\n```\n"), "main.md")
	if len(problems) != 1 || !strings.Contains(problems[0].String(), `main.md:2:1: warning: the key "inptus" means nothing here; did you mean "inputs"?`) {
		t.Errorf("got %v", problems)
	}
}
