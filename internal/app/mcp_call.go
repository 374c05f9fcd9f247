package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"skillrun/engine"
	"skillrun/internal/ir"
	"skillrun/internal/mcpserver"
	"skillrun/internal/report"
	"skillrun/internal/term"
	"skillrun/planner"
)

// loaded returns a fresh invocation with a skill's plan.
func (h *host) loaded(ctx context.Context, name string) (*invocation, error) {
	inv, err := h.fresh(ctx)
	if err == nil {
		inv.skill, err = inv.workspace.compileForModel(name)
	}
	return inv, err
}

func (h *host) Compile(ctx context.Context, name string) (*planner.Plan, error) {
	inv, err := h.loaded(ctx, name)
	if err != nil {
		return nil, err
	}
	return inv.skill.plan, nil
}

func (h *host) Run(ctx context.Context, call mcpserver.Call) (mcpserver.Outcome, error) {
	inv, err := h.loaded(ctx, call.Skill)
	if err != nil {
		return mcpserver.Outcome{}, err
	}
	s, err := inv.prepareCall(call)
	if err != nil {
		return mcpserver.Outcome{}, err
	}
	inv.warnAbout(inv.skill)
	defer s.begin()()
	return s.answerCall(ctx, call)
}

func (inv *invocation) prepareCall(call mcpserver.Call) (*sitting, error) {
	r, err := inv.newRequest(inv.skill, []string{call.Arguments})
	if err != nil {
		return nil, err
	}
	r.Inputs = call.Inputs
	s, err := inv.prepare(r)
	if err != nil {
		return nil, err
	}
	s.config.Attended = call.Ask != nil
	s.config.Ask = func(ctx context.Context, path string, q *engine.Question) (any, error) {
		if _, answered := r.Answers[path]; call.Ask != nil && !answered {
			if answer, given := call.Ask(ctx, q); given || ctx.Err() != nil {
				return answer, ctx.Err()
			}
			if path == "" { // a grant, which is refused, and for which a resume takes no --answer
				return nil, engine.ErrPaused
			}
		}
		return s.person.ask(ctx, path, q)
	}
	return s, nil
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

	shown, outcome := report.NewResult(result.Value, ir.Root(s.plan).Type), mcpserver.Outcome{Record: record}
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
