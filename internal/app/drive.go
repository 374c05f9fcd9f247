package app

import (
	"context"
	"fmt"
	"os"

	"skillrun/agents"
	"skillrun/engine"
	"skillrun/internal/journal"
)

// drive hands the plan to the engine, with a runner and a scratch folder, or else to the program's cluster.
func (s *sitting) drive(ctx context.Context, dry bool, observe func(engine.Event)) (result engine.Result, err error) {
	r, config := s.request, s.config
	options := s.options()
	if s.link != nil {
		options.Observe = observe
		return s.handOver(ctx, options)
	}
	observe = s.counting(observe)
	options.DryRun, options.Observe = dry, observe
	if s.stored != nil {
		j := journal.New(s.stored, journal.Options{Resumed: s.resumed, NoCache: r.NoCache, Ask: s.person.ask})
		config.Memory, config.Scratch, options.Journal = j, s.stored.Folder(), j
		options.Observe = func(e engine.Event) { j.Observe(e); observe(e) }
		defer os.Remove(config.Scratch) // unless it holds something
	} else {
		if config.Scratch, err = temporaryScratch(); err != nil {
			return result, err
		}
		defer os.RemoveAll(config.Scratch)
	}
	runner, err := agents.NewRunner(config)
	if err != nil {
		return result, err
	}
	defer runner.Close()
	options.Runner, options.Scratch = runner, config.Scratch
	return engine.Run(ctx, s.plan, options)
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
