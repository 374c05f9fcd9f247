package app

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/agentfile"
	"skillrun/internal/term"
	"skillrun/skill"
)

// agentsCalled returns the agents with an id, broken ones too, in order of precedence.
func (inv *invocation) agentsCalled(id string) []*skill.Agent {
	return slices.DeleteFunc(inv.library.Agents(nil), func(a *skill.Agent) bool { return !strings.EqualFold(a.ID, id) })
}

// ownAgent returns the agent that the operand names, if it has a file to change. A broken one
// counts, or the one behind it would be changed in its place.
func (inv *invocation) ownAgent(action string) (*skill.Agent, error) {
	if len(inv.operands) != 1 {
		return nil, fmt.Errorf("name one agent, as in `skillrun %s tester`; `skillrun agents` shows them", inv.Command.Name)
	}
	name := inv.operands[0]
	found := inv.agentsCalled(name)
	if len(found) == 0 {
		a, err := inv.library.Agent(name, nil)
		if err != nil {
			return nil, err
		}
		found = append([]*skill.Agent{a}, inv.agentsCalled(a.ID)...)
	}
	a := found[0]
	if a.File.Origin == skill.Builtin {
		return nil, fmt.Errorf("%s is built in, and cannot be %s. Shadow it with a copy of your own: `skillrun agents new %[1]s --from %[1]s`. "+
			"Or change its tools and model in your settings: `agents: {%[1]s: {tools: [Read]}}`", a.ID, action)
	}
	if !inv.Bool("user") {
		return a, nil
	}
	if i := slices.IndexFunc(found, func(a *skill.Agent) bool { return a.File.Origin == skill.User }); i >= 0 {
		return found[i], nil
	}
	return nil, errors.New("your home folder has no agent " + a.ID + "; for the project's, leave --user out")
}

// checkFree refuses an id that another agent of the same owner has.
func (inv *invocation) checkFree(id string, origin skill.Origin) error {
	for _, a := range inv.agentsCalled(id) {
		if a.File.Origin == origin {
			return fmt.Errorf("there is an agent %s already, in %s; choose another name, or change that one with `skillrun agents edit`", a.ID, a.File)
		}
	}
	return nil
}

// reportAgent says what was done to a file, and where its agent now stands.
func (inv *invocation) reportAgent(done string, file *agentfile.File) error {
	if err := inv.open(inv.library.Workspace()); err != nil {
		return failure(err)
	}
	all, id := inv.library.Agents(nil), file.Agent().ID
	i := slices.IndexFunc(all, func(a *skill.Agent) bool {
		return a.File.Path() == file.Path() && strings.HasSuffix(":"+a.ID, ":"+id) // a plugin's has a prefix
	})
	if i < 0 {
		return inv.say(done + " " + file.Path() + ".")
	}
	a := all[i]
	inv.warnOf(a.Problems)
	done, run := fmt.Sprintf("%s %s.", done, a.File), "Run it with: skillrun agent "+shellWord(a.ID)+" --args TEXT"
	switch rivals := inv.agentsCalled(a.ID); {
	case rivals[0] != a:
		return inv.say(done, fmt.Sprintf("In this project, %s shadows it.", rivals[0].File))
	case len(rivals) > 1:
		return inv.say(done, fmt.Sprintf("It shadows %s.", rivals[1].File), run)
	}
	return inv.say(done, run)
}

func (inv *invocation) say(lines ...string) error {
	for _, line := range lines {
		if _, err := fmt.Fprintln(inv.out, term.Line(line)); err != nil {
			return failure(err)
		}
	}
	return nil
}
