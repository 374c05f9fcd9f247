package cli

import (
	"context"
	"errors"
	"fmt"

	"skillrun/internal/lang/definition"
	"skillrun/internal/text/suggest"
)

func runCommand(shared *options) command {
	return command{
		name: "run", arguments: "run SKILL [--args TEXT] [flags]", summary: "run a skill, by name or path; `run` may be left out",
		examples: "skillrun run code-review --args staged --fail-on critical\nskillrun run ./my-skill --set depth=2 --json",
		flags:    shared.flags(), takesSkill: true, run: runSkill,
	}
}

func runSkill(ctx context.Context, a *app) error {
	a.warnAbout(a.skill)
	r, err := a.newRequest(a.skill, a.operands)
	if err != nil {
		return err
	}
	_, err = a.start(ctx, r)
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
	for _, c := range a.program.listedCommands() {
		names = append(names, c.name)
	}
	if nearest := suggest.Nearest(name, names); nearest != "" {
		return fmt.Errorf("there is no skill or command %q; did you mean `skillrun %s`?", name, nearest)
	}
	return err
}
