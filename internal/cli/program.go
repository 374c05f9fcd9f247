// Package cli is the command line: it reads flags, starts runs through package run, and
// turns how a run ended into output and an exit code.
//
// Each command has a file, and a line in commands.go. A flag is a field and a line: in options.go
// if all commands take it, and otherwise in its command's own options struct.
//
// A command line goes one way: it is parsed (line.go), its workspace is opened and its skill
// compiled (app.go), and its command runs. A command that starts a run makes a request of the
// options (request.go), and shows the session that does it (session.go).
package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"

	"skillrun/internal/harness/settings"
	"skillrun/internal/run"
	"skillrun/internal/run/remote"
	"skillrun/internal/sys/secret"
)

// A Program is one of skillrun's binaries.
type Program struct {
	Name string
	// Cluster, if there is one, does the runs in place of this process.
	Cluster remote.Cluster
}

// Main runs the process's command line, and exits.
func (p Program) Main() {
	delayGC()
	secret.Conceal()
	os.Exit(p.Execute(untilSignal(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// delayGC lets the heap reach 8 MiB before its first collection, so that a short run has none.
func delayGC() {
	usual := debug.SetGCPercent(200)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// Execute runs one command line and returns its exit code.
func (p Program) Execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	home, _ := os.UserHomeDir() // without one there are no personal skills
	a := app{program: p, env: run.NewEnv(home, settings.Locate(os.Getenv))}.withStreams(streams{stdin, stdout, stderr})
	err := a.dispatch(ctx, args)
	if a.cluster != nil {
		a.cluster.Close()
	}
	return reportError(err, a.err)
}

// untilSignal returns a context that ends when the process is asked to stop.
func untilSignal() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), notIgnored(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)...)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	// These signals never end it at once, as a run must first stop its commands: a terminal that closes hangs up twice,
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
