package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"skillrun/engine"
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/expression"
	"skillrun/planner"
)

// runSkill runs a skill as the command line would, as a stored run, and tells the agent what came of it.
func (c *chat) runSkill(ctx context.Context, name, text string) error {
	target, err := c.workspace.CompileSkill(name)
	if errors.Is(err, definition.ErrNoSkill) {
		return fmt.Errorf("%w\n/help lists the chat's own commands", err)
	} else if err != nil {
		return err
	}
	l := parseSlash(target.Plan, text)
	if text == "--help" || text == "-h" {
		return c.showHelp(skillHelp(name, target.Plan, l.command))
	}
	c.warnAbout(target)
	r, err := c.newRequest(target, nil)
	if err != nil {
		return err
	}
	switch {
	case !l.hasFlags:
		r.Arguments = text
	case l.err != nil:
		return fmt.Errorf("%w\nIn a chat, a skill takes only its inputs, --set and --args", l.err)
	default:
		r.Arguments = arguments(l.opts.args.value, l.commandOperands())
		if r.Inputs, err = bindInputs(target.Plan, l.opts.set, l.command.flags); err != nil {
			return err
		}
	}
	clear(c.prompter.missing)
	result, err := c.start(ctx, r)
	if result.Status == "" {
		return err // nothing ran
	}
	outcome := engine.Exchange{Step: strings.TrimSpace("/" + name + " " + text), Result: result.Value}
	if result.Status != engine.OK {
		outcome.Error = "it ended as " + string(result.Status)
	}
	if result.Err != nil {
		outcome.Error += ": " + result.Err.Error()
	} else if result.Shortfall != nil {
		outcome.Error += ": " + result.Shortfall.Error()
	}
	c.remember(outcome)
	return err
}

// parseSlash reads what follows a skill's name in a chat. That is its arguments, as they were typed,
// unless it has --args, --set or an input's flag: then it is read as on the command line.
func parseSlash(plan *planner.Plan, text string) commandLine {
	o := &options{}
	shared := append(o.flags(), o.helpFlag())
	known := append(inputFlags(plan.Inputs, shared), shared.boundTo(&o.args.value), shared.boundTo(&o.set))
	words := append([]string{"SKILL"}, expression.SplitArguments(text)...)
	return commandLine{scanned: scan(words, known, (*flag).set), opts: o, command: command{name: "run", flags: known, takesSkill: true}}
}
