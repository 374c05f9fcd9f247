package app

import "github.com/urfave/cli/v2"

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
		runCommand(), agentCommand(), chatCommand(), demoCommand(),
		newCommand(), checkCommand(), planCommand(), testCommand(), listCommand(), agentsCommand(),
		runsCommand(), showCommand(), sendCommand(), resumeCommand(), pruneCommand(),
		mcpCommand(), completionCommand(),
	}
}
