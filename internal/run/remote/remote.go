// Package remote has runs done by workers on other machines. Its [Executor] hands a session over
// to a [Cluster] and stores what comes back, and its [Opener] opens the session on a worker.
//
// It names no transport, so that a program without a Cluster links none. Package temporal has one.
package remote

import (
	"context"
	"io"
	"time"

	"skillrun/engine"
	"skillrun/internal/run"
	"skillrun/internal/run/store"
	"skillrun/planner"
)

// A Cluster is a kind of server through which clients reach workers.
type Cluster interface {
	Connect(ctx context.Context, config Config) (Connection, error)
}

// Config says where a Cluster's server is. The Cluster has a default for an empty Address, Namespace or Shared.
type Config struct {
	Address, Namespace, TaskQueue string
	// Shared is the folder that clients and workers all see, and Data that of the user's run store.
	Shared, Data string
	// Log takes the warnings of a worker's connection. It is nil for a client, whose errors come back to it.
	Log io.Writer
}

// A Connection is an open connection to a Cluster.
type Connection interface {
	// Drive has a run done, or follows it if it is under way, as engine.Run would. A run that it leaves is Detached.
	Drive(ctx context.Context, h Submission) (engine.Result, error)
	// Running reports whether a run is under way, or waits for an answer.
	Running(ctx context.Context, run string) (bool, error)
	// Cancel interrupts a run, and waits until it has stopped.
	Cancel(ctx context.Context, run string) error
	// Prune calls the store's Prune, and also removes the workers' data. It skips runs that are under way.
	Prune(ctx context.Context, runs *store.Store, before time.Time) (store.Pruned, error)
	// Work does the tasks of runs until ctx ends.
	Work(ctx context.Context, w Worker) error
	Close()
}

// A Submission is a session as a Connection gets it.
type Submission struct {
	Spec    SessionSpec
	Plan    *planner.Plan
	Options engine.Options     // its Observe shows an event
	Keep    func(engine.Event) // stores an event, unless it is stored already
	Stored  *store.Run
	// Forgotten has the journal's entries that get another try.
	Forgotten []store.Entry

	Ask run.AskFunc
	// With Detach, Drive returns once a worker has accepted the run, and the Answers are sent in advance.
	Detach  bool
	Answers map[string]string
}

// A Refusal is the error of a run that no worker would take, so that nothing ran.
type Refusal struct{ Reason string }

func (r Refusal) Error() string { return r.Reason }
