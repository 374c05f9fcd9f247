package cli

import (
	"context"
	"fmt"
)

func cancelCommand(cluster Cluster) command {
	return command{
		name: "cancel", arguments: "cancel RUN", summary: "stop a run and its tasks; it can be resumed",
		examples: "skillrun cancel last\nskillrun cancel last --address temporal.example.com:7233",
		flags:    append(sharedFlags(resultFormats, "quiet"), cluster.Flags()...), run: cancelRun,
	}
}

func cancelRun(ctx context.Context, inv *invocation) error {
	p, err := inv.pastOnCluster()
	if err != nil {
		return err
	}
	connection, err := inv.program.Cluster.Connect(inv.flags, inv.folders.Data)
	if err != nil {
		return err
	}
	defer connection.Close()
	running, err := connection.Running(ctx, p.ID)
	if err != nil {
		return err
	}
	if !running {
		return fmt.Errorf("run %s is not under way, so there is nothing to cancel", p.ID)
	}
	if err := connection.Cancel(ctx, p.ID); err != nil {
		return failure(err)
	}
	if !inv.flags.Bool("quiet") {
		fmt.Fprintf(inv.err, "Stopped. To go on: %s resume %s\n", clusterProgram, p.ID)
	}
	return nil
}
