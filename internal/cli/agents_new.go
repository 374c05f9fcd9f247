package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"skillrun/internal/author/agentedit"
	"skillrun/skill"
)

func newAgentCommand() command {
	return command{
		name: "agents new", arguments: "agents new [NAME] [flags]", summary: "write an agent, in a form or from flags",
		examples: `skillrun agents new
skillrun agents new tester --tools Read,Grep --prompt 'Find missing tests.'
skillrun agents new auditor --user --prompt-file audit.md
skillrun agents new explore --from explore --max-turns 20`,
		flags: agentFlags(
			&cli.StringFlag{Name: "from", Usage: "start from a copy of `AGENT`"},
			&cli.BoolFlag{Name: "user", Usage: "put it in your home folder, for all projects"}),
		run: newAgent,
	}
}

func newAgent(ctx context.Context, inv *invocation) error {
	values, err := inv.agentValues()
	if err != nil {
		return err
	}
	dir, origin := inv.workspace.library.Workspace(), skill.Project
	if inv.flags.Bool("user") || dir == inv.home {
		dir, origin = inv.home, skill.User
	}
	id := strings.Join(inv.operands, " ")
	if id == "" {
		id = values[agentedit.Name]
		delete(values, agentedit.Name)
	}
	var from *skill.Agent
	if inv.flags.IsSet("from") {
		if from, err = inv.workspace.library.Agent(inv.flags.String("from"), nil); err != nil {
			return err
		}
	}
	isComplete := len(values) > 0 || inv.flags.Bool("yes") || from != nil && id != ""
	inForm := !isComplete && inv.canShowForm()
	isFree := func(id string) error { return errors.Join(agentedit.CheckID(id), inv.checkFree(id, origin)) }
	switch {
	case dir == "":
		return errors.New("there is no home folder; set HOME, or leave --user out")
	case id == "" && inForm:
		id, err = inv.askID(ctx, isFree)
	case id == "":
		err = errors.New("name the agent, as in `skillrun agents new tester --prompt TEXT`; at a terminal there is a form")
	default:
		err = isFree(id)
	}
	if err != nil {
		return err
	}

	file, err := agentedit.New(dir, id, from)
	if err == nil && inForm {
		values = file.Values()
		delete(values, agentedit.Name)
		values, err = inv.askFields(ctx, "New agent "+id, values, inv.trial(file, origin))
	}
	if err != nil {
		return err
	}
	if from == nil && values[agentedit.Prompt]+values[agentedit.Description] == "" {
		return errors.New("say what the agent does, with --prompt, --prompt-file or --description, or copy one with --from")
	}
	if _, err := file.Change(values); err != nil {
		return err
	}
	if other := file.Agent().ID; other != id {
		return fmt.Errorf("--name %s would be its id in place of %s; give one of the two, or a name with spaces", other, id)
	}
	if err := file.Create(dir, origin == skill.Project); err != nil {
		return failure(err)
	}
	return inv.reportAgent(ctx, "Created", file)
}
