package examples

import (
	"context"
	"os"

	"skillrun/agents"
	"skillrun/internal/draft"
	"skillrun/planner"
	"skillrun/skill"
)

// addDrafting registers the actions of add-steps.
func addDrafting(v *planner.Vocabulary, workspace string) {
	type named struct {
		Name string `json:"name"`
	}
	home, _ := os.UserHomeDir() // without one there are no personal skills
	editor := draft.Editor{Places: skill.Places{Workspace: workspace, Home: home, Skills: Skills, Agents: agents.Builtin}, Vocabulary: v}
	planner.AddAction(v, "skill.read", func(_ context.Context, in named) (draft.Original, error) { return editor.Read(in.Name) })
	planner.AddAction(v, "skill.check", func(_ context.Context, in draft.Draft) (draft.Review, error) { return editor.Check(in) })
	planner.AddAction(v, "skill.write", func(_ context.Context, in draft.Draft) (string, error) { return editor.Write(in) }).Writes = true
}
