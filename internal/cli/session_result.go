package cli

import (
	"errors"
	"fmt"

	"skillrun/agents"
	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/run"
	"skillrun/internal/run/remote"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
)

// render returns a result's value in the form in which it is shown.
func (s *session) render(result engine.Result) report.Result {
	return renderers.Result(result.Value, ir.Root(s.Target.Plan).Type.Name)
}

// printResult writes the run's record for --json, and else its result if it has one.
func (s *session) printResult(result engine.Result, record *report.Record) error {
	if s.scripted {
		s.labelAsScripted()
	}
	switch {
	case s.opts.json:
		record.Scripted = s.scripted
		record.Close(result, s.render(result))
		return term.WriteJSON(s.out, record)
	case result.HasValue:
		return s.render(result).Write(s.out, s.Format)
	}
	return nil
}

// printDetached says how to find a run that goes on without its client.
func (s *session) printDetached(storeErr error) error {
	if storeErr != nil {
		return s.lostTrack(storeErr)
	}
	err := s.output(map[string]string{"run": s.ID, "skill": s.Target.Name(), "status": string(remote.Detached)}, s.ID+"\n")
	if err == nil && !s.opts.quiet {
		fmt.Fprintln(s.prompter, "To follow it: "+s.resumeLine())
	}
	return err
}

// lostTrack is the error of a run that may go on without its client.
func (s *session) lostTrack(err error) error {
	return failure(fmt.Errorf("%w\nTo take the run up again: %s", err, s.resumeLine()))
}

// advise prints the warnings and the advice that follow a result.
func (s *session) advise(result run.Result) {
	for _, path := range s.prompter.unusedAnswers() {
		s.warn(fmt.Sprintf("--answer %s was not used, as no question with that path was asked", path))
	}
	if result.StoreErr != nil {
		s.warn("this run was not stored whole: " + result.StoreErr.Error())
	} else if advice := s.advice(result); advice != "" {
		fmt.Fprintln(s.err, term.Clean(advice))
	}
}

func (s *session) resumeLine() string { return s.program.Name + " resume " + s.ID }

func (s *session) retryAdvice() string { return "To try again only what failed: " + s.resumeLine() }

// advice says how to go on with a run that did not get through.
func (s *session) advice(result run.Result) string {
	switch status := result.Status; {
	case s.Stored == nil:
	case status == engine.Paused && s.Budget.Calls == agents.NoCalls && s.prompter.missingAnswers() == "":
		return fmt.Sprintf("To go on: %s --max-calls %d", s.resumeLine(), defaultMaxCalls)
	case status == engine.Paused || status == engine.Interrupted:
		return "To go on: " + s.resumeLine() + s.prompter.missingAnswers()
	case errors.Is(result.Err, ir.ErrMaxRounds):
		return "A resume adds no rounds, so start a new run."
	case (status == engine.Failed || status == engine.Partial) && s.Usage.Calls > 0:
		return s.retryAdvice()
	}
	return ""
}
