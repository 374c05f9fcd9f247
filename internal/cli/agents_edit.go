package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"skillrun/internal/author/agentedit"
	"skillrun/skill"
)

func editAgentCommand() command {
	return command{
		name: "agents edit", arguments: "agents edit AGENT [flags]", summary: "change an agent, and keep the rest of its file",
		examples: `skillrun agents edit tester
skillrun agents edit tester --tools 'Read, Bash(go test *)' --max-turns 20
skillrun agents edit tester --model ''   an empty value removes the field`,
		flags: agentFlags(personalFlag()), run: editAgent,
	}
}

func editAgent(ctx context.Context, inv *invocation) error {
	values, err := inv.agentValues()
	if err != nil {
		return err
	}
	a, err := inv.ownAgent("edited")
	if err != nil {
		return err
	}
	file, err := agentedit.Open(a)
	switch {
	case err != nil || len(values) > 0:
	case inv.flags.Bool("yes") || !inv.canShowForm():
		err = errors.New("say what to change, with flags such as --description or --tools; at a terminal there is a form")
	default:
		values, err = inv.askFields(ctx, a.File.String(), file.Values(), inv.trial(file, a.File.Origin))
	}
	if err != nil {
		return err
	}
	changed, err := inv.changeAgent(file, a.File.Origin, values)
	if err != nil {
		return err
	}
	if len(changed) == 0 {
		return inv.say(fmt.Sprintf("Nothing changed in %s.", a.File))
	}
	if err := file.Save(); err != nil {
		return failure(err)
	}
	var names []string
	for _, field := range changed {
		names = append(names, field.String())
	}
	return inv.reportAgent(ctx, "Changed "+strings.Join(names, ", ")+" in", file)
}

// changeAgent also refuses a name that would give the agent another one's id.
func (inv *invocation) changeAgent(file *agentedit.File, origin skill.Origin, values agentedit.Values) ([]agentedit.Field, error) {
	id := file.Agent().ID
	changed, err := file.Change(values)
	if err == nil && !strings.EqualFold(file.Agent().ID, id) {
		err = inv.checkFree(file.Agent().ID, origin)
	}
	return changed, err
}

// trial returns a function that tries values on a copy of a file.
func (inv *invocation) trial(file *agentedit.File, origin skill.Origin) func(agentedit.Values) error {
	return func(values agentedit.Values) error {
		_, err := inv.changeAgent(new(*file), origin, values)
		return err
	}
}
