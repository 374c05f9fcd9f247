package cli

import (
	"fmt"

	"skillrun/agents"
	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
)

// printResult writes the run's record for --json, and else its result if it has one.
func (s *sitting) printResult(result engine.Result, record *report.Record) error {
	if s.request.scripted {
		s.labelAsScripted()
	}
	shown := renderers.Result(result.Value, ir.Root(s.plan).Type.Name)
	switch {
	case s.flags.Bool("json"):
		record.Scripted = s.request.scripted
		record.Close(result, shown)
		return term.WriteJSON(s.out, record)
	case result.HasValue:
		return shown.Write(s.out, s.request.Format)
	}
	return nil
}

// advise has a run's last words. Lost is the error of storing it.
func (s *sitting) advise(status engine.Status, lost error) {
	for _, path := range s.person.unused() {
		s.warn(fmt.Sprintf("--answer %s was not used, as no question with that path was asked", path))
	}
	if lost != nil {
		s.warn("this run was not stored whole: " + lost.Error())
	} else if advice := s.advice(status); advice != "" {
		fmt.Fprintln(s.err, term.Clean(advice))
	}
}

func (s *sitting) resumeLine() string { return s.program.Name + " resume " + s.id }

func (s *sitting) retryAdvice() string { return "To try again only what failed: " + s.resumeLine() }

// advice says how to go on with a run that did not get through.
func (s *sitting) advice(status engine.Status) string {
	switch {
	case s.stored == nil:
	case status == engine.Paused && s.request.Budget.Calls == agents.NoCalls && s.person.missingAnswers() == "":
		return fmt.Sprintf("To go on: %s --max-calls %d", s.resumeLine(), defaultMaxCalls)
	case status == engine.Paused || status == engine.Interrupted:
		return "To go on: " + s.resumeLine() + s.person.missingAnswers()
	case (status == engine.Failed || status == engine.Partial) && s.usage.Calls > 0:
		return s.retryAdvice()
	}
	return ""
}
