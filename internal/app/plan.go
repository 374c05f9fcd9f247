package app

import (
	"io"

	"skillrun/internal/git"
	"skillrun/internal/report"
	"skillrun/internal/term"
)

var planFormats = []string{"text", "mermaid", "json"}

func planCommand() command {
	return command{
		name: "plan", arguments: "plan SKILL [--args TEXT] [flags]", summary: "show what a run would do; call no model and change nothing",
		examples: "skillrun plan code-review --args main..feature\nskillrun plan code-review --format mermaid",
		flags:    sharedFlags(planFormats, "args", "set", "C", "allow", "format", "json"), takesSkill: true, run: plan,
	}
}

func plan(inv *invocation) error {
	if err := inv.needSkill(); err != nil {
		return err
	}
	r, err := inv.request(inv.operands)
	if err != nil {
		return err
	}
	s, err := inv.prepare(r)
	if err != nil {
		return err
	}
	ctx, remove, err := git.Quarantine(inv.Context.Context)
	if err != nil {
		return failure(err)
	}
	defer remove()
	graph := report.NewGraph(inv.plan, r.Inputs)
	result, err := s.drive(ctx, true, graph.Observe)
	if err != nil {
		return err
	}
	graph.Close(r.Arguments)
	switch {
	case r.Format == "json" || inv.Bool("json"):
		err = term.WriteJSON(inv.out, graph)
	case r.Format == "mermaid":
		_, err = io.WriteString(inv.out, graph.Mermaid())
	default:
		_, err = io.WriteString(inv.out, graph.Text(term.StyleFor(inv.out)))
	}
	if err == nil && result.Err != nil {
		return exitError{exitCodes[result.Status], result.Err}
	}
	return failure(err)
}
