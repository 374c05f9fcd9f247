// Package actions has the built-in actions, functions and shapes: the Go parts of the bundled skills.
package actions

import (
	"context"

	"skillrun/internal/lang/definition"
	"skillrun/planner"
)

// Vocabulary returns the built-in actions, functions and shapes, which work in the given places.
// If the project's definitions come from a commit, skillsFrom is its id.
func Vocabulary(places definition.Places, skillsFrom string) *planner.Vocabulary {
	v := &planner.Vocabulary{}
	addReviewing(v, places, skillsFrom)
	addFixing(v, places.Workspace)
	addDrafting(v, places)
	return v
}

type dryRunKey struct{}

// DryRun returns a context in which the built-in actions ask for no token to post with.
func DryRun(ctx context.Context) context.Context { return context.WithValue(ctx, dryRunKey{}, true) }

func isDryRun(ctx context.Context) bool { return ctx.Value(dryRunKey{}) != nil }
