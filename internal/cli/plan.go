package cli

import (
	"context"

	"skillrun/internal/run"
	"skillrun/internal/text/term"
	"skillrun/internal/view/planview"
)

var planFormats = []string{"text", "mermaid", "json"}

func planCommand(shared *options) command {
	all := shared.flags("args", "set", "C", "skills-from", "allow", "pass-env", "format", "json")
	*all.boundTo(&shared.format.value) = *shared.formatFlag(planFormats)
	return command{
		name: "plan", usage: "plan SKILL [--args TEXT] [flags]", summary: "show what a run would do; call no model and change nothing",
		examples: "skillrun plan code-review --args main..feature\nskillrun plan code-review --format mermaid",
		flags:    all, takesSkill: true, run: plan,
	}
}

func plan(ctx context.Context, a *app) error {
	a.warnAbout(a.skill)
	r, err := a.typedRequest(ctx, a.skill, a.operands)
	if err == nil {
		err = r.Choose()
	}
	if err != nil {
		return err
	}
	defer a.watchStdin(r)()
	g := planview.New(r.Target.Plan, r.Inputs)
	result, err := run.DryRun(ctx, r, a.prompter.runOptions(), g.Observe)
	if err != nil {
		return err
	}
	g.Close(r.Arguments)
	switch {
	case r.Format == "json" || a.opts.json:
		err = a.writeJSON(g)
	case r.Format == "mermaid":
		err = a.write(g.Mermaid())
	default:
		err = a.write(g.Text(term.StyleFor(a.out)))
	}
	if err == nil && result.Err != nil {
		return exitError{exitCodes[result.Status], result.Err}
	}
	return err
}
