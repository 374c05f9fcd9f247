package planner_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"skillrun/engine"
	"skillrun/planner"
	"skillrun/skill"
)

func TestAnInputNamesTheSkill(t *testing.T) {
	file := func(front, step string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("---\n" + front + "\n---\n## Do\n```yaml step\n" + step + "\n```\n")}
	}
	library, err := skill.NewLibrary(skill.Places{Workspace: t.TempDir(), Skills: fstest.MapFS{
		"outer/SKILL.md": file("inputs:\n  helper: usual\n  n: 1", "skill: {{ inputs.helper }}\nwith:\n  n: {{ inputs.n }}"),
		"usual/SKILL.md": file("inputs:\n  n: 0", `value: "usual " + string(inputs.n)`),
		"other/SKILL.md": file("name: other", `value: "other"`),
	}})
	if err != nil {
		t.Fatal(err)
	}
	outer, err := library.Skill("outer", nil)
	if err != nil {
		t.Fatal(err)
	}
	usual, problems := planner.Compile(outer, library, nil)
	if usual == nil {
		t.Fatal(problems)
	}
	run := func(plan *planner.Plan, inputs map[string]any) string {
		result, err := engine.Run(t.Context(), plan, engine.Options{Inputs: inputs})
		if err != nil || result.Err != nil {
			return "failed: " + result.Err.Error()
		}
		return result.Value.(string)
	}
	for want, inputs := range map[string]map[string]any{
		"usual 2":                    {"n": 2},
		"other":                      {"helper": "other", "n": 1},
		`other takes no "n"`:         {"helper": "other", "n": 2},
		`no skill "missing"`:         {"helper": "missing"},
		"a skill cannot call itself": {"helper": "outer"},
	} {
		plan, err := usual.For(inputs)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && run(plan, inputs) != want {
			t.Errorf("%v: got the error %v, want %s", inputs, err, want)
		}
	}
	if got := run(usual, map[string]any{"helper": "other"}); !strings.Contains(got, "Plan.For") {
		t.Errorf("a plan for another skill gave %q", got)
	}
}
