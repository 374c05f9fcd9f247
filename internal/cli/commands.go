package cli

import (
	"context"
	"slices"
	"strings"
)

// A command is one of skillrun's own. Its name wins over a skill's.
type command struct {
	name string // one word or two
	// usage is its line in the help. Completion goes by the placeholders here and in the
	// flags' help: SKILL, AGENT, MODEL, RUN, STEP, ID, SHELL, DIR, FILE and PATH.
	usage    string
	summary  string
	examples string
	group    string // its heading in the program's help
	flags    flags
	// takesSkill says that its first argument names a skill, whose inputs become flags.
	takesSkill bool
	takesAgent bool // its first argument names an agent, which gets the others as they were typed
	noOperands bool
	run        commandFunc
}

type commandFunc func(context.Context, *app) error

// commands returns the program's commands, with their flags bound to o.
func (p Program) commands(o *options) []command {
	all := slices.Concat(
		inGroup("Run", runCommand(o), agentCommand(o), chatCommand(o), demoCommand(o)),
		inGroup("Write skills", newCommand(o), checkCommand(o), planCommand(o), testCommand(o), evalCommand(o), listCommand(o)),
		inGroup("Manage agents", agentsCommand(o), newAgentCommand(o), editAgentCommand(o), removeAgentCommand(o)),
		inGroup("Follow runs", runsCommand(o), showCommand(o), sendCommand(o), resumeCommand(o), dismissCommand(o), pruneCommand(o)),
		inGroup("Connect", modelsCommand(o), mcpCommand(o), completionCommand(o)),
	)
	if p.Cluster == nil {
		return all
	}
	for i, c := range all {
		all[i] = onCluster(c)
	}
	return append(all, inGroup("On the cluster", cancelCommand(o), workerCommand(o))...)
}

// isCommand reports whether a word names one of skillrun's commands, and so cannot name a skill without `run`.
func isCommand(word string) bool {
	_, length := commandAt([]string{word}, Program{}.commands(&options{}))
	return length > 0 || word == "help"
}

func inGroup(group string, commands ...command) []command {
	for i := range commands {
		commands[i].group = group
	}
	return commands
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
