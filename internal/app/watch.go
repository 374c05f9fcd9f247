package app

import (
	"fmt"

	"skillrun/engine"
	"skillrun/internal/report"
	"skillrun/internal/term"
)

// carryOut runs the plan, and prints its progress and its result.
func (s *sitting) carryOut() error {
	record := report.NewRecord(s.id, s.plan.Skill.Name)
	progress := report.NewProgress(s.person, term.StyleFor(s.err), s.Bool("quiet"))
	result, err := s.drive(s.Context.Context, false, func(e engine.Event) {
		progress.Observe(e)
		if s.Bool("json") {
			record.Observe(e)
		}
	})
	if err != nil {
		return err
	}
	shown := report.NewResult(result.Value, s.plan.Root.Type)
	lost := s.end(result)
	progress.Close(result)
	if s.request.scripted {
		s.labelAsScripted()
	}

	if s.Bool("json") {
		record.Scripted = s.request.scripted
		record.Close(result, shown)
		err = report.WriteJSON(s.out, record)
	} else if result.HasValue {
		err = shown.Write(s.out, s.request.Format)
	}
	for _, path := range s.person.unused() {
		s.warn(fmt.Sprintf("--answer %s was not used, as no question with that path was asked", path))
	}
	if lost != nil {
		s.warn("this run was not stored whole: " + lost.Error())
	} else if advice := s.advice(result.Status); advice != "" {
		fmt.Fprintln(s.err, term.Clean(advice))
	}
	if err != nil {
		return failure(fmt.Errorf("cannot write the result: %w", err))
	}
	return exitError{code: exitCodes[result.Status]}
}

// advice says how to go on with a run that did not get through.
func (s *sitting) advice(status engine.Status) string {
	resume := "skillrun resume " + s.id
	switch {
	case s.stored == nil:
	case status == engine.Paused || status == engine.Interrupted:
		return "To go on: " + resume + s.person.missingAnswers()
	case (status == engine.Failed || status == engine.Partial) && s.usage.Calls > 0:
		return "To try again only what failed: " + resume
	}
	return ""
}
