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

func (o *clusterOptions) connect(ctx context.Context, a *app) (remote.Connection, error) {
	o.Data = a.env.Folders.Data
	return a.program.Cluster.Connect(ctx, o.Config)
}

// onCluster returns a command as it is in the program that has a Cluster.
func onCluster(c command) command {
	o := &clusterOptions{}
	switch c.name {
	case "run", "agent", "resume":
		detach := newFlag(&o.detach, "detach", "print the run's id and leave it to the workers")
		c.flags, c.run = slices.Concat(c.flags, o.flags(), flags{detach}), o.onWorkers(c.run)
	case "prune":
		c.flags, c.run = slices.Concat(c.flags, o.flags()), o.prune
	case "completion":
		c.examples = strings.Replace(c.examples, "skillrun.fish", clusterProgram+".fish", 1)
	case "chat", "demo", "mcp", "send", "test":
		c.summary, c.run = "not on workers; use skillrun", func(context.Context, *app) error {
			return fmt.Errorf("`%s` works only for runs on one machine, which are skillrun's and not %s's", c.name, clusterProgram)
		}
	}
	return c
}

// onWorkers has workers do a command's run. It reaches the cluster before the command stores anything.
func (o *clusterOptions) onWorkers(do commandFunc) commandFunc {
	return func(ctx context.Context, a *app) (err error) {
		var resumed string
		if a.command.name == "resume" {
			resumed, err = a.remoteRun()
		} else if a.skill != nil {
			err = a.checkInputNames()
		}
		if err != nil {
			return err
		}
		connection, err := o.connect(ctx, a)
		if err != nil {
			return err
		}
		defer connection.Close()
		if err := a.checkAmendments(ctx, connection, resumed); err != nil {
			return err
		}
		a.executor = &remote.Executor{Connection: connection, Detach: o.detach}
		return do(ctx, a)
	}
}

// checkInputNames keeps a flag that was meant for the skill from sending the run elsewhere.
func (a *app) checkInputNames() error {
	ofCluster := new(clusterOptions).flags()
	for _, input := range a.skill.Plan.Inputs {
		if f := ofCluster.named(flagName(input.Name)); f != nil && *a.command.flags.named(f.name).given {
			return fmt.Errorf("--%s could mean the skill's input or the cluster's setting; write --set %s=VALUE for the one, or set %s for the other",
				f.name, input.Name, f.variable)
		}
	}
	return nil
}

// checkAmendments refuses the flags that a resumed run would never hear of, as it is under way.
func (a *app) checkAmendments(ctx context.Context, connection remote.Connection, resumed string) error {
	url := &a.opts.baseURL.value
	amendment := a.command.flags.first(func(f *flag) bool {
		return f.amendsRun && *f.given && (f.field != url || !run.MayHoldKey(*url)) // a resume must be given such a URL again
	})
	if resumed == "" || amendment == nil {
		return nil
	}
	running, err := connection.Running(ctx, resumed)
	if running {
		return fmt.Errorf("run %s is still under way, so --%s cannot change; leave it out, or first stop the run with `%s cancel %[1]s`",
			resumed, amendment.name, clusterProgram)
	}
	return err
}

// remoteRun returns the id of the run that the first operand names, which must be one that workers do.
func (a *app) remoteRun() (string, error) {
	if len(a.operands) == 0 {
		return "", errors.New("name a run, as in `" + a.program.Name + " " + a.command.name + " last`; `skillrun runs` lists them")
	}
	runs, err := a.env.OpenStore()
	if err != nil {
		return "", err
	}
	defer runs.Close()
	info, err := a.findRun(runs, a.operands[0])
	if err == nil && !remote.IsRemote(runs, info.ID) {
		err = fmt.Errorf("run %s was done on this machine, and not by workers; `skillrun resume %[1]s` goes on with it", info.ID)
	}
	return info.ID, err
}

// reachableRun is findRun, and without a Cluster it refuses a run that workers do. A run only ever goes on where it began.
func (a *app) reachableRun(runs *store.Store, name string) (store.Info, error) {
	info, err := a.findRun(runs, name)
	if err == nil && a.program.Cluster == nil && remote.IsRemote(runs, info.ID) {
		err = fmt.Errorf("run %s is one of %s's, whose agents take no messages; `%[2]s resume %[1]s` goes on with it", info.ID, clusterProgram)
	}
	return info, err
}
