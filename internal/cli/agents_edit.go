package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"skillrun/internal/author/agentedit"
	"skillrun/internal/lang/definition"
)

func editAgentCommand(shared *options) command {
	o := &agentOptions{}
	return command{
		name: "agents edit", usage: "agents edit AGENT [flags]", summary: "change an agent, and keep the rest of its file",
		examples: `skillrun agents edit tester
skillrun agents edit tester --tools 'Read, Bash(go test *)' --max-turns 20
skillrun agents edit tester --model ''   an empty value removes the field`,
		flags: append(o.fieldFlags(), o.userFlag()).plus(shared.flags("C")), run: o.edit,
	}
}

func (o *agentOptions) edit(ctx context.Context, a *app) error {
	values, err := o.values(a)
	if err != nil {
		return err
	}
	agent, err := a.editableAgent("edited", o.user)
	if err != nil {
		return err
	}
	file, err := agentedit.Open(agent)
	switch {
	case err != nil || len(values) > 0:
	case o.yes || !a.canShowForm():
		err = errors.New("say what to change, with flags such as --description or --tools; at a terminal there is a form")
	default:
		values, err = a.askFields(ctx, agent.File.String(), file.Values(), a.validator(file, agent.File.Origin))
	}
	if err != nil {
		return err
	}
	changed, err := a.changeAgent(file, agent.File.Origin, values)
	if err != nil {
		return err
	}
	if len(changed) == 0 {
		return a.say(fmt.Sprintf("Nothing changed in %s.", agent.File))
	}
	if err := file.Save(); err != nil {
		return failure(err)
	}
	var names []string
	for _, field := range changed {
		names = append(names, field.String())
	}
	return a.reportAgent(ctx, "Changed "+strings.Join(names, ", ")+" in", file)
}

// changeAgent also refuses a name that would give the agent another one's id.
func (a *app) changeAgent(file *agentedit.File, origin definition.Origin, values agentedit.Values) ([]agentedit.Field, error) {
	id := file.Agent().ID
	changed, err := file.Change(values)
	if err == nil && !strings.EqualFold(file.Agent().ID, id) {
		err = a.checkIDFree(file.Agent().ID, origin)
	}
	return changed, err
}

// validator returns a function that tries values on a copy of a file.
func (a *app) validator(file *agentedit.File, origin definition.Origin) func(agentedit.Values) error {
	return func(values agentedit.Values) error {
		_, err := a.changeAgent(new(*file), origin, values)
		return err
	}
}
