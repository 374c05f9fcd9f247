package examples_test

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"skillrun/agents"
	"skillrun/examples"
	"skillrun/internal/lang/handle"
	"skillrun/planner"
	"skillrun/skill"
)

func TestTheStepWritersExamplesCompile(t *testing.T) {
	guide, err := fs.ReadFile(examples.Skills, "add-steps/agents/step-writer.md")
	if err != nil {
		t.Fatal(err)
	}
	seen := strings.ReplaceAll(string(guide), `\$ARGUMENTS`, "$ARGUMENTS") // by the model
	found := regexp.MustCompile("(?s)````markdown\n(.*?)````\n").FindAllStringSubmatch(seen, -1)
	if len(found) < 2 {
		t.Fatalf("the guide has %d examples", len(found))
	}
	for _, example := range found {
		workspace, skills := t.TempDir(), fstest.MapFS{"example/SKILL.md": {Data: []byte(example[1])}}
		library, err := skill.NewLibrary(skill.Places{Workspace: workspace, Skills: skills, Agents: agents.Builtin})
		if err != nil {
			t.Fatal(err)
		}
		s, err := library.Skill("builtin:example", nil)
		if err != nil {
			t.Fatal(err)
		}
		if _, problems := planner.Compile(s, library, examples.Vocabulary(workspace)); len(problems) > 0 || handle.Unwrap(s).Plain() {
			t.Errorf("an example has no steps, or these problems:\n%v", problems)
		}
	}
}
