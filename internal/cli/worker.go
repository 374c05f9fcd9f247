package cli

import (
	"context"
	"fmt"
	"slices"

	"skillrun/internal/run/remote"
)

const defaultTasks = 32

type workerOptions struct {
	cluster clusterOptions
	tasks   int
}

func workerCommand(shared *options) command {
	o := &workerOptions{tasks: defaultTasks}
	tasks := newFlag(&o.tasks, "tasks", "do at most `N` tasks at a time")
	return command{
		name: "worker", usage: "worker [flags]", summary: "do the tasks of runs, until it is stopped",
		examples: "skillrun worker --shared /mnt/skillrun --tasks 64",
		flags:    slices.Concat(flags{tasks}, o.cluster.flags(), shared.flags("base-url", "deny", "pass-env")), noOperands: true, run: o.run,
	}
}

func (o *workerOptions) run(ctx context.Context, a *app) error {
	if o.tasks < 1 {
		return fmt.Errorf("--tasks takes a number from 1 up, not %d", o.tasks)
	}
	for _, f := range a.command.flags {
		if *f.given && f.hidden && (f.amendsRun || f.field == &a.opts.answers) {
			return fmt.Errorf("--%s belongs to a run, and not to a worker; give it where the run is started", f.name())
		}
	}
	o.cluster.Log = a.err
	if err := o.cluster.connect(ctx, a); err != nil {
		return err
	}
	opener := remote.Opener{Env: a.env, BaseURL: a.opts.baseURL.value, Deny: a.opts.deny, PassEnv: a.opts.passEnv}
	return a.cluster.Work(ctx, remote.Worker{Tasks: o.tasks, Open: opener.Open, Log: a.err})
}
