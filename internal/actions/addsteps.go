package actions

import (
	"context"
	"errors"

	"skillrun/internal/actions/addsteps"
	"skillrun/internal/harness/worktree"
	"skillrun/internal/lang/definition"
	"skillrun/planner"
)

// addDrafting registers the actions of add-steps.
func addDrafting(v *planner.Vocabulary, places definition.Places) {
	type named struct {
		Name string `json:"name"`
	}
	editor := addsteps.Editor{Places: places, Vocabulary: v}
	planner.AddAction(v, "skill.read", func(_ context.Context, in named) (addsteps.Original, error) { return editor.Read(in.Name) })
	planner.AddAction(v, "skill.check", func(_ context.Context, in addsteps.Draft) (addsteps.Review, error) { return editor.Check(in) })
	planner.AddAction(v, "skill.write", func(ctx context.Context, in addsteps.Draft) (string, error) {
		if dir, _ := worktree.Dir(ctx, places.Workspace); dir != places.Workspace {
			return "", errors.New("skill.write changes the skill's own file, which no worktree stands for; take it out from under `isolation`")
		}
		return editor.Write(in)
	}).Writes = true
}
