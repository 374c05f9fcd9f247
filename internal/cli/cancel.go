package cli

import (
	"context"
	"fmt"

	"skillrun/internal/run/store"
)

func cancelCommand(shared *options) command {
	o := &clusterOptions{}
	return command{
		name: "cancel", usage: "cancel RUN", summary: "stop a run and its tasks; it can be resumed",
		examples: "skillrun cancel last\nskillrun cancel last --address temporal.example.com:7233",
		flags:    append(shared.flags("quiet"), o.flags()...), run: withStore(o.cancel),
	}
}

func (o *clusterOptions) cancel(ctx context.Context, a *app, runs *store.Store) error {
	info, err := a.runOperand(runs)
	if err != nil {
		return err
	}
	if err := o.connect(ctx, a); err != nil {
		return err
	}
	if running, err := a.cluster.Running(ctx, info.ID); err != nil {
		return err
	} else if !running {
		return fmt.Errorf("run %s is not under way, so there is nothing to cancel", info.ID)
	}
	err = a.cluster.Cancel(ctx, info.ID)
	if err == nil && !a.opts.quiet {
		fmt.Fprintf(a.err, "Stopped. To go on: %s resume %s\n", clusterProgram, info.ID)
	}
	return failure(err)
}
