// Package journal makes a run durable. It sits between the engine and the store, so
// that no finished task is done again and no answered model call is paid for again.
//
// A resume simply runs the plan from its top. The scheduler is deterministic, so it
// hands out the same tasks, and those that the journal knows return at once. A task is
// known by its path, its attempt and all that it was given.
//
// The start and the end of a writer are on the disk before anything goes on. If a
// crash falls between the two, only the person can say whether to repeat it.
//
// A [Journal] keeps a run in the store, and a [Shared] in a folder that many processes use.
// Both follow the rules in recorder.go.
package journal

import (
	"context"
	"slices"
	"sync/atomic"

	"skillrun/engine"
	"skillrun/internal/harness/replay"
	"skillrun/internal/harness/steering"
	"skillrun/internal/run/store"
)

// Options configure a Journal or a Shared.
type Options struct {
	// Resumed says that a Journal's run has entries from before.
	Resumed bool
	// Earlier is set if the skill has changed since some of those were made.
	Earlier *Earlier
	// NoCache keeps other runs' model calls from being served.
	NoCache bool
	// Ask puts the question about a writer that was cut off. Without it such a writer pauses the run.
	Ask func(ctx context.Context, path string, question *engine.Question) (any, error)
}

// A Journal is the replay.Journal and the replay.Memory of one run.
type Journal struct {
	recorder
	run      *store.Run
	ordinals ordinals
	mailbox  *steering.Mailbox
	legacy   bool
	hasMail  atomic.Bool // until a new run has saved a message, its agents need not ask the store for theirs
}

// New returns the journal of a run.
func New(run *store.Run, options Options) *Journal {
	db := &database{run: run, resumed: options.Resumed}
	_, _ = readValue(db, serversKey, &db.earlierServers) // without them, calls are only asked again
	db.servers = slices.Clone(db.earlierServers)
	j := &Journal{
		recorder: recorder{storage: db, options: options},
		run:      run,
		ordinals: ordinals{storage: db, next: map[uint64]int{}, stored: map[string]int{}},
	}
	if options.Resumed {
		_, found, _ := db.read(formatKey) // a store that cannot be read fails the first task
		j.legacy = !found
	} else {
		run.SaveEntry(doneEntry(formatKey, "", 2))
	}
	j.mailbox = steering.NewMailbox(j)
	return j
}

// Services gives agents the journal as their memory, and the run's mailbox.
func (j *Journal) Services() replay.Services {
	return replay.Services{Memory: j, Mailbox: j.mailbox, Legacy: j.legacy}
}

// Admit gives a task its key and, if it is a prompt, its id.
func (j *Journal) Admit(task *engine.Task) {
	t := &taskState{key: Key(task)}
	if task.Prompt != nil {
		t.promptID = j.ordinals.promptID(PromptHash(task), t.key)
	}
	j.tasks.Store(task, t)
}
