package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"skillrun/engine"
	"skillrun/internal/lang/expression"
	"skillrun/planner"
	"skillrun/skill"
)

// runSkill runs a skill as the command line would, as a stored run, and tells the agent what came of it.
func (c *chat) runSkill(ctx context.Context, name, text string) error {
	what, err := c.workspace.compileSkill(name)
	if errors.Is(err, skill.ErrNoSkill) {
		return fmt.Errorf("%w\n/help lists the chat's own commands", err)
	} else if err != nil {
		return err
	}
	slash := slashCommand(what.plan)
	if text == "--help" || text == "-h" {
		return c.showHelp(skillHelp(name, what.plan, slash))
	}
	c.warnAbout(what)
	r, err := c.newRequest(what, nil)
	if err != nil {
		return err
	}
	if err := readSkillText(ctx, &r, slash, text); err != nil {
		return err
	}
	clear(c.person.missing)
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

// slashCommand is `run` with the flags that a skill takes in a chat.
func slashCommand(plan *planner.Plan) command {
	shared := sharedFlags(resultFormats)
	flags := append(inputFlags(plan.Inputs, shared), findFlag(shared, "args"), findFlag(shared, "set"))
	return command{name: "run", flags: flags, takesSkill: true}
}

// readSkillText gives a request what follows the skill's name. That is its arguments, as they were
// typed, unless it has --args, --set or an input's flag: then it is read as on the command line.
func readSkillText(ctx context.Context, r *request, slash command, text string) error {
	words := append([]string{"SKILL"}, expression.SplitArguments(text)...)
	l := line{scanned: scan(words, slash.flags), command: slash}
	if len(l.flags) == 0 {
		r.Arguments = text
		return nil
	}
	if l.err != nil {
		return fmt.Errorf("%w\nIn a chat, a skill takes only its inputs, --set and --args", l.err)
	}
	flags, err := l.parse(ctx, io.Discard)
	if err != nil {
		return err
	}
	r.Arguments = arguments(flags.String("args"), l.ownOperands())
	r.Inputs, err = inputsFrom(flags, r.what.plan)
	return err
}
