package engine

import "context"

// An ActionRunner is a Runner that also has something to give to actions, such as the run's permissions.
type ActionRunner interface {
	Runner
	// ActionContext returns the context in which the job's action runs.
	ActionContext(ctx context.Context, job *Job) context.Context
}

// settle does the job, unless the journal knows its outcome. An action may check what is known of it.
func (j *Job) settle(ctx context.Context) (any, error) {
	if runner, ok := j.runner.(ActionRunner); ok && j.Action != nil {
		ctx = runner.ActionContext(ctx, j)
	}
	if j.driver.journal == nil {
		return j.do(ctx)
	}
	recalled := true
	value, err := j.driver.journal.Do(ctx, j, func() (any, error) {
		recalled = false
		return j.do(ctx)
	})
	if recalled && err == nil && j.Action != nil && j.Action.code.Recheck != nil {
		return j.Action.code.Recheck(ctx, value)
	}
	return value, err
}
