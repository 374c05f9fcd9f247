package app

import (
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
	title     string // stands for the name in its help
	flags     []cli.Flag
	// takesSkill says that its first argument names a skill, whose inputs become flags.
	takesSkill bool
	takesAgent bool // its first argument names an agent, which gets the others as they were typed
	verbatim   bool // it reads its own arguments, and opens no workspace
	run        func(*invocation) error
}

// A group is some commands under their heading in the help.
type group struct {
	heading  string
	commands []command
}

func groups() []group {
	return []group{
		{"Run", []command{runCommand(), agentCommand(), chatCommand(), demoCommand()}},
		{"Write skills", []command{newCommand(), checkCommand(), planCommand(), testCommand(), listCommand()}},
		{"Manage agents", []command{agentsCommand(), newAgentCommand(), editAgentCommand(), removeAgentCommand()}},
		{"Follow runs", []command{runsCommand(), showCommand(), sendCommand(), resumeCommand(), pruneCommand()}},
		{"Connect", []command{mcpCommand(), completionCommand()}},
	}
}

// listedCommands are those that a person types.
func listedCommands() []command {
	var listed []command
	for _, g := range groups() {
		listed = append(listed, g.commands...)
	}
	return listed
}

func commands() []command { return append(listedCommands(), completeCommand()) }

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
