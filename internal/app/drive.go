package app

import (
	"context"
	"fmt"
	"os"

	"skillrun/engine"
	"skillrun/internal/harness"
)

// drive hands the plan to the engine, with the runner, the journal and a scratch folder, or else to the program's cluster.
func (s *sitting) drive(ctx context.Context, dry bool, observe func(engine.Event)) (result engine.Result, err error) {
	options := s.options()
	if s.link != nil {
		options.Observe = observe
		return s.handOver(ctx, options)
	}
	observe = s.counting(observe)
	defer s.runner.Close()
	options.Runner, options.DryRun, options.Observe = s.runner, dry, observe
	h := harness.Harness{Mail: s.mail}
	if j := s.journal; j != nil {
		h.Memory, options.Journal, options.Scratch = j, j, s.stored.Folder()
		options.Observe = func(e engine.Event) { j.Observe(e); observe(e) }
		defer os.Remove(options.Scratch) // unless it holds something
		stop := j.Serve(s.mail)
		defer stop()
	} else {
		if options.Scratch, err = temporaryScratch(); err != nil {
			return result, err
		}
		defer os.RemoveAll(options.Scratch)
	}
	return engine.Run(harness.With(ctx, h), s.plan, options)
}

// temporaryScratch makes the scratch folder of a run that is not stored.
func temporaryScratch() (string, error) {
	dir, err := os.MkdirTemp("", "skillrun-")
	if err != nil {
		return "", fmt.Errorf("cannot make the run's scratch folder; set TMPDIR to a folder that you can write: %w", err)
	}
	return dir, nil
}

func (s *sitting) options() engine.Options {
	return engine.Options{Arguments: s.request.Arguments, Inputs: s.request.Inputs, Concurrency: s.request.Concurrency}
}

// counting adds up the run's usage on the way to an observer.
func (s *sitting) counting(observe func(engine.Event)) func(engine.Event) {
	return func(e engine.Event) {
		s.usage.Add(e.Usage)
		observe(e)
	}
}
