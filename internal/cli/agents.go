package cli

import (
	"context"
	"fmt"
	"slices"

	"skillrun/internal/harness/rulecheck"
	"skillrun/internal/lang/ir"
	"skillrun/internal/text/suggest"
	"skillrun/planner"
)

func agentsCommand() command {
	return command{
		name: "agents", arguments: "agents [new | edit | remove] [flags]", summary: "show the agents that were found, and what they shadow",
		examples: "skillrun agents\nskillrun agents --json\nskillrun agents new --help",
		flags:    sharedFlags(resultFormats, "C", "json"), run: listAgents,
	}
}

func listAgents(_ context.Context, inv *invocation) error {
	if len(inv.operands) > 0 {
		word := inv.operands[0]
		return fmt.Errorf("there is no command `agents %s`%s", word, suggest.Cure(word, []string{"new", "edit", "remove"}))
	}
	problems, err := rulecheck.Settings(inv.workspace.library, inv.folders.Config)
	if err != nil {
		return err
	}
	inv.warnOf(problems)
	var found []listing
	for _, a := range inv.workspace.library.Agents(nil) {
		if inv.warnOfBroken(a.Problems, "is skipped") {
			continue
		}
		inv.warnOf(slices.Concat(a.Problems, rulecheck.Agent(a)))
		plan := planner.CompileAgent(a, nil, inv.workspace.library, nil)
		can := &abilities{Tools: append([]string{}, ir.Root(plan).Steps[0].Agent.Roles[""].Tools...), Readonly: ir.Root(plan).Writes(nil) == ""}
		found = append(found, listing{a.ID, a.Name, a.Description, a.File.String(), nil, can})
	}
	return inv.writeList(found)
}
