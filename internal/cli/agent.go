package cli

import (
	"context"
	"errors"
)

func agentCommand(shared *options) command {
	return command{
		name: "agent", arguments: "agent AGENT [--args TEXT] [flags]", summary: "run one agent",
		examples: "skillrun agent explore --args 'where are sessions checked?'\nskillrun agent verification --args 'try my change' --allow 'Bash(go test *)'",
		flags:    shared.flags(), takesAgent: true, run: runAgent,
	}
}

func runAgent(ctx context.Context, a *app) error {
	if len(a.operands) == 0 {
		return errors.New("name an agent, as in `skillrun agent explore --args TEXT`; `skillrun agents` shows them")
	}
	agent, err := a.workspace.CompileAgent(a.operands[0])
	if err != nil {
		return err
	}
	a.warnAbout(agent)
	r, err := a.newRequest(agent, a.operands[1:])
	if err != nil {
		return err
	}
	_, err = a.start(ctx, r)
	return err
}
