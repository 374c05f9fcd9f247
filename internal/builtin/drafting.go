package builtin

import (
	"context"

	"skillrun/internal/draft"
	"skillrun/planner"
	"skillrun/skill"
)

// addDrafting registers the actions of add-steps.
func addDrafting(v *planner.Vocabulary, places skill.Places) {
	type named struct {
		Name string `json:"name"`
	}
	editor := draft.Editor{Places: places, Vocabulary: v}
	planner.AddAction(v, "skill.read", func(_ context.Context, in named) (draft.Original, error) { return editor.Read(in.Name) })
	planner.AddAction(v, "skill.check", func(_ context.Context, in draft.Draft) (draft.Review, error) { return editor.Check(in) })
	planner.AddAction(v, "skill.write", func(_ context.Context, in draft.Draft) (string, error) { return editor.Write(in) }).Writes = true
}
