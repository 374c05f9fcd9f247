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
func (found *completions) addName(name, about string) {
	if !strings.HasPrefix(name, "-") {
		found.add(name, about)
	}
}

func (a *app) completeSkills() (found completions) {
	if a.workspace != nil {
		for _, s := range a.workspace.Library.Skills() {
			found.addName(s.ID, s.Description)
		}
	}
	return found
}

func (a *app) completeAgents() (found completions) {
	if a.workspace != nil {
		for _, agent := range a.agentMenu() {
			found.addName(agent.ID, agent.Description)
		}
	}
	return found
}

// completeInputs completes the NAME=VALUE of --set.
func (a *app) completeInputs(word string) (found completions) {
	if a.skill == nil {
		return found
	}
	name, _, hasValue := strings.Cut(word, "=")
	for _, input := range a.skill.Plan.Inputs {
		switch {
		case !hasValue:
			found.add(input.Name+"=", input.Help)
		case flagName(name) != flagName(input.Name):
		case ir.TypeOf(input).Kind == shape.KindBool:
			return completionsOf("true", "false").withPrefix(name + "=")
		default:
			return completionsOf(ir.TypeOf(input).Choices...).withPrefix(name + "=")
		}
	}
	return found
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

func (a *app) completeRuns() (found completions) {
	found.add("last", "the last run of this workspace")
	a.readStore(func(s *store.Store) {
		infos, _ := s.Runs()
		for _, info := range infos[:min(len(infos), maxRunsOffered)] {
			found.add(info.ID, info.Skill+", "+info.Status)
		}
	})
	return found
}

// completeSteps offers the paths of a run.
func (a *app) completeSteps(name string) (found completions) {
	a.readStore(func(s *store.Store) {
		if info, err := a.env.Find(s, name, a.opts.dir); err == nil {
			_ = journal.Replay(s, info.ID, func(e engine.Event) { found.addName(e.Path, "") })
		}
	})
	return found
}
