package cli

import (
	"errors"
	"fmt"
	"io"

	"skillrun/engine"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/run"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
)

const (
	exitFailed      = 1
	exitUsage       = 2 // nothing ran
	exitInterrupted = 130
	exitPipe        = 141 // as a shell reports a program that SIGPIPE ended
)

var exitCodes = map[engine.Status]int{
	engine.OK: 0, engine.Failed: exitFailed, engine.Partial: 3, engine.Rejected: 4, engine.Paused: 5, engine.Interrupted: exitInterrupted,
}

// An exitError carries its exit code. If err is nil, there is nothing more to print.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }

func (e exitError) Unwrap() error { return e.err }

// failure marks an error that came after something ran. Any other is one of usage.
func failure(err error) error {
	if err == nil {
		return nil
	}
	return exitError{exitFailed, err}
}

// reportError prints a command's error and returns the exit code.
func reportError(err error, stderr io.Writer) int {
	if err == nil {
		return 0
	} else if isBrokenPipe(err) {
		return exitPipe
	}
	exit := exitError{exitUsage, err}
	if !errors.As(err, &exit) && errors.As(err, new(run.Failure)) {
		exit.code = exitFailed
	}
	style := term.StyleFor(stderr)
	if problems, ok := errors.AsType[syntax.Diagnostics](exit.err); ok {
		fmt.Fprint(stderr, report.Diagnostics(problems, style))
	} else if exit.err != nil {
		fmt.Fprint(stderr, report.Message(style, style.Red("skillrun:"), exit.err.Error()))
	}
	return exit.code
}
