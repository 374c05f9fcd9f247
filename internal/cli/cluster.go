package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/run"
	"skillrun/internal/run/remote"
	"skillrun/internal/run/store"
)

// clusterProgram is the binary that has a Cluster.
const clusterProgram = "skillrun-temporal"

// clusterOptions has the flags of the commands that reach a cluster.
type clusterOptions struct {
	remote.Config
	detach bool
}

func (o *clusterOptions) flags() flags {
	o.TaskQueue = "skillrun"
	return flags{
		newFlag(&o.Address, "address", "the Temporal server's `HOST:PORT`").env("TEMPORAL_ADDRESS"),
		newFlag(&o.Namespace, "namespace", "the Temporal `NAMESPACE`").env("TEMPORAL_NAMESPACE"),
		newFlag(&o.TaskQueue, "task-queue", "the workers' task `QUEUE`").env("TEMPORAL_TASK_QUEUE"),
		newFlag(&o.Shared, "shared", "the `DIR` that clients and workers all see").env("SKILLRUN_SHARED"),
	}
}

// connect gives the app a connection to the cluster, whose workers then do its runs. Execute closes it.
func (o *clusterOptions) connect(ctx context.Context, a *app) error {
	o.Data = a.env.Folders.Data
	connection, err := a.program.Cluster.Connect(ctx, o.Config)
	if err == nil {
		a.cluster, a.executor = connection, &remote.Executor{Connection: connection, Detach: o.detach}
	}
	return err
}

// onCluster returns a command as it is in the program that has a Cluster.
func onCluster(c command) command {
	o := &clusterOptions{}
	detach := newFlag(&o.detach, "detach", "print the run's id and leave it to the workers")
	switch c.name {
	case "run", "agent":
		c.flags, c.run = slices.Concat(c.flags, o.flags(), flags{detach}), o.connected(c.run)
	case "resume":
		c.flags, c.run = slices.Concat(c.flags, o.flags(), flags{detach}), withStore(o.resume)
	case "prune":
		c.flags, c.run = slices.Concat(c.flags, o.flags()), o.connected(c.run)
	case "completion":
		c.examples = strings.Replace(c.examples, "skillrun.fish", clusterProgram+".fish", 1)
	case "chat", "demo", "mcp", "send", "test", "eval":
		c.summary, c.run = "not on workers; use skillrun", func(context.Context, *app) error {
			return fmt.Errorf("`%s` works only for runs on one machine, which are skillrun's and not %s's", c.name, clusterProgram)
		}
	}
	return c
}

// connected returns a command that reaches the cluster before it stores or removes anything.
func (o *clusterOptions) connected(do commandFunc) commandFunc {
	return func(ctx context.Context, a *app) error {
		if err := a.checkInputNames(); err != nil {
			return err
		}
		if err := o.connect(ctx, a); err != nil {
			return err
		}
		return do(ctx, a)
	}
}

// resume has workers go on with a run. It refuses the flags that the run would never hear of, if it is under way.
func (o *clusterOptions) resume(ctx context.Context, a *app, runs *store.Store) error {
	info, err := a.runOperand(runs)
	if err != nil {
		return err
	}
	url := &a.opts.baseURL.value
	amendment := a.command.flags.first(func(f *flag) bool {
		return f.amendsRun && *f.given && (f.field != url || !run.MayHoldKey(*url)) // a resume must be given such a URL again
	})
	if err := o.connect(ctx, a); err != nil {
		return err
	}
	if amendment != nil {
		if running, err := a.cluster.Running(ctx, info.ID); err != nil {
			return err
		} else if running {
			return fmt.Errorf("run %s is still under way, so --%s cannot change; leave it out, or first stop the run with `%s cancel %[1]s`",
				info.ID, amendment.name(), clusterProgram)
		}
	}
	return resume(ctx, a, runs)
}

// checkInputNames keeps a flag that was meant for the skill from sending the run elsewhere.
func (a *app) checkInputNames() error {
	if a.skill == nil {
		return nil
	}
	clusterFlags := new(clusterOptions).flags()
	for _, input := range a.skill.Plan.Inputs {
		if f := clusterFlags.named(flagName(input.Name)); f != nil && *a.command.flags.named(f.name()).given {
			return fmt.Errorf("--%s could mean the skill's input or the cluster's setting; write --set %s=VALUE for the one, or set %s for the other",
				f.name(), input.Name, f.variable)
		}
	}
	return nil
}

// runOperand returns the run that the first operand names. It refuses one of the other program's, as a run goes on only where it began.
func (a *app) runOperand(runs *store.Store) (store.Info, error) {
	if len(a.operands) == 0 {
		return store.Info{}, errors.New("name a run, as in `" + a.program.Name + " " + a.command.name + " last`; `skillrun runs` lists them")
	}
	info, err := a.env.Find(runs, a.operands[0], a.opts.dir)
	switch hasCluster := a.program.Cluster != nil; {
	case err != nil || hasCluster == remote.IsRemote(runs, info.ID):
		return info, err
	case hasCluster:
		return info, fmt.Errorf("run %s was done on this machine, and not by workers; `skillrun resume %[1]s` goes on with it", info.ID)
	}
	return info, fmt.Errorf("run %s is one of %s's, whose agents take no messages; `%[2]s resume %[1]s` goes on with it", info.ID, clusterProgram)
}
