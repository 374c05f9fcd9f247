package cli

import (
	"context"
	"errors"
)

func agentCommand() command {
	return command{
		name: "agent", arguments: "agent AGENT [--args TEXT] [flags]", summary: "run one agent",
		examples: "skillrun agent explore --args 'where are sessions checked?'\nskillrun agent verification --args 'try my change' --allow 'Bash(go test *)'",
		flags:    sharedFlags(resultFormats), takesAgent: true, run: runAgent,
	}
}

func runAgent(ctx context.Context, inv *invocation) error {
	if len(inv.operands) == 0 {
		return errors.New("name an agent, as in `skillrun agent explore --args TEXT`; `skillrun agents` shows them")
	}
	agent, err := inv.workspace.compileAgent(inv.operands[0])
	if err != nil {
		return err
	}
	inv.warnAbout(agent)
	r, err := inv.newRequest(agent, inv.operands[1:])
	if err != nil {
		return err
	}
	_, err = inv.start(ctx, r)
	return err
}
