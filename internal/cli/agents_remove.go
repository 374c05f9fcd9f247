package cli

import (
	"context"
	"fmt"
	"os"

	"skillrun/internal/author/agentedit"
)

func removeAgentCommand(shared *options) command {
	o := &agentOptions{}
	return command{
		name: "agents remove", usage: "agents remove AGENT [flags]", summary: "delete an agent, and say what it had shadowed",
		examples: "skillrun agents remove tester\nskillrun agents remove auditor --user --yes",
		flags:    flags{o.userFlag(), newFlag(&o.yes, "yes", "do not ask first").short("y")}.plus(shared.flags("C")),
		run:      o.remove,
	}
}

func (o *agentOptions) remove(ctx context.Context, a *app) error {
	if a.workspace.Revision != nil {
		return errRevision
	}
	agent, err := a.editableAgent("removed", o.user)
	if err != nil {
		return err
	}
	what := fmt.Sprintf("%s from %s", agent.ID, agent.File)
	if !o.yes && a.canShowForm() {
		if err := a.confirmRemoval(ctx, what); err != nil {
			return err
		}
	}
	wasFirst := a.agentsWithID(agent.ID)[0].File.Path() == agent.File.Path()
	if err := agentedit.Remove(agent); err != nil {
		return failure(err)
	}
	if _, err := os.Lstat(agent.File.Path()); err != nil {
		what = agent.File.String()
	}
	if err := a.reopen(ctx); err != nil {
		return failure(err)
	}
	if uncovered, err := a.workspace.Library.Agent(agent.ID, nil); err == nil && wasFirst {
		return a.say("Removed "+what+".", fmt.Sprintf("That uncovers %s, which %s now names.", uncovered.File, agent.ID))
	}
	return a.say("Removed " + what + ".")
}
