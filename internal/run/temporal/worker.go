package temporal

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"skillrun/engine"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/remote"
	"skillrun/internal/run/sharedfs"
)

const (
	// stopTimeout is how long a worker that is told to stop lets its tasks go on.
	stopTimeout = 20 * time.Second
	// idleTime is how long a worker keeps a run's plan, connections and MCP servers without a task.
	idleTime = time.Minute
)

// A worker is this process's part in the runs of a queue.
type worker struct {
	remote.Worker
	shared sharedfs.Folder

	mu   sync.Mutex
	runs map[string]*openRun // by the hashes of their sessions
	busy sync.WaitGroup
}

// An openRun is a session that this worker has loaded.
type openRun struct {
	remote.Opened
	runFolders
	historyEvents int

	host    *engine.Host
	journal *journal.Shared
	users   int
	idle    *time.Timer
}

// Work does workflow tasks and activities until ctx ends.
func (c *connection) Work(ctx context.Context, options remote.Worker) error {
	w := &worker{Worker: options, shared: c.shared, runs: map[string]*openRun{}}
	failed := make(chan error, 1)
	poller := sdk.New(c.Client, c.queue, sdk.Options{
		MaxConcurrentActivityExecutionSize: w.Tasks, MaxConcurrentActivityTaskPollers: min(w.Tasks, 8),
		WorkerStopTimeout:            stopTimeout,
		StickyScheduleToStartTimeout: 2 * time.Second, DeadlockDetectionTimeout: maxWorkflowTaskTime,
		OnFatalError: func(err error) { failed <- err },
	})
	poller.RegisterWorkflowWithOptions(w.runWorkflow, workflow.RegisterOptions{Name: workflowName})
	poller.RegisterActivityWithOptions(w.runActivity, activity.RegisterOptions{Name: activityName})
	if err := poller.Start(); err != nil {
		return c.explain(err)
	}
	fmt.Fprintf(w.Log, "Working on the queue %s of %s, %d tasks at a time, with the shared folder %s\n", c.queue, c.server, w.Tasks, c.shared)

	var err error
	select {
	case <-ctx.Done():
		fmt.Fprintf(w.Log, "Stopping; tasks under way have %s to finish\n", stopTimeout)
	case err = <-failed:
	}
	poller.Stop()
	w.busy.Wait() // for those that were cut off to end their processes
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, run := range w.runs {
		run.Runner.Close()
	}
	clear(w.runs)
	return c.explain(err)
}

// open returns the run of a session, which must be released.
func (w *worker) open(start workflowInput) (*openRun, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	run := w.runs[start.Session]
	if run == nil {
		var err error
		if run, err = w.load(start); err != nil {
			host, _ := os.Hostname()
			return nil, fmt.Errorf("the worker on %s cannot take the run: %w", host, err)
		}
		run.idle = time.AfterFunc(idleTime, func() { w.drop(start.Session, run) })
		w.runs[start.Session] = run
	}
	run.users++
	return run, nil
}

func (w *worker) release(run *openRun) {
	w.mu.Lock()
	defer w.mu.Unlock()
	run.users--
	run.idle.Reset(idleTime)
}

func (w *worker) drop(hash string, run *openRun) {
	w.mu.Lock()
	unused := run.users == 0 && w.runs[hash] == run
	if unused {
		delete(w.runs, hash)
	}
	w.mu.Unlock()
	if unused {
		run.Runner.Close()
	}
}

func (w *worker) load(start workflowInput) (run *openRun, err error) {
	run = &openRun{runFolders: foldersOf(w.shared, start)}
	var spec workflowSession
	if found, err := run.values.Read(start.Session, &spec); err != nil {
		return nil, err
	} else if !found {
		return nil, fmt.Errorf("its shared folder, %s, does not hold it; give clients and workers the same --shared", w.shared)
	}
	if run.Opened, err = w.Open(context.Background(), spec.SessionSpec, ask, string(w.shared)); err != nil {
		return nil, err
	}
	run.historyEvents, run.Options.Scratch = spec.HistoryEvents, spec.Scratch
	run.journal = journal.NewShared(run.entries, cacheFolder(w.shared), journal.Options{NoCache: run.NoCache, Ask: askToRepeat})

	slots := make([]string, min(run.Options.Concurrency, maxActivities))
	for i := range slots {
		slots[i] = "slot-" + strconv.Itoa(i)
	}
	run.host = engine.NewHost(run.Plan, run.Runner, run.Options.Concurrency, func(ctx context.Context) (func(), error) {
		return run.session.Lock(ctx, slots...)
	})
	return run, nil
}
