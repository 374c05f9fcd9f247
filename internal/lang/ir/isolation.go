package ir

import (
	"errors"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/shape"
)

// The values of a step's Isolation.
const (
	InWorktree           = "worktree"
	PreferablyInWorktree = "preferred" // unless the run's tasks are spread over machines
	NotIsolated          = "none"
)

// ErrWorktreeOnWorkers is the error of a worktree in a run whose tasks are spread over machines.
var ErrWorktreeOnWorkers = errors.New("workers make no worktrees, as a step's tasks may be on different machines; run it without workers")

// Isolate gives the step a worktree, unless its own `isolation` decides.
func (s *Step) Isolate() {
	if s.Isolation == nil {
		s.Isolation, s.NeedsWorktree = expression.Constant(InWorktree), true
	}
	s.Traits |= Isolates
}

// PatchesType is the type of patches(ID) for the step.
func (s *Step) PatchesType() *shape.Type {
	return shape.ListOf(shape.ObjectOf(
		shape.Field{Name: "item", Type: s.ItemType()}, shape.Field{Name: "result", Type: s.Each},
		shape.Field{Name: "files", Type: shape.ListOf(shape.String)}, shape.Field{Name: "text", Type: shape.String},
		shape.Field{Name: "path", Type: shape.String}, shape.Field{Name: "id", Type: shape.String},
	))
}

// Isolated returns a step of a plan that may need a worktree under these inputs, or nil.
func Isolated(p *Plan, inputs map[string]any) *Step {
	for within, step := range Steps(p) {
		if within != p {
			inputs = nil
		}
		if step.NeedsWorktree && step.Writes(inputs) != "" {
			return step
		}
	}
	return nil
}
