package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/author/agentedit"
	"skillrun/skill"
)

// agentsCalled returns the agents with an id, broken ones too, in order of precedence.
func (inv *invocation) agentsCalled(id string) []*skill.Agent {
	return slices.DeleteFunc(inv.workspace.library.Agents(nil), func(a *skill.Agent) bool { return !strings.EqualFold(a.ID, id) })
}

// ownAgent returns the agent that the operand names, if it has a file to change. A broken one
// counts, or the one behind it would be changed in its place.
func (inv *invocation) ownAgent(action string) (*skill.Agent, error) {
	if len(inv.operands) != 1 {
		return nil, fmt.Errorf("name one agent, as in `skillrun %s tester`; `skillrun agents` shows them", inv.command.name)
	}
	name := inv.operands[0]
	found := inv.agentsCalled(name)
	if len(found) == 0 {
		a, err := inv.workspace.library.Agent(name, nil)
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
	if !inv.flags.Bool("user") {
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
func (inv *invocation) reportAgent(ctx context.Context, done string, file *agentedit.File) error {
	if err := inv.reopen(ctx); err != nil {
		return failure(err)
	}
	all, id := inv.workspace.library.Agents(nil), file.Agent().ID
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

// reopen finds the definitions again, after one has been written.
func (inv *invocation) reopen(ctx context.Context) (err error) {
	inv.workspace, err = inv.open(ctx, inv.workspace.library.Workspace(), nil)
	return err
}
