package planview_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"skillrun/engine"
	"skillrun/internal/text/term"
	"skillrun/internal/view/planview"
	"skillrun/planner"
	"skillrun/skill"
)

// Laid out in full, these skills have 20^7 steps.
func TestGraphFoldsCallsThatMultiply(t *testing.T) {
	root := t.TempDir()
	for level := range 8 {
		var text strings.Builder
		for i := range 20 {
			does := fmt.Sprintf("skill: ./s%d.md", level+1)
			if level == 7 {
				does = "value: 1"
			}
			fmt.Fprintf(&text, "## Call%d\n```step\n%s\n```\n", i, does)
		}
		if err := os.WriteFile(filepath.Join(root, fmt.Sprintf("s%d.md", level)), []byte(text.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	library, err := skill.NewLibrary(skill.Places{Workspace: root})
	if err != nil {
		t.Fatal(err)
	}
	top, err := library.Skill("./s0.md", nil)
	if err != nil {
		t.Fatal(err)
	}
	plan, problems := planner.Compile(top, library, nil)
	if plan == nil {
		t.Fatal(problems)
	}

	g := planview.New(plan, nil)
	if len(g.Steps) != 20 || g.Steps[0].Folded || !g.Steps[19].Folded {
		t.Errorf("want 20 calls, the first laid out and the last folded")
	}
	g.Observe(engine.Event{Kind: engine.Withheld, Path: "call19.call0", Task: &engine.Task{Prompt: &engine.Prompt{Text: "12345678"}}})
	g.Close("")
	for _, want := range []string{"its steps are left out", "about 2 tokens, in the 1 prompt"} {
		if !strings.Contains(g.Text(term.Style{}), want) {
			t.Errorf("the text lacks %q", want)
		}
	}
}
