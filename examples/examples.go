// Package examples holds the skills that are bundled with skillrun, and the Go parts that they use.
package examples

import (
	"context"
	"embed"
	"slices"

	"skillrun/internal/git"
	"skillrun/planner"
)

// Skills holds the bundled skills, a folder each, for skill.Places.
//
//go:embed */*
var Skills embed.FS

// A kit is the actions, functions and shapes of one file.
type kit struct {
	add          func(v *planner.Vocabulary, workspace string)
	needsNetwork func(action string, with map[string]any) bool // nil if none of its actions ever does
}

var kits = []kit{
	{add: addReviewing, needsNetwork: reviewingNeedsNetwork},
	{add: addDrafting},
}

// Vocabulary returns the built-in actions, functions and shapes, at work in a
// workspace. A program may add its own to it.
func Vocabulary(workspace string) *planner.Vocabulary {
	v := &planner.Vocabulary{}
	for _, k := range kits {
		k.add(v, workspace)
	}
	return v
}

// NeedsNetwork reports whether a built-in action would use the network, given this `with`.
func NeedsNetwork(action string, with any) bool {
	keys, _ := with.(map[string]any)
	return slices.ContainsFunc(kits, func(k kit) bool { return k.needsNetwork != nil && k.needsNetwork(action, keys) })
}

type dryRunKey struct{}

// DryRun returns a context in which the built-in actions keep their snapshots out of the
// repository, and ask for no token to post with. Call remove when the run is over.
func DryRun(ctx context.Context) (_ context.Context, remove func(), _ error) {
	return git.Quarantine(context.WithValue(ctx, dryRunKey{}, true))
}

func isDryRun(ctx context.Context) bool { return ctx.Value(dryRunKey{}) != nil }
