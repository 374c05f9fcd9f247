package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/author/agentedit"
	"skillrun/internal/harness/permission"
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/ir"
	"skillrun/internal/text/suggest"
)

func agentsCommand(shared *options) command {
	return command{
		name: "agents", usage: "agents [new | edit | remove] [flags]", summary: "show the agents that were found, and what they shadow",
		examples: "skillrun agents\nskillrun agents --json\nskillrun agents new --help",
		flags:    shared.flags("C", "skills-from", "json"), run: listAgents,
	}
}

func listAgents(_ context.Context, a *app) error {
	if len(a.operands) > 0 {
		word := a.operands[0]
		return fmt.Errorf("there is no command `agents %s`%s", word, suggest.Cure(word, []string{"new", "edit", "remove"}))
	}
	a.warnOfProblems(permission.CheckSettings(a.workspace.Library, a.workspace.Settings))
	var found []listing
	for _, agent := range a.workspace.Library.Agents(nil) {
		if a.warnOfBroken(agent.Problems, "is skipped") {
			continue
		}
		a.warnOfProblems(slices.Concat(agent.Problems, permission.CheckAgent(agent)))
		plan := a.workspace.AgentPlan(agent)
		abilities := &abilities{Tools: append([]string{}, ir.Root(plan).Steps[0].Agent.Roles[""].Tools...), Readonly: ir.Root(plan).Writes(nil) == ""}
		found = append(found, listing{ID: agent.ID, Name: agent.Name, Description: agent.Description, Source: agent.File.String(), abilities: abilities})
	}
	return a.writeList(found)
}

// agentsWithID returns the agents with an id, broken ones too, in order of precedence.
func (a *app) agentsWithID(id string) []*definition.Agent {
	return slices.DeleteFunc(a.workspace.Library.Agents(nil), func(agent *definition.Agent) bool { return !strings.EqualFold(agent.ID, id) })
}

// editableAgent returns the agent that the operand names, if it has a file to change. A broken one
// counts too, or else the one that it shadows would be changed by mistake.
func (a *app) editableAgent(action string, personal bool) (*definition.Agent, error) {
	if len(a.operands) != 1 {
		return nil, fmt.Errorf("name one agent, as in `skillrun %s tester`; `skillrun agents` shows them", a.command.name)
	}
	name := a.operands[0]
	found := a.agentsWithID(name)
	if len(found) == 0 {
		agent, err := a.workspace.Library.Agent(name, nil)
		if err != nil {
			return nil, err
		}
		found = append([]*definition.Agent{agent}, a.agentsWithID(agent.ID)...)
	}
	agent := found[0]
	if agent.File.Origin == definition.Builtin {
		return nil, fmt.Errorf("%s is built in, and cannot be %s. Shadow it with a copy of your own: `skillrun agents new %[1]s --from %[1]s`. "+
			"Or change its tools and model in your settings: `agents: {%[1]s: {tools: [Read]}}`", agent.ID, action)
	}
	if !personal {
		return agent, nil
	}
	if i := slices.IndexFunc(found, func(agent *definition.Agent) bool { return agent.File.Origin == definition.User }); i >= 0 {
		return found[i], nil
	}
	return nil, errors.New("your home folder has no agent " + agent.ID + "; for the project's, leave --user out")
}

// checkIDFree refuses an id that another agent of the same owner has.
func (a *app) checkIDFree(id string, origin definition.Origin) error {
	for _, agent := range a.agentsWithID(id) {
		if agent.File.Origin == origin {
			return fmt.Errorf("there is an agent %s already, in %s; choose another name, or change that one with `skillrun agents edit`", agent.ID, agent.File)
		}
	}
	return nil
}

// reportAgent says what was done to a file, and whether its agent shadows another or is shadowed.
func (a *app) reportAgent(ctx context.Context, done string, file *agentedit.File) error {
	if err := a.reopen(ctx); err != nil {
		return failure(err)
	}
	all, id := a.workspace.Library.Agents(nil), file.Agent().ID
	i := slices.IndexFunc(all, func(agent *definition.Agent) bool {
		return agent.File.Path() == file.Path() && strings.HasSuffix(":"+agent.ID, ":"+id) // a plugin's has a prefix
	})
	if i < 0 {
		return a.say(done + " " + file.Path() + ".")
	}
	agent := all[i]
	a.warnOfProblems(agent.Problems)
	done, run := fmt.Sprintf("%s %s.", done, agent.File), "Run it with: skillrun agent "+shellWord(agent.ID)+" --args TEXT"
	switch sameID := a.agentsWithID(agent.ID); {
	case sameID[0] != agent:
		return a.say(done, fmt.Sprintf("In this project, %s shadows it.", sameID[0].File))
	case len(sameID) > 1:
		return a.say(done, fmt.Sprintf("It shadows %s.", sameID[1].File), run)
	}
	return a.say(done, run)
}

// reopen finds the definitions again, after one has been written.
func (a *app) reopen(ctx context.Context) (err error) {
	a.workspace, err = a.env.Open(ctx, a.workspace.Library.Workspace(), nil)
	return err
}
