package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// A command is one of skillrun's own. Its name wins over a skill's.
type command struct {
	name string // one word or two
	// arguments is its line of usage. Completion goes by the placeholders here and in the
	// flags' help: SKILL, AGENT, RUN, STEP, SHELL, DIR, FILE and PATH.
	arguments string
	summary   string
	examples  string
	group     string // its heading in the program's help
	flags     []cli.Flag
	// takesSkill says that its first argument names a skill, whose inputs become flags.
	takesSkill bool
	takesAgent bool // its first argument names an agent, which gets the others as they were typed
	verbatim   bool // scripts call it, and it reads its arguments itself
	run        action
}

type action func(context.Context, *invocation) error

// worksInWorkspace reports whether the command offers -C.
func (c command) worksInWorkspace() bool {
	flag := findFlag(c.flags, "C")
	return flag != nil && isVisible(flag)
}

func commands() []command {
	return slices.Concat(
		under("Run", runCommand(), agentCommand(), chatCommand(), demoCommand()),
		under("Write skills", newCommand(), checkCommand(), planCommand(), testCommand(), listCommand()),
		under("Manage agents", agentsCommand(), newAgentCommand(), editAgentCommand(), removeAgentCommand()),
		under("Follow runs", runsCommand(), showCommand(), sendCommand(), resumeCommand(), pruneCommand()),
		under("Connect", mcpCommand(), completionCommand()),
		[]command{completeCommand()},
	)
}

func under(group string, commands ...command) []command {
	for i := range commands {
		commands[i].group = group
	}
	return commands
}

// listed returns the commands that a person types.
func listed(commands []command) []command {
	return slices.DeleteFunc(slices.Clone(commands), func(c command) bool { return c.verbatim })
}

// commandAt finds the command that words start with, and how many of them name it.
// Without one it is `run`, which needs no naming.
func commandAt(words []string, commands []command) (found command, length int) {
	found = commands[0]
	for _, c := range commands {
		name := strings.Fields(c.name)
		if len(name) > length && len(name) <= len(words) && slices.Equal(name, words[:len(name)]) {
			found, length = c, len(name)
		}
	}
	return found, length
}
