package app

import (
	"context"
	"fmt"
	"os"

	"skillrun/engine"
	"skillrun/internal/live"
	"skillrun/internal/report"
	"skillrun/internal/term"
)

// carryOut runs the plan, and prints its progress and its result.
func (s *sitting) carryOut() error {
	closeView := s.openView()
	defer closeView()
	_, err := s.perform(closeView)
	return err
}

// perform is carryOut in a view that may be open already. It calls ran before it prints the result.
func (s *sitting) perform(ran func()) (engine.Result, error) {
	record := report.NewRecord(s.id, s.plan.Skill.Name)
	progress := report.NewProgress(s.person, term.StyleFor(s.err), s.Bool("quiet"))
	if s.person.view != nil {
		progress.LeaveOutSteps()
	}
	ctx, show, end := s.watch()
	result, err := s.drive(ctx, false, func(e engine.Event) {
		show(e)
		progress.Observe(e)
		if s.Bool("json") {
			record.Observe(e)
		}
	})
	steps := end()
	ran()
	if err != nil {
		return result, err
	}
	fmt.Fprint(s.err, steps)
	shown := report.NewResult(result.Value, s.plan.Root.Type)
	lost := s.end(result)
	progress.Close(result)
	if s.request.scripted {
		s.labelAsScripted()
	}

	if s.Bool("json") {
		record.Scripted = s.request.scripted
		record.Close(result, shown)
		err = term.WriteJSON(s.out, record)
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
		return result, failure(fmt.Errorf("cannot write the result: %w", err))
	}
	return result, exitError{code: exitCodes[result.Status]}
}

// hasView reports whether progress is shown in the live view, and not as plain lines.
func (inv *invocation) hasView() bool { return !inv.Bool("quiet") && live.Possible(inv.in, inv.err) }

// openView leads stderr and the person's answers through the live view, if there is to be one.
// A signal closes it at once, so that a second one finds the terminal restored.
func (s *sitting) openView() (closeView func()) {
	if !s.hasView() {
		return func() {}
	}
	view := live.New(s.in.(*os.File), s.err.(*os.File))
	s.err, s.person.err, s.person.view = view, view, view
	context.AfterFunc(s.Context.Context, view.Close)
	return view.Close
}

// watch shows the plan in the live view, where Ctrl-C ends ctx. End returns the steps that ran.
func (s *sitting) watch() (ctx context.Context, show func(engine.Event), end func() (steps string)) {
	if s.person.view == nil {
		return s.Context.Context, func(engine.Event) {}, func() string { return "" }
	}
	return s.person.view.Watch(s.Context.Context, live.Run{Plan: s.plan, Mail: s.config.Mail, Abort: func() {
		if s.stored != nil {
			fmt.Fprintln(s.err, "To go on: skillrun resume "+s.id)
		}
		os.Exit(exitCodes[engine.Interrupted])
	}})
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
