package cli

import (
	"context"
	"fmt"
	"slices"

	"skillrun/internal/harness/permission"
	"skillrun/internal/lang/ir"
	"skillrun/internal/text/suggest"
)

func agentsCommand(shared *options) command {
	return command{
		name: "agents", arguments: "agents [new | edit | remove] [flags]", summary: "show the agents that were found, and what they shadow",
		examples: "skillrun agents\nskillrun agents --json\nskillrun agents new --help",
		flags:    shared.flags("C", "skills-from", "json"), run: listAgents,
	}
}

func listAgents(_ context.Context, a *app) error {
	if len(a.operands) > 0 {
		word := a.operands[0]
		return fmt.Errorf("there is no command `agents %s`%s", word, suggest.Cure(word, []string{"new", "edit", "remove"}))
	}
	a.warnOf(permission.CheckSettings(a.workspace.Library, a.workspace.Settings))
	var found []listing
	for _, agent := range a.workspace.Library.Agents(nil) {
		if a.warnOfBroken(agent.Problems, "is skipped") {
			continue
		}
		a.warnOf(slices.Concat(agent.Problems, permission.CheckAgent(agent)))
		plan := a.workspace.AgentPlan(agent)
		can := &abilities{Tools: append([]string{}, ir.Root(plan).Steps[0].Agent.Roles[""].Tools...), Readonly: ir.Root(plan).Writes(nil) == ""}
		found = append(found, listing{agent.ID, agent.Name, agent.Description, agent.File.String(), nil, can})
	}
	return a.writeList(found)
}
