package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"skillrun/internal/author/agentedit"
	"skillrun/internal/lang/definition"
)

func newAgentCommand(shared *options) command {
	o := &agentOptions{}
	return command{
		name: "agents new", usage: "agents new [NAME] [flags]", summary: "write an agent, in a form or from flags",
		examples: `skillrun agents new
skillrun agents new tester --tools Read,Grep --prompt 'Find missing tests.'
skillrun agents new auditor --user --prompt-file audit.md
skillrun agents new explore --from explore --max-turns 20`,
		flags: append(o.fieldFlags(),
			o.from.flag("from", "start from a copy of `AGENT`"),
			newFlag(&o.user, "user", "put it in your home folder, for all projects"),
		).plus(shared.flags("C")),
		run: o.create,
	}
}

func (o *agentOptions) create(ctx context.Context, a *app) error {
	values, err := o.values(a)
	if err != nil {
		return err
	}
	dir, origin := a.workspace.Library.Workspace(), definition.Project
	if o.user || dir == a.env.Home {
		dir, origin = a.env.Home, definition.User
	}
	id := strings.Join(a.operands, " ")
	if id == "" {
		id = values[agentedit.Name]
		delete(values, agentedit.Name)
	}
	var from *definition.Agent
	if o.from.given {
		if from, err = a.workspace.Library.Agent(o.from.value, nil); err != nil {
			return err
		}
	}
	isComplete := len(values) > 0 || o.yes || from != nil && id != ""
	inForm := !isComplete && a.canShowForm()
	isFree := func(id string) error { return errors.Join(agentedit.CheckID(id), a.checkIDFree(id, origin)) }
	switch {
	case dir == "":
		return errors.New("there is no home folder; set HOME, or leave --user out")
	case id == "" && inForm:
		id, err = a.askID(ctx, isFree)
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
		values, err = a.askFields(ctx, "New agent "+id, values, a.validator(file, origin))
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
	if err := file.Create(dir, origin == definition.Project); err != nil {
		return failure(err)
	}
	return a.reportAgent(ctx, "Created", file)
}
