package cli

import (
	"context"
	"fmt"
)

func cancelCommand(shared *options) command {
	o := &clusterOptions{}
	return command{
		name: "cancel", arguments: "cancel RUN", summary: "stop a run and its tasks; it can be resumed",
		examples: "skillrun cancel last\nskillrun cancel last --address temporal.example.com:7233",
		flags:    append(shared.flags("quiet"), o.flags()...), run: o.cancel,
	}
}

func (o *clusterOptions) cancel(ctx context.Context, a *app) error {
	id, err := a.remoteRun()
	if err != nil {
		return err
	}
	connection, err := o.connect(ctx, a)
	if err != nil {
		return err
	}
	defer connection.Close()
	running, err := connection.Running(ctx, id)
	if err != nil {
		return err
	}
	if !running {
		return fmt.Errorf("run %s is not under way, so there is nothing to cancel", id)
	}
	if err := connection.Cancel(ctx, id); err != nil {
		return failure(err)
	}
	if !a.opts.quiet {
		fmt.Fprintf(a.err, "Stopped. To go on: %s resume %s\n", clusterProgram, id)
	}
	return nil
}
