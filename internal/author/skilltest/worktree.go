package skilltest

import (
	"context"

	"skillrun/engine"
	"skillrun/internal/harness/permission"
	"skillrun/internal/harness/worktree"
)

// Run makes a workspace the engine.Runner of its cases, which is left only the tasks that open, close and merge worktrees.
func (w *workspace) Run(ctx context.Context, job *engine.Job) (any, error) {
	gate := permission.NewGate(permission.Policy{Workspace: w.dir})
	return w.worktrees.Do(ctx, job.Task, worktree.RulesOf(ctx, gate, permission.Scope{}))
}

// ActionContext lets an action find its worktree.
func (w *workspace) ActionContext(ctx context.Context, job *engine.Job) context.Context {
	return w.worktrees.Enter(ctx, job.Task)
}

// dirOf returns the folder that a task works in.
func (w *workspace) dirOf(ctx context.Context, task *engine.Task) (string, error) {
	set := w.worktrees
	if w.suite == nil { // a trial's run has its own Runner and scratch folder
		set = &worktree.Set{Workspace: w.dir, Scratch: task.Scratch}
	}
	return worktree.Dir(set.Enter(ctx, task), w.dir)
}
