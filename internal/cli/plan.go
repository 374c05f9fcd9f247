package cli

import (
	"context"
	"io"

	"skillrun/agents"
	"skillrun/internal/actions"
	"skillrun/internal/text/term"
	"skillrun/internal/view/planview"
)

var planFormats = []string{"text", "mermaid", "json"}

func planCommand() command {
	return command{
		name: "plan", arguments: "plan SKILL [--args TEXT] [flags]", summary: "show what a run would do; call no model and change nothing",
		examples: "skillrun plan code-review --args main..feature\nskillrun plan code-review --format mermaid",
		flags:    sharedFlags(planFormats, "args", "set", "C", "allow", "pass-env", "format", "json"), takesSkill: true, run: plan,
	}
}

func plan(ctx context.Context, inv *invocation) error {
	inv.warnAbout(inv.skill)
	r, err := inv.newRequest(inv.skill, inv.operands)
	if err != nil {
		return err
	}
	s := inv.newSitting(r)
	if s.runner, err = agents.NewRunner(s.config); err != nil { // unchecked, as a plan needs no model
		return err
	}
	ctx, remove, err := actions.DryRun(ctx)
	if err != nil {
		return failure(err)
	}
	defer remove()
	g := planview.New(s.plan, r.Inputs)
	result, err := s.drive(ctx, true, g.Observe)
	if err != nil {
		return err
	}
	g.Close(r.Arguments)
	switch {
	case r.Format == "json" || inv.flags.Bool("json"):
		err = term.WriteJSON(inv.out, g)
	case r.Format == "mermaid":
		_, err = io.WriteString(inv.out, g.Mermaid())
	default:
		_, err = io.WriteString(inv.out, g.Text(term.StyleFor(inv.out)))
	}
	if err == nil && result.Err != nil {
		return exitError{exitCodes[result.Status], result.Err}
	}
	return failure(err)
}
