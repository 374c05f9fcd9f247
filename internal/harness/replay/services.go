// Package replay says what agents need from the journal of their run, beyond the outcomes of whole tasks.
//
// A journal that has these [Services] is a [Journal], and is passed as any other, in engine.Options.
// The interface is internal, as only skillrun's own store and workers implement it.
package replay

import (
	"context"

	"skillrun/engine"
	"skillrun/internal/harness/steering"
)

// A Journal is an engine.Journal that also serves agents.
type Journal interface {
	engine.Journal
	Services() Services
}

// Services are what a Journal gives to agents. Any of them may be nil.
type Services struct {
	Memory  Memory
	Mailbox *steering.Mailbox
	Ledger  Ledger
	// Legacy marks a run that was stored before agents got the project's instructions. Its requests must stay as they were, to be found again.
	Legacy bool
}

// A Ledger changes what a run has spent, under a lock that all of the run's processes share.
type Ledger func(change func(*Spent)) error

// Spent is what counts against a run's budget.
type Spent struct {
	Calls, Tokens int
	Cost          float64
}

// ServicesOf returns the services of a job's journal. In place of a missing Memory it gives
// one that keeps nothing, and in place of a missing Mailbox one to which nobody can send.
func ServicesOf(job *engine.Job) (s Services) {
	if journal, ok := job.Journal().(Journal); ok {
		s = journal.Services()
	}
	if s.Memory == nil {
		s.Memory = NoMemory{}
	}
	if s.Mailbox == nil {
		s.Mailbox = steering.NewMailbox(nil)
	}
	return s
}

// Unstored is the Journal of a run that is not stored. It has every task done, and only passes on its services.
type Unstored Services

// Services returns the journal's services.
func (u Unstored) Services() Services { return Services(u) }

// Admit does nothing.
func (Unstored) Admit(*engine.Task) {}

// Do calls do.
func (Unstored) Do(_ context.Context, _ *engine.Job, do func() (any, error)) (any, error) {
	return do()
}
