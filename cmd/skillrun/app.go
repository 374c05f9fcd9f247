package main

import (
	"context"
	"os"
	"runtime/debug"
	"slices"

	"github.com/urfave/cli/v2"
)

// A command is one of skillrun's own. Its name wins over a skill's.
type command struct {
	name, arguments, summary string
	examples                 string
	title                    string // stands for the name in its help
	flags                    []cli.Flag
	// takesSkill says that its first argument names a skill, whose inputs become flags.
	takesSkill bool
	run        func(*invocation) error
}

func commands() []command {
	return []command{
		runCommand(), checkCommand(), planCommand(), listCommand(), agentsCommand(), agentCommand(),
		runsCommand(), showCommand(), resumeCommand(), pruneCommand(), demoCommand(),
	}
}

const overview = `skillrun compiles a SKILL.md into a typed graph and runs it.

skillrun demo                                  see a review; needs no model
skillrun code-review --model ollama/qwen3:8b   review your uncommitted work
skillrun code-review --args main..feature      review a range
skillrun SKILL --help                          a skill's inputs and flags`

// execute runs one command line and returns its exit code.
func execute(ctx context.Context, args []string, s streams) int {
	if os.Getenv("GITHUB_ACTIONS") != "" {
		s.guard()
	}
	app := &cli.App{
		Name: "skillrun", HelpName: "skillrun", Usage: "run agent skills as checked workflows", Description: overview,
		UsageText: "skillrun SKILL [--args TEXT] [flags]\nskillrun COMMAND [flags]", Version: version(),
		Reader: s.in, Writer: s.out, ErrWriter: s.err,
		HideHelpCommand: true, DisableSliceFlagSeparator: true,
		ExitErrHandler: func(*cli.Context, error) {}, OnUsageError: passOn,
	}
	cli.FlagStringer = describeFlag
	inv := &invocation{streams: s}
	line, err := inv.readLine(ctx, args, commands())
	if err != nil {
		return conclude(err, inv.err)
	}
	for _, c := range commands() {
		if c.name == line.command.name {
			c = line.command
		}
		app.Commands = append(app.Commands, &cli.Command{
			Name: c.name, Usage: c.summary, Description: c.examples, UsageText: "skillrun " + c.arguments,
			HelpName: c.title, Flags: c.flags, HideHelpCommand: true, OnUsageError: passOn,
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
