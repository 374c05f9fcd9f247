// Package actions has the built-in actions, functions and shapes: the Go parts of the bundled skills.
package actions

import (
	"context"

	"skillrun/internal/lang/definition"
	"skillrun/internal/review"
	"skillrun/planner"
)

// Options are what the actions need of the run that calls them. Each may be empty.
type Options struct {
	// SkillsFrom is the id of the commit that the project's definitions come from.
	SkillsFrom string
	// LoadReview returns the stored findings that the words of fix-review name.
	LoadReview func(ctx context.Context, words []string) (review.Chosen, error)
}

// Vocabulary returns the built-in actions, functions and shapes, which work in the given places.
func Vocabulary(places definition.Places, o Options) *planner.Vocabulary {
	v := &planner.Vocabulary{}
	addReviewing(v, places, o.SkillsFrom)
	addFixing(v, o)
	addDrafting(v, places)
	return v
}

type dryRunKey struct{}

// DryRun returns a context in which the built-in actions ask for no token to post with.
func DryRun(ctx context.Context) context.Context { return context.WithValue(ctx, dryRunKey{}, true) }

func isDryRun(ctx context.Context) bool { return ctx.Value(dryRunKey{}) != nil }
