package agents

import (
	"context"

	"skillrun/engine"
	"skillrun/internal/harness/permission"
)

// ActionContext lets the built-in actions that read files for a model, such as git.change, follow the run's rules.
func (r *Runner) ActionContext(ctx context.Context, job *engine.Job) context.Context {
	return taskRunner{Runner: r}.ActionContext(ctx, job)
}

func (r taskRunner) ActionContext(ctx context.Context, job *engine.Job) context.Context {
	return permission.WithReadPolicy(ctx, func() (permission.ReadPolicy, error) {
		e, err := r.newExecution(job, r.caller)
		if err != nil {
			return permission.ReadPolicy{}, err
		}
		return permission.ReadPolicy{Settings: r.claudeSettings, Gate: r.gate, Scope: e.scope, Warn: e.warn}, nil
	})
}

// loadGuards adds the deny and ask rules of Claude Code's settings to the execution's scope, for work at a revision or at "".
func (e *execution) loadGuards(ctx context.Context, at string) error {
	guards, err := e.claudeSettings.Guards(ctx, e.claudeSettings.ChangeAt(at), e.warn)
	if err != nil {
		return engine.Fatal(err)
	}
	e.scope.Guards = guards
	return nil
}
