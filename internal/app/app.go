// Package app is the command line: it reads flags, wires the other packages together, and
// turns how a run ended into output and an exit code.
package app

import (
	"context"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"
)

// A Program is one of skillrun's binaries.
type Program struct {
	Name string
	// Cluster, if there is one, does the runs in place of this process.
	Cluster Cluster

	link *link // of the command under way
}

// Main runs the process's command line, and exits.
func (p Program) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	os.Exit(p.Execute(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

const overview = `skillrun compiles a SKILL.md into a typed graph and runs it.

skillrun demo                                  see a review; needs no model
skillrun code-review --model ollama/qwen3:8b   review your uncommitted work
skillrun code-review --args main..feature      review a range
skillrun SKILL --help                          a skill's inputs and flags`

// Execute runs one command line and returns its exit code.
func (p Program) Execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	s := streams{stdin, stdout, stderr}
	if os.Getenv("GITHUB_ACTIONS") != "" {
		s.guard()
	}
	app := &cli.App{
		Name: p.Name, HelpName: p.Name, Version: version(),
		Reader: s.in, Writer: s.out, ErrWriter: s.err,
		HideHelpCommand: true, DisableSliceFlagSeparator: true,
		ExitErrHandler: func(*cli.Context, error) {}, OnUsageError: passOn,
	}
	cli.FlagStringer = describeFlag
	inv := &invocation{program: p, streams: s}
	line, err := inv.readLine(ctx, args, p.commands())
	if err != nil {
		return conclude(err, inv.err)
	}
	for _, c := range p.commands() {
		if c.name == line.command.name {
			c = line.command
		}
		app.Commands = append(app.Commands, &cli.Command{
			Name: c.name, Flags: c.flags, HideHelpCommand: true, OnUsageError: passOn,
			Action: func(flags *cli.Context) error {
				inv.Context, inv.operands = flags, line.operands
				return c.run(inv)
			},
		})
	}
	err = app.RunContext(ctx, slices.Concat([]string{"skillrun"}, line.words))
	return conclude(err, inv.err)
}

// passOn keeps the library from printing the whole help after a slip.
func passOn(_ *cli.Context, err error, _ bool) error { return err }

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
