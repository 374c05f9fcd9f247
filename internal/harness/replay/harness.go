// Package replay joins agents to skillrun's own store, live view and workers.
//
// A [Harness] travels in a run's context, as other programs have no use for it and agents.Config is public.
package replay

import (
	"context"

	"skillrun/internal/harness/steering"
)

// A Harness is what the agents of one run are given. Any part may be missing.
type Harness struct {
	Memory Memory
	Mail   *steering.Box
	Ledger Ledger
}

// A Ledger keeps one account of a run for many processes.
type Ledger func(change func(*Spent)) error

// Spent is what counts against a run's budget.
type Spent struct {
	Calls, Tokens int
	Cost          float64
}

type key struct{}

// With returns a context whose agents have the harness.
func With(ctx context.Context, h Harness) context.Context { return context.WithValue(ctx, key{}, h) }

// Of returns a context's harness. A missing Memory keeps nothing, and nobody can write to a missing Mail.
func Of(ctx context.Context) Harness {
	h, _ := ctx.Value(key{}).(Harness)
	if h.Memory == nil {
		h.Memory = none{}
	}
	if h.Mail == nil {
		h.Mail = steering.NewBox(nil)
	}
	return h
}
