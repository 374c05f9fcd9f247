package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"skillrun/engine"
	"skillrun/internal/cli/mcpserver"
	"skillrun/internal/lang/ir"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
	"skillrun/planner"
)

func (h *host) Load(ctx context.Context, name string) (*planner.Plan, mcpserver.RunFunc, error) {
	inv, err := h.fresh(ctx)
	if err != nil {
		return nil, nil, err
	}
	if inv.skill, err = inv.workspace.compileForModel(name); err != nil {
		return nil, nil, err
	}
	return inv.skill.plan, inv.runCall, nil
}

// runCall is runSkill for a client, who also answers the questions.
func (inv *invocation) runCall(ctx context.Context, call mcpserver.Call) (mcpserver.Outcome, error) {
	r, err := inv.newRequest(inv.skill, []string{call.Arguments})
	if err != nil {
		return mcpserver.Outcome{}, err
	}
	r.Inputs = call.Inputs
	s := inv.newSitting(r)
	s.person.relay, s.config.Attended = call.Ask, call.Ask != nil
	if err := s.prepare(); err != nil {
		return mcpserver.Outcome{}, err
	}
	inv.warnAbout(inv.skill)
	closeStore := s.begin()
	defer closeStore()
	return s.answerCall(ctx, call)
}

// answerCall is carryOut for a client: the progress and the result go to it, and two lines to the log.
func (s *sitting) answerCall(ctx context.Context, call mcpserver.Call) (mcpserver.Outcome, error) {
	log := func(state engine.Status) {
		if !s.flags.Bool("quiet") {
			fmt.Fprintf(s.err, "%s  %s  %s\n", s.id, term.Line(s.plan.Skill.Name), state)
		}
	}
	log("running")
	fmt.Fprintln(call.Progress, "Run", s.id)
	record, progress := report.NewRecord(s.id, s.plan.Skill.Name), report.NewProgress(call.Progress, term.Style{}, false)
	result, err := s.drive(ctx, false, func(e engine.Event) {
		record.Observe(e)
		progress.Observe(e)
	})
	if err != nil {
		return mcpserver.Outcome{}, err
	}
	lost := s.end(result)
	log(result.Status)

	shown, outcome := renderers.Result(result.Value, ir.Root(s.plan).Type.Name), mcpserver.Outcome{Record: record}
	record.Close(result, shown)
	if result.HasValue {
		var text strings.Builder
		if err := shown.Write(&text, s.request.Format); err != nil {
			record.Warnings = append(record.Warnings, "cannot write the result as text: "+err.Error())
		}
		outcome.Text = strings.TrimSuffix(text.String(), "\n")
	}
	if lost != nil || s.stored == nil {
		record.Warnings = append(record.Warnings, "this run was not stored whole, and may not be resumable")
	} else if result.Status != engine.OK {
		outcome.Advice = cmp.Or(s.advice(result.Status), s.retryAdvice())
	}
	return outcome, nil
}
