package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"skillrun/internal/author/agentedit"
)

func removeAgentCommand() command {
	return command{
		name: "agents remove", arguments: "agents remove AGENT [flags]", summary: "delete an agent, and say what it had shadowed",
		examples: "skillrun agents remove tester\nskillrun agents remove auditor --user --yes",
		flags:    withOwnFlags([]cli.Flag{personalFlag(), &cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask first"}}),
		run:      removeAgent,
	}
}

func removeAgent(ctx context.Context, inv *invocation) error {
	if inv.workspace.revision != nil {
		return errRevision
	}
	a, err := inv.ownAgent("removed")
	if err != nil {
		return err
	}
	what := fmt.Sprintf("%s from %s", a.ID, a.File)
	if !inv.flags.Bool("yes") && inv.canShowForm() {
		if err := inv.confirmRemoval(ctx, what); err != nil {
			return err
		}
	}
	wasFirst := inv.agentsCalled(a.ID)[0].File.Path() == a.File.Path()
	if err := agentedit.Remove(a); err != nil {
		return failure(err)
	}
	if _, err := os.Lstat(a.File.Path()); err != nil {
		what = a.File.String()
	}
	if err := inv.reopen(ctx); err != nil {
		return failure(err)
	}
	if uncovered, err := inv.workspace.library.Agent(a.ID, nil); err == nil && wasFirst {
		return inv.say("Removed "+what+".", fmt.Sprintf("That uncovers %s, which %s now names.", uncovered.File, a.ID))
	}
	return inv.say("Removed " + what + ".")
}
