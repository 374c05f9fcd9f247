package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"skillrun/engine"
	"skillrun/internal/cli/mcpserver"
	"skillrun/internal/lang/ir"
	"skillrun/internal/run"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
	"skillrun/planner"
)

func (h *host) Load(ctx context.Context, name string) (*planner.Plan, mcpserver.RunFunc, error) {
	a, err := h.reload(ctx)
	if err != nil {
		return nil, nil, err
	}
	if a.skill, err = compileForModel(a.workspace, name); err != nil {
		return nil, nil, err
	}
	return a.skill.Plan, a.runCall, nil
}

// runCall is runSkill for a client, who also answers the questions.
func (a *app) runCall(ctx context.Context, call mcpserver.Call) (mcpserver.Outcome, error) {
	r, err := a.newRequest(a.skill, []string{call.Arguments})
	if err != nil {
		return mcpserver.Outcome{}, err
	}
	r.Inputs = call.Inputs
	p := newPrompter(a.streams, r.Answers)
	p.relay = call.Ask
	s, err := a.newSession(r, p, run.Options{})
	if err != nil {
		return mcpserver.Outcome{}, err
	}
	a.warnAbout(a.skill)
	closeStore := s.begin()
	defer closeStore()
	return s.answerCall(ctx, call)
}

// answerCall is runAndPrint for a client: the progress and the result go to it, and two lines to the log.
func (s *session) answerCall(ctx context.Context, call mcpserver.Call) (mcpserver.Outcome, error) {
	log := func(state engine.Status) {
		if !s.opts.quiet {
			fmt.Fprintf(s.err, "%s  %s  %s\n", s.ID, term.Line(ir.SkillOf(s.Target.Plan).Name), state)
		}
	}
	log("running")
	fmt.Fprintln(call.Progress, "Run", s.ID)
	record, progress := report.NewRecord(s.ID, ir.SkillOf(s.Target.Plan).Name), report.NewProgress(call.Progress, term.Style{}, false)
	result, err := s.Run(ctx, func(e engine.Event) {
		record.Observe(e)
		progress.Observe(e)
	})
	if err != nil {
		return mcpserver.Outcome{}, err
	}
	log(result.Status)

	shown, outcome := s.render(result.Result), mcpserver.Outcome{Record: record}
	record.Close(result.Result, shown)
	if result.HasValue {
		var text strings.Builder
		if err := shown.Write(&text, s.Format); err != nil {
			record.Warnings = append(record.Warnings, "cannot write the result as text: "+err.Error())
		}
		outcome.Text = strings.TrimSuffix(text.String(), "\n")
	}
	if result.StoreErr != nil || s.Stored == nil {
		record.Warnings = append(record.Warnings, "this run was not stored whole, and may not be resumable")
	} else if result.Status != engine.OK {
		outcome.Advice = cmp.Or(s.advice(result), s.retryAdvice())
	}
	return outcome, nil
}
