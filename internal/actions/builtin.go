// Package actions has the built-in actions, functions and shapes: the Go parts of the bundled skills.
package actions

import (
	"context"
	"slices"

	"skillrun/internal/lang/definition"
	"skillrun/internal/sys/git"
	"skillrun/planner"
)

// An actionSet is the actions, functions and shapes of one file.
type actionSet struct {
	add          func(*planner.Vocabulary, definition.Places)
	needsNetwork func(action string, with map[string]any) bool // nil if none of its actions ever does
}

var actionSets = []actionSet{
	{add: addReviewing, needsNetwork: reviewingNeedsNetwork},
	{add: addDrafting},
}

// Vocabulary returns the built-in actions, functions and shapes, which work in the given places.
func Vocabulary(places definition.Places) *planner.Vocabulary {
	v := &planner.Vocabulary{}
	for _, set := range actionSets {
		set.add(v, places)
	}
	return v
}

// NeedsNetwork reports whether a built-in action would use the network, given this `with`.
func NeedsNetwork(action string, with any) bool {
	keys, _ := with.(map[string]any)
	return slices.ContainsFunc(actionSets, func(set actionSet) bool { return set.needsNetwork != nil && set.needsNetwork(action, keys) })
}

type dryRunKey struct{}

// DryRun returns a context in which the built-in actions keep their snapshots out of the
// repository, and ask for no token to post with. Call remove when the run is over.
func DryRun(ctx context.Context) (_ context.Context, remove func(), _ error) {
	return git.Quarantine(context.WithValue(ctx, dryRunKey{}, true))
}

func isDryRun(ctx context.Context) bool { return ctx.Value(dryRunKey{}) != nil }
