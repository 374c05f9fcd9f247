package cli

import (
	"os"
	"strings"

	"skillrun/engine"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
)

// addName offers a name from a repository, unless it would be read as a flag.
func (o *offer) addName(name, about string) {
	if !strings.HasPrefix(name, "-") {
		o.add(name, about)
	}
}

func (inv *invocation) offerSkills() (o offer) {
	if inv.workspace != nil {
		for _, s := range inv.workspace.library.Skills() {
			o.addName(s.ID, s.Description)
		}
	}
	return o
}

func (inv *invocation) offerAgents() (o offer) {
	if inv.workspace != nil {
		for _, a := range inv.workspace.library.Agents(nil) {
			if !a.Problems.Failed() {
				o.addName(a.ID, a.Description)
			}
		}
	}
	return o
}

// offerInputs completes the NAME=VALUE of --set.
func (inv *invocation) offerInputs(word string) (o offer) {
	if inv.skill == nil {
		return o
	}
	name, _, hasValue := strings.Cut(word, "=")
	for _, input := range inv.skill.plan.Inputs {
		switch {
		case !hasValue:
			o.add(input.Name+"=", input.Help)
		case flagName(name) != flagName(input.Name):
		case input.Type.IsBool():
			return offerOf("true", "false").after(name + "=")
		default:
			return offerOf(input.Type.Choices()...).after(name + "=")
		}
	}
	return o
}

// readStore calls read if there is a store. Pressing Tab makes no folder for one.
func (inv *invocation) readStore(read func(*store.Store)) {
	if _, err := os.Stat(inv.folders.Data); err != nil {
		return
	}
	if s, err := inv.openStore(); err == nil {
		defer s.Close()
		read(s)
	}
}

const mostRunsOffered = 30

func (inv *invocation) offerRuns() (o offer) {
	o.add("last", "the last run of this workspace")
	inv.readStore(func(s *store.Store) {
		infos, _ := s.Runs()
		for _, info := range infos[:min(len(infos), mostRunsOffered)] {
			o.add(info.ID, info.Skill+", "+info.Status)
		}
	})
	return o
}

// offerSteps offers the paths of the run that the first operand names.
func (inv *invocation) offerSteps(operands []string) (o offer) {
	if len(operands) == 0 {
		return o
	}
	inv.readStore(func(s *store.Store) {
		if info, err := inv.findRun(s, operands[0]); err == nil {
			_ = journal.Replay(s, info.ID, func(e engine.Event) { o.addName(e.Path, "") })
		}
	})
	return o
}
