package cli

import (
	"context"
	"errors"
	"fmt"

	"skillrun/internal/text/suggest"
	"skillrun/skill"
)

func runCommand() command {
	return command{
		name: "run", arguments: "run SKILL [--args TEXT] [flags]", summary: "run a skill, by name or path; `run` may be left out",
		examples: "skillrun run code-review --args staged --fail-on critical\nskillrun run ./my-skill --set depth=2 --json",
		flags:    sharedFlags(resultFormats), takesSkill: true, run: runSkill,
	}
}

func runSkill(ctx context.Context, inv *invocation) error {
	inv.warnAbout(inv.skill)
	r, err := inv.newRequest(inv.skill, inv.operands)
	if err != nil {
		return err
	}
	_, err = inv.start(ctx, r)
	return err
}

// noSkill answers a name that led to no plan. With `run` left out, it may have been meant for a command.
func (inv *invocation) noSkill(l line, name string, err error) error {
	if l.named || !errors.Is(err, skill.ErrNoSkill) {
		return err
	}
	if name == "version" {
		return inv.showVersion()
	}
	names := []string{"help", "version"}
	for _, c := range listed(inv.program.commands()) {
		names = append(names, c.name)
	}
	if nearest := suggest.Nearest(name, names); nearest != "" {
		return fmt.Errorf("there is no skill or command %q; did you mean `skillrun %s`?", name, nearest)
	}
	return err
}
