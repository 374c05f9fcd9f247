package agents

import (
	"context"

	"skillrun/engine"
	"skillrun/internal/harness/guard"
)

// ActionContext lets the built-in actions that read files for a model, such as git.change, obey the run's rules.
func (r *Runner) ActionContext(ctx context.Context, job *engine.Job) context.Context {
	return delegated{Runner: r}.ActionContext(ctx, job)
}

func (d delegated) ActionContext(ctx context.Context, job *engine.Job) context.Context {
	return guard.With(ctx, func() (guard.Screen, error) {
		w, err := d.newWorker(job, d.caller)
		if err != nil {
			return guard.Screen{}, err
		}
		return guard.Screen{Settings: d.claude, Gate: d.gate, Scope: w.scope, Warn: w.warn}, nil
	})
}

// loadGuards adds the deny and ask rules of Claude Code's settings to the worker's scope, for work at a revision or at "".
func (w *worker) loadGuards(ctx context.Context, at string) error {
	set, err := w.claude.Load(ctx, w.claude.ChangeAt(at))
	if err != nil {
		return engine.Fatal(err)
	}
	for _, warning := range set.Warnings {
		w.warn(warning.String())
	}
	w.scope.Guards = set.Guards
	return nil
}
