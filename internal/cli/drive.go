package cli

import (
	"context"
	"fmt"
	"os"

	"skillrun/engine"
	"skillrun/internal/harness/replay"
)

// drive hands the plan to the engine, with the runner, the journal and a scratch folder, or else to the program's cluster.
func (s *sitting) drive(ctx context.Context, dry bool, observe func(engine.Event)) (result engine.Result, err error) {
	options := s.options()
	if s.link != nil {
		options.Observe = observe
		return s.handOver(ctx, options)
	}
	defer s.runner.Close()
	options.Runner, options.DryRun, options.Observe = s.runner, dry, observe
	if j := s.journal; j != nil {
		options.Journal, options.Scratch = j, s.stored.Folder()
		options.Observe = func(e engine.Event) { j.Observe(e); observe(e) }
		defer os.Remove(options.Scratch) // unless it holds something
		stop := j.Serve()
		defer stop()
	} else {
		options.Journal = replay.Unstored{Mailbox: s.mail}
		if options.Scratch, err = temporaryScratch(); err != nil {
			return result, err
		}
		defer os.RemoveAll(options.Scratch)
	}
	result, err = engine.Run(ctx, s.plan, options)
	s.usage.Add(result.Usage)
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

func (s *sitting) options() engine.Options {
	return engine.Options{Arguments: s.request.Arguments, Inputs: s.request.Inputs, Concurrency: s.request.Concurrency}
}
