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
// Both follow the rules in once.go.
package journal

import (
	"context"
	"fmt"
	"sync/atomic"

	"skillrun/engine"
	"skillrun/internal/harness/replay"
	"skillrun/internal/harness/steering"
	"skillrun/internal/run/store"
)

// Options are what a Journal or a Shared works with.
type Options struct {
	// Resumed says that a Journal's run has entries from before.
	Resumed bool
	// NoCache keeps other runs' model calls from being served.
	NoCache bool
	// Ask puts the question about a writer that was cut off. Without it such a writer pauses the run.
	Ask func(ctx context.Context, path string, question *engine.Question) (any, error)
}

// A Journal is the replay.Journal and the replay.Memory of one run.
type Journal struct {
	clerk
	run     *store.Run
	twins   twins
	servers *servers
	mailbox *steering.Mailbox
	mailed  atomic.Bool // until a fresh run has kept a message, its agents need not ask the store for theirs
}

// New returns the journal of a run.
func New(run *store.Run, options Options) *Journal {
	j := &Journal{
		clerk:   clerk{book: storeBook{run, options.Resumed}, options: options},
		run:     run,
		twins:   twins{run: run, resumed: options.Resumed, next: map[uint64]int{}, claimed: map[string]int{}},
		servers: recallServers(run),
	}
	j.mailbox = steering.NewMailbox(j)
	return j
}

// Services gives agents the journal as their memory, and the run's mailbox.
func (j *Journal) Services() replay.Services { return replay.Services{Memory: j, Mailbox: j.mailbox} }

// Admit gives a task its identity.
func (j *Journal) Admit(task *engine.Task) {
	t := &trace{key: Key(task)}
	if task.Prompt != nil {
		t.twin = j.twins.name(Opening(task), t.key)
	}
	j.traces.Store(task, t)
}

// Do returns the outcome of a task, which do brings about unless it is known.
func (j *Journal) Do(ctx context.Context, job *engine.Job, do func() (any, error)) (any, error) {
	return j.task(ctx, job, do)
}

// A storeBook keeps entries in the store. If it cannot, the run goes on until a writer is due,
// and the store tells of the loss at the end.
type storeBook struct {
	run     *store.Run
	resumed bool
}

func (b storeBook) read(key string) (entry store.Entry, found bool, err error) {
	if !b.resumed {
		return entry, false, nil
	}
	if entry, found, err = b.run.Recall(key); err != nil {
		return entry, false, engine.Fatal(err)
	}
	return entry, found, nil
}

func (b storeBook) write(entry store.Entry, durable bool) error {
	if durable {
		_ = b.run.NoteNow(entry)
	} else {
		b.run.Note(entry)
	}
	return nil
}

func (b storeBook) begin(entry store.Entry) (end func(), err error) {
	if err := b.run.NoteNow(entry); err != nil {
		return nil, engine.Fatal(fmt.Errorf("a step that writes is not started unless it can be recorded: %w", err))
	}
	return b.run.Tether(entry.Key), nil
}

// doubt has no question while the writer's processes live, as neither answer is safe.
func (b storeBook) doubt(key, summary string) (string, error) {
	if file, alive := b.run.Outlived(key); alive {
		return "", fmt.Errorf("%w: `%s` has outlived the skillrun that started it; wait for it, or end the processes that `lsof %s` lists",
			engine.ErrPaused, summary, file)
	}
	return fmt.Sprintf("`%s` was cut off, and may have taken effect in part or in full.", summary), nil
}
