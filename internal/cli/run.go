package cli

import (
	"context"
	"errors"
	"fmt"

	"skillrun/internal/lang/definition"
	"skillrun/internal/run"
	"skillrun/internal/text/suggest"
)

func runCommand(shared *options) command {
	return command{
		name: "run", usage: "run SKILL [--args TEXT] [flags]", summary: "run a skill, by name or path; `run` may be left out",
		examples: "skillrun run code-review --args staged --fail-on critical\nskillrun run ./my-skill --set depth=2 --json",
		flags:    append(shared.flags(), shared.outputFlag()), takesSkill: true, run: runSkill,
	}
}

func runSkill(ctx context.Context, a *app) error { return a.runTarget(ctx, a.skill, a.operands) }

func agentCommand(shared *options) command {
	return command{
		name: "agent", usage: "agent AGENT [--args TEXT] [flags]", summary: "run one agent",
		examples: "skillrun agent explore --args 'where are sessions checked?'\nskillrun agent verification --args 'try my change' --allow 'Bash(go test *)'",
		flags:    append(shared.flags(), shared.outputFlag()), takesAgent: true, run: runAgent,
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
	return a.runTarget(ctx, agent, a.operands[1:])
}

func (a *app) runTarget(ctx context.Context, target *run.Target, words []string) error {
	a.warnAbout(target)
	r, err := a.typedRequest(ctx, target, words)
	if err == nil {
		defer a.watchStdin(r)()
		_, err = a.start(ctx, r)
	}
	return err
}

// noSkill answers a name that led to no plan. With `run` left out, it may have been meant for a command.
func (a *app) noSkill(l commandLine, name string, err error) error {
	if l.named || !errors.Is(err, definition.ErrNoSkill) {
		return err
	}
	if name == "version" {
		return a.showVersion()
	}
	names := []string{"help", "version"}
	for _, c := range a.program.commands(&options{}) {
		names = append(names, c.name)
	}
	if nearest := suggest.Nearest(name, names); nearest != "" {
		return fmt.Errorf("there is no skill or command %q; did you mean `skillrun %s`?", name, nearest)
	}
	return err
}
