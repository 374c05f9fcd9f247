package planner_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/handle"
	"skillrun/internal/lang/ir"
	"skillrun/planner"
	"skillrun/skill"
)

func TestAnActionsInputMustHaveKeys(t *testing.T) {
	defer func() {
		if message := fmt.Sprint(recover()); !strings.Contains(message, "make it a struct") {
			t.Errorf("registering it ended with %s", message)
		}
	}()
	planner.AddAction(&planner.Vocabulary{}, "echo", func(_ context.Context, text string) (string, error) { return text, nil })
}

func TestTheLastFunctionOfANameCounts(t *testing.T) {
	v := &planner.Vocabulary{}
	v.AddFunction("which", func() string { return "first" })
	v.AddFunction("which", func() int { return 2 })
	plan, problems := planner.Compile(handle.Wrap[skill.Skill](new(definition.Skill).Revised(step("## A", "value: which()"))), nil, v)
	if plan == nil || ir.Root(plan).Type.String() != "int" {
		t.Errorf("it compiles to %v, with %v", plan, problems)
	}
}
