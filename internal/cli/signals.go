package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

// untilSignal returns a context that ends when the process is asked to stop.
func untilSignal() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), notIgnored(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)...)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	// These never do, as a run must first stop its commands: a terminal that closes hangs up twice,
	// and a reader that leaves only makes a write fail. Commands would inherit a signal.Ignore.
	signal.Notify(make(chan os.Signal, 1), notIgnored(syscall.SIGPIPE, syscall.SIGHUP)...)
	return ctx
}

// notIgnored leaves out the signals that were ignored when the process started, as under nohup or in a
// script's background job. To catch one would undo that, for the commands of a run too.
func notIgnored(signals ...os.Signal) []os.Signal { return slices.DeleteFunc(signals, signal.Ignored) }

// isBrokenPipe reports whether an error is that of writing to a pipe which nobody reads any more.
func isBrokenPipe(err error) bool {
	failed, ok := errors.AsType[*fs.PathError](err)
	return ok && errors.Is(failed, syscall.EPIPE)
}
