package cli

import (
	"os"
	"strings"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
)

// addName offers a name from a repository, unless it would be read as a flag.
func (o *completions) addName(name, about string) {
	if !strings.HasPrefix(name, "-") {
		o.add(name, about)
	}
}

func (a *app) completeSkills() (o completions) {
	if a.workspace != nil {
		for _, s := range a.workspace.Library.Skills() {
			o.addName(s.ID, s.Description)
		}
	}
	return o
}

func (a *app) completeAgents() (o completions) {
	if a.workspace != nil {
		for _, agent := range a.agentMenu() {
			o.addName(agent.ID, agent.Description)
		}
	}
	return o
}

// completeInputs completes the NAME=VALUE of --set.
func (a *app) completeInputs(word string) (o completions) {
	if a.skill == nil {
		return o
	}
	name, _, hasValue := strings.Cut(word, "=")
	for _, input := range a.skill.Plan.Inputs {
		switch {
		case !hasValue:
			o.add(input.Name+"=", input.Help)
		case flagName(name) != flagName(input.Name):
		case ir.TypeOf(input).Kind == shape.KindBool:
			return completionsOf("true", "false").after(name + "=")
		default:
			return completionsOf(ir.TypeOf(input).Choices...).after(name + "=")
		}
	}
	return o
}

// readStore calls read if there is a store. Pressing Tab makes no folder for one.
func (a *app) readStore(read func(*store.Store)) {
	if _, err := os.Stat(a.env.Folders.Data); err != nil {
		return
	}
	if s, err := a.env.OpenStore(); err == nil {
		defer s.Close()
		read(s)
	}
}

const maxRunsOffered = 30

func (a *app) completeRuns() (o completions) {
	o.add("last", "the last run of this workspace")
	a.readStore(func(s *store.Store) {
		infos, _ := s.Runs()
		for _, info := range infos[:min(len(infos), maxRunsOffered)] {
			o.add(info.ID, info.Skill+", "+info.Status)
		}
	})
	return o
}

// completeSteps offers the paths of the run that the first operand names.
func (a *app) completeSteps(operands []string) (o completions) {
	if len(operands) == 0 {
		return o
	}
	a.readStore(func(s *store.Store) {
		if info, err := a.findRun(s, operands[0]); err == nil {
			_ = journal.Replay(s, info.ID, func(e engine.Event) { o.addName(e.Path, "") })
		}
	})
	return o
}
