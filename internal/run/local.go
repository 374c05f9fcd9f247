package run

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"skillrun/engine"
	"skillrun/internal/actions"
	"skillrun/internal/harness/replay"
	"skillrun/internal/harness/steering"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
	"skillrun/internal/view/timeline"
)

// local is the Executor that does a run's tasks in this process.
type local struct {
	runner interface {
		engine.Runner
		io.Closer
	}
	dryRun  bool
	scratch string // that of a run which is not stored, or "" for a temporary one

	resumed bool
	journal *journal.Journal // nil when the run is not stored
	mailbox *steering.Mailbox
}

func (l *local) Reopen(runs *store.Store, info store.Info) (*store.Run, error) {
	stored, err := journal.Reopen(runs, info)
	if err == nil {
		l.resumed = true
		journal.Append(stored, engine.Event{Kind: timeline.Resumed, Time: time.Now()})
	}
	return stored, err
}

// Mailbox also opens the journal of a stored run, which keeps the messages.
func (l *local) Mailbox(s *Session) *steering.Mailbox {
	switch {
	case l.mailbox != nil:
	case s.Stored == nil:
		l.mailbox = steering.NewMailbox(nil)
	default:
		l.journal = journal.New(s.Stored, journal.Options{Resumed: l.resumed, NoCache: s.NoCache, Ask: s.Ask})
		l.mailbox = l.journal.Services().Mailbox
	}
	return l.mailbox
}

func (l *local) Execute(ctx context.Context, s *Session, observe func(engine.Event)) (result engine.Result, err error) {
	defer l.runner.Close()
	options := s.EngineOptions()
	options.Runner, options.DryRun, options.Scratch, options.Observe = l.runner, l.dryRun, l.scratch, observe
	options.Journal = replay.Unstored{Mailbox: l.Mailbox(s)}
	if j := l.journal; j != nil {
		options.Journal, options.Scratch = j, s.Stored.Folder()
		options.Observe = func(e engine.Event) { j.Observe(e); observe(e) }
		defer os.Remove(options.Scratch) // unless it holds something
		stop := j.Serve()
		defer stop()
	} else if options.Scratch == "" {
		if options.Scratch, err = temporaryScratch(); err != nil {
			return result, err
		}
		defer os.RemoveAll(options.Scratch)
	}
	result, err = engine.Run(ctx, s.Target.Plan, options)
	s.Usage.Add(result.Usage)
	return result, err
}

// temporaryScratch makes the scratch folder of a run that is not stored.
func temporaryScratch() (string, error) {
	dir, err := os.MkdirTemp("", "skillrun-")
	if err != nil {
		return "", fmt.Errorf("cannot make the run's scratch folder; set TMPDIR to a folder that you can write: %w", err)
	}
	return dir, nil
}

// DryRun shows what a request would do through its events. It needs no model, and changes and stores nothing.
func DryRun(ctx context.Context, r Request, o Options, observe func(engine.Event)) (Result, error) {
	runner, err := newUncheckedRunner(r, o)
	if err != nil {
		return Result{}, err
	}
	ctx, remove, err := actions.DryRun(ctx)
	if err != nil {
		return Result{}, Failure{err}
	}
	defer remove()
	o.Executor = &local{runner: runner, dryRun: true}
	return (&Session{Request: r, Options: o}).Run(ctx, observe)
}
